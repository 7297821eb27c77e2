// Makes, resets and frees an observer.
#include "observer/observer.h"

#include "core/names.h"
#include "observer/adapt.h"
#include "observer/create.h"
#include "observer/hypotheses.h"
#include "observer/tolerances.h"

#include <string.h>

static const FilterMethod *chosen_filter(Arena *arena, MethodName wanted) {
    Spelling spelling = {.wrong = wanted.name};
    for (int i = 0; filter_method(i); i++) {
        if (!wanted.name || !strcmp(filter_method(i)->name, wanted.name))
            return filter_method(i);
        spelling_offer(&spelling, filter_method(i)->name);
    }
    arena_raise(arena, SHEAVE_BAD_INPUT, "%s: there is no filter '%s'; %s", wanted.place, wanted.name,
                spelling_advice(&spelling));
}

static void allocate_filter(sheave_observer *observer) {
    Arena *arena = &observer->arena;
    const sheave_kernel *kernel = observer->options.kernel;
    Filter *filter = &observer->filter;
    filter->method = chosen_filter(arena, observer->model->methods.filter);
    filter->kernels = kernel ? kernel->covariance : covariance_kernels();
    filter->states = observer->states;
    filter->most_noises = observer->model->shape.noises + observer->states; // a start has one for each state
    filter->uncertainty = NEW(arena, double, observer->states *PADDED(observer->states));
    filter->scratch = NEW(arena, double, filter->method->scratch_size(filter->states, filter->most_noises));
    if (filter->method->samples) {
        observer->sampled = motion_create(arena, observer->model, kernel);
        observer->sampled->frozen = true;
    }
}

#define COUNT_BLOCK(Type, name, size) observer->ledger_size += size(observer);
#define PLACE_BLOCK(Type, name, size)                                                                                  \
    observer->name = size(observer) ? (Type *)((char *)observer->ledger + placed) : NULL;                              \
    placed += size(observer);

static void allocate_ledger(sheave_observer *observer) {
    size_t placed = sizeof(Ledger) + sizeof(Track) * (size_t)observer->sensors +
                    (sizeof(Watch) + sizeof(InputHistory)) * (size_t)observer->inputs;
    observer->ledger_size = placed;
    LASTING_BLOCKS(COUNT_BLOCK)
    observer->ledger_size += sizeof(Judgement) * (size_t)observer_alarms(observer);
    observer->ledger = arena_allocate(&observer->arena, 1, observer->ledger_size);
    observer->tracks = (Track *)(observer->ledger + 1);
    observer->input_watches = (Watch *)(observer->tracks + observer->sensors);
    observer->histories = (InputHistory *)(observer->input_watches + observer->inputs);
    LASTING_BLOCKS(PLACE_BLOCK)
    observer->judgements = (Judgement *)((char *)observer->ledger + placed);
}

static void allocate(void *context) {
    sheave_observer *observer = context;
    Arena *arena = &observer->arena;
    const sheave_model *model = observer->model;
    int width = PADDED(observer->states);
    observer->motion = motion_create(arena, model, observer->options.kernel);
    observer->assembler = assembler_create(arena, observer->motion);
    allocate_filter(observer);
    allocate_ledger(observer);
    observer->undo = arena_allocate(arena, 1, memento_size(observer));
    past_steps_allocate(observer);
    observer->latches = NEW(arena, Latch, observer_alarms(observer));
    observer->outlooks = NEW(arena, Outlook, observer_alarms(observer));
    observer->fed = NEW(arena, Fed, observer->inputs + observer->sensors);
    observer->set_by_host = NEW(arena, bool, model->lists[SHEAVE_PARAMETERS].count);
    observer->host_levels = NEW(arena, double, model->noise_levels.count);
    for (int i = 0; i < model->noise_levels.count; i++)
        observer->host_levels[i] = NAN;
    observer->before = NEW(arena, double, model->shape.kept);
    observer->modes_seen = NEW(arena, double, model->shape.lines);
    observer->taken_as_slack = NEW(arena, bool, model->shape.lines);
    if (model->shape.curved_readings)
        observer->search_space = NEW(arena, double, 2 * width + observer->sensors);
    observer->rows = NEW(arena, ConstraintRow, model->shape.rows);
    observer->gain = NEW(arena, double, width);
    observer->predicted = NEW(arena, double, width);
    observer->first_readings = NEW(arena, double, observer->sensors);
    observer->matrices[0] = NEW(arena, double, 2 * observer->states * width);
    observer->matrices[1] = observer->matrices[0] + (ptrdiff_t)observer->states * width;
    hypotheses_allocate(observer);
    tolerances_allocate(observer);
    gradients_allocate(observer);
    observer->mechanism = mechanism_hash(model);
    sheave_observer_reset(observer);
}

sheave_status observer_create_in(Arena arena, const sheave_model *model, sheave_observer_options options,
                                 sheave_observer **observer, sheave_error *error) {
    sheave_observer *made = NEW(&arena, sheave_observer, 1);
    if (!made)
        return out_of_memory(error);
    *made = (sheave_observer){arena,
                              model,
                              options,
                              .states = model->shape.states,
                              .sensors = model->lists[SHEAVE_SENSORS].count,
                              .inputs = model->shape.inputs};
    sheave_status status = arena_guard(&made->arena, allocate, made, error);
    if (status == SHEAVE_OK)
        *observer = made;
    else
        sheave_observer_free(made);
    return status;
}

sheave_status sheave_observer_create(const sheave_model *model, const sheave_observer_options *given,
                                     sheave_observer **observer, sheave_error *error) {
    if (observer)
        *observer = NULL;
    if (!model || !observer)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the model or the place for the observer is NULL; give both");
    sheave_observer_options options = {0};
    TRY(sized_read(&options, sizeof options, given, error));
    return observer_create_in((Arena){0}, model, options, observer, error);
}

void sheave_observer_free(sheave_observer *observer) {
    if (observer)
        arena_free(&observer->arena);
}

void sheave_observer_reset(sheave_observer *observer) {
    if (!observer)
        return;
    const sheave_model *model = observer->model;
    *observer->ledger = (Ledger){.variance_product = 1};
    for (int i = 0; i < observer->sensors; i++)
        observer->tracks[i] =
            (Track){.disabled = observer->tracks[i].disabled, .wants_zero = model->sensors[i].unknown_zero};
    char *rest = (char *)observer->input_watches;
    memset(rest, 0, (size_t)((char *)observer->ledger + observer->ledger_size - rest));
    memcpy(observer->motion->memory, model->memory, sizeof(double) * (size_t)model->shape.parameter_at);
    memset(observer->filter.uncertainty, 0, square_size(observer));
    for (int i = 0; i < observer_alarms(observer); i++)
        alarm_resume(observer, i, false);

    if (adapts(observer))
        adapt_reapply(observer);
    if (observer->hypotheses)
        observer->hypotheses->ranking = (Ranking){0};
    spread_refresh(observer);
    sheave_observer_discard(observer);
    observer->probed = -1;
    observer->revision++;
    observer->breaks++;
}
