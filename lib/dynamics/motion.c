// Makes a motion, and puts its faults into words.
#include "core/names.h"
#include "core/numbers.h"
#include "dynamics/dynamics.h"

#include <string.h>

// Projection moves what an encoder reads this much less: it is the better known.
static const double MEASURED_FREEDOM = 0.1;

// Beyond this the penalty leaves a mass few digits.
static const double LARGEST_SOUND_ALPHA = 1e10;

static void fill_tables(Arena *arena, Motion *motion) {
    const Shape *shape = &motion->shape;
    int left = PADDED(shape->coordinates), reach = shape->stride + left + PADDED(shape->rows);
    double *freedom = NEW(arena, double, left), *ones = NEW(arena, double, left), *unit = NEW(arena, double, 2 * reach);
    for (int i = 0; i < shape->coordinates; i++) {
        freedom[i] = motion->model->states[i].measured ? MEASURED_FREEDOM : 1;
        ones[i] = 1;
    }
    unit[reach] = 1;
    int *slip_rows = NEW(arena, int, shape->slips), *all_states = NEW(arena, int, shape->states);
    for (int i = 0, count = 0; i < shape->rows; i++)
        if (motion->model->rows[i].slips)
            slip_rows[count++] = i;
    for (int i = 0; i < shape->states; i++)
        all_states[i] = i;
    motion->freedom = freedom;
    motion->ones = ones;
    motion->unit = unit + reach;
    motion->slip_rows = slip_rows;
    motion->all_states = all_states;
}

static void adopt_kernel(Arena *arena, Motion *motion, const sheave_kernel *kernel) {
    if (kernel->fingerprint != kernel_fingerprint(motion->model))
        arena_raise(arena, SHEAVE_BAD_ARGUMENT,
                    "%s: the kernel was made for another model or another version of Sheave; compile it again",
                    motion->model->name);
    motion->kernels = kernel->step;
    memcpy(motion->compiled, kernel->tapes, sizeof kernel->tapes);
    if (kernel->columns_fingerprint != columns_fingerprint(motion->model))
        motion->compiled[TAPE_COLUMNS] = NULL;
}

static void adopt_formulation(Arena *arena, Motion *motion, const Formulation *formulation) {
    Space counted = {0};
    formulation->lay_out(motion, &counted);
    formulation->lay_out(motion, &(Space){.block = NEW(arena, double, counted.used)});
    motion->formulation = formulation;
}

// Left to itself, it is the first that the masses allow.
static void choose_formulation(Arena *arena, Motion *motion) {
    MethodName wanted = motion->model->methods.formulation;
    const Formulation *const *formulations = motion->kernels->formulations;
    if (!wanted.name || !strcmp(wanted.name, "auto")) {
        adopt_formulation(arena, motion, formulations[0]);
        motion_run(motion, TAPE_MOTION);
        if (!formulations[0]->factor(motion))
            adopt_formulation(arena, motion, formulations[1]);
        return;
    }
    Spelling spelling = {.wrong = wanted.name};
    for (int i = 0; i < FORMULATION_COUNT; i++) {
        spelling_offer(&spelling, formulations[i]->name);
        if (!strcmp(formulations[i]->name, wanted.name))
            adopt_formulation(arena, motion, formulations[i]);
    }
    spelling_offer(&spelling, "auto");
    if (!motion->formulation)
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s: there is no formulation '%s'; %s", wanted.place, wanted.name,
                    spelling_advice(&spelling));
}

Motion *motion_create(Arena *arena, const sheave_model *model, const sheave_kernel *kernel) {
    Motion *motion = NEW(arena, Motion, 1);
    *motion = (Motion){model->shape,
                       model,
                       SIMD_CHOICE(step_kernels),
                       .curves = model->curves,
                       .interpret = tape_runner(),
                       .alpha = model->methods.alpha,
                       .passes = model->methods.passes,
                       .projects = model->methods.projection};
    motion->memory = NEW(arena, double, model->memory_size);
    memcpy(motion->memory, model->memory, sizeof(double) * (size_t)model->memory_size);
    for (int i = 0; i < TAPE_COUNT; i++)
        motion->tapes[i] = &model->tapes[i];
    allocate_workspace(arena, motion);
    fill_tables(arena, motion);
    find_patterns(arena, motion);
    if (kernel)
        adopt_kernel(arena, motion, kernel);
    motion_refresh(motion);
    choose_formulation(arena, motion);
    if (motion->formulation == motion->kernels->formulations[0])
        consider_sparse_kernels(arena, motion);
    return motion;
}

void motion_refresh(Motion *motion) {
    motion_run(motion, TAPE_SETUP);
    motion->mass_factored = false;
}

void motion_clear_transition(Motion *motion) {
    const Shape *shape = &motion->shape;
    motion->deferred = false;
    for (ptrdiff_t i = 0; i < shape->states; i++)
        memcpy(motion->transition + i * shape->stride, motion->unit - i, sizeof(double) * (size_t)shape->stride);
}

static NumberText present_time(const Motion *motion) {
    return number_rounded(motion->memory[motion->shape.time_at], 12);
}

sheave_status motion_report_undefined(const Motion *motion, const char *name, sheave_error *error) {
    return fail(
        error, SHEAVE_ESTIMATE_FAILED,
        "%s: at t = %s s %s is infinite or undefined; look for a division by zero, or the root of a negative number",
        motion->model->name, present_time(motion).text, name);
}

static bool is_finite(const double *values, int count) {
    for (int i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

static sheave_status report_massless(const Motion *motion, const char *when, sheave_error *error) {
    const sheave_model *model = motion->model;
    const char *part = model->states[motion->culprit].part, *place = model->states[motion->culprit].place;
    const char *coordinate = model->lists[SHEAVE_STATES].items[motion->culprit].name;
    bool penalty = !strcmp(motion->formulation->name, "penalty");
    if (penalty && motion->alpha > LARGEST_SOUND_ALPHA)
        return fail(
            error, SHEAVE_ESTIMATE_FAILED,
            "%s: at t = %s s solver.alpha drowns the mass of %s in rounding, or that has none; try an alpha of 1e6",
            place, when, coordinate);
    const char *remedy = model->states[motion->culprit].remedies.massless;
    if (motion->fault != FAULT_SINGULAR_MASS && remedy)
        return fail(error, SHEAVE_ESTIMATE_FAILED, "%s: at t = %s s %s, which has no inertia, runs free; %s", place,
                    when, part, remedy);
    if (motion->fault == FAULT_SINGULAR_MASS)
        return fail(
            error, SHEAVE_BAD_INPUT,
            "%s: %s has no mass or inertia, which the formulation uk needs; give %s some, or use penalty or ukp", place,
            coordinate, part);
    if (motion->fault == FAULT_LET_GO)
        return fail(
            error, SHEAVE_ESTIMATE_FAILED,
            "%s: at t = %s s a line went slack and left %s, which has no mass, free; give it a mass, or use rods",
            place, when, part);
    return fail(error, SHEAVE_ESTIMATE_FAILED,
                "%s: at t = %s s nothing determines %s, which has no mass or inertia; give %s some, or constrain it%s",
                place, when, coordinate, part, penalty ? ", or lower solver.alpha" : "");
}

static sheave_status report_too_fast(const Motion *motion, const char *when, sheave_error *error) {
    const sheave_model *model = motion->model;
    return fail(error, SHEAVE_ESTIMATE_FAILED,
                "%s: at t = %s s %s moves too fast for the sub-steps that one row may take; %s",
                model->states[motion->culprit].place, when, model->lists[SHEAVE_STATES].items[motion->culprit].name,
                model->shape.stiff ? "shorten solver.max_step" : "set solver.integrator: implicit");
}

sheave_status motion_report(const Motion *motion, sheave_error *error) {
    const sheave_model *model = motion->model;
    const Shape *shape = &motion->shape;
    NumberText when = present_time(motion);
    bool finite = is_finite(motion_state(motion), shape->states);
    if (finite && motion->fault == FAULT_GUARD)
        return fail(error, SHEAVE_ESTIMATE_FAILED, "%s: at t = %s s %s", model->guards[motion->culprit].place,
                    when.text, model->guards[motion->culprit].message);
    if (finite && motion->fault == FAULT_CONSTRAINT)
        return fail(
            error, SHEAVE_ESTIMATE_FAILED,
            "%s: at t = %s s the constraint of %s cannot be met; check its dimensions, and the units and signs of "
            "the readings",
            model->rows[motion->culprit].place, when.text, model->rows[motion->culprit].part);
    if (motion->fault == FAULT_TOO_FAST)
        return report_too_fast(motion, when.text, error);
    if (finite && motion->fault != FAULT_DIVERGED)
        return report_massless(motion, when.text, error);
    int culprit = motion->fault == FAULT_DIVERGED ? motion->culprit : 0;
    while (motion->fault != FAULT_DIVERGED && isfinite(motion_state(motion)[culprit]))
        culprit++;
    return fail(
        error, SHEAVE_ESTIMATE_FAILED,
        "%s: at t = %s s %s diverged; look for a wrong unit or sign in the inputs and readings, or an expression "
        "that is undefined there",
        model->states[culprit].place, when.text, model->lists[SHEAVE_STATES].items[culprit].name);
}
