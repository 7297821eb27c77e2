// The memory that a motion works in. Sizes are named as in step/motion.h.
#include "dynamics/stepping/inner.h"

static void lay_out_results(Motion *motion, Space *space) {
    const Shape *shape = &motion->shape;
    ptrdiff_t n = shape->coordinates, joint = PADDED(n) + PADDED(shape->rows), samples = 3L * PADDED(shape->lines);
    motion->path = space_take(space, 2L * PADDED(shape->inputs));
    motion->transition = space_take(space, (ptrdiff_t)shape->states * shape->stride);
    motion->response = space_take(space, n * joint);
    motion->dense_row = space_take(space, shape->stride);
    motion->trial.begin = space_take(space, shape->states);
    motion->trial.errors = space_take(space, 2 * n);
    motion->trial.tensions = space_take(space, samples);
    motion->trial.margins = space_take(space, samples);
}

static void lay_out_kernels(Motion *motion, Space *space) {
    const Shape *shape = &motion->shape;
    ptrdiff_t n = shape->coordinates, m = shape->rows, joint = PADDED(n) + PADDED(m);
    ProjectionWork *projection = &motion->projection;
    projection->basis = space_take_basis(space, m, joint);
    projection->directions = space_take(space, n * PADDED(m));
    projection->combinations = space_take(space, m * PADDED(m));
    projection->gain = space_take(space, n * PADDED(m));
    projection->changes = space_take(space, n);
    projection->errors = space_take(space, m);
    projection->forcing = space_take(space, joint);
    projection->solution = space_take(space, joint);
    motion->unweighted = space_take_basis(space, m, joint);
    motion->stage_sums = space_take(space, 2L * shape->states);
    for (int i = 0; i < 2; i++)
        motion->products[i] = space_take(space, (m > shape->states ? m : shape->states) * shape->stride);
    motion->scratch_row = space_take(space, shape->stride);
    motion->probe_row = space_take(space, joint);
    motion->saved_modes = space_take(space, m);
}

static void lay_out_lines(const Shape *shape, LineWork *work, Space *space) {
    ptrdiff_t m = shape->rows, joint = PADDED(shape->coordinates) + PADDED(m);
    work->basis = space_take_basis(space, m, joint);
    work->misfits = space_take(space, m);
    work->selected = space_take(space, m);
    work->releases = space_take(space, m);
    work->delays = space_take(space, m);
    work->tensions = space_take(space, m);
    work->forcing = space_take(space, joint);
    work->solution = space_take(space, joint);
}

static void lay_out_stretches(const Shape *shape, StretchWork *work, Space *space) {
    ptrdiff_t elastic = shape->lines - shape->one_sided_rows;
    work->targets = space_take(space, 2 * elastic);
    work->before = space_take(space, 2 * elastic * shape->stride);
    work->directions = space_take(space, elastic * PADDED(shape->coordinates));
    work->present = space_take(space, shape->states);
    work->forcing = space_take(space, PADDED(shape->coordinates) + PADDED(shape->rows));
    work->solution = space_take(space, PADDED(shape->coordinates) + PADDED(shape->rows));
}

static void lay_out_implicit(const Shape *shape, ImplicitWork *work, Space *space) {
    ptrdiff_t states = shape->states, unknowns = shape->moving - shape->coordinates;
    work->newton = space_take(space, unknowns * PADDED(unknowns));
    work->base = space_take(space, states);
    work->change = space_take(space, states);
    for (int i = 0; i < 3; i++)
        work->stage_rates[i] = space_take(space, states);
    work->wide = space_take(space, states * wide_stride(shape));
    work->rest = space_take(space, states * PADDED(states));
    work->factor = space_take(space, states * PADDED(states));
    work->scratch = space_take(space, (ptrdiff_t)covariance_scratch_size(shape->states, shape->noises));
}

static void lay_out(Motion *motion, Space *space) {
    lay_out_results(motion, space);
    lay_out_kernels(motion, space);
    if (motion->lines)
        lay_out_lines(&motion->shape, motion->lines, space);
    if (motion->stretches)
        lay_out_stretches(&motion->shape, motion->stretches, space);
    if (motion->model->shape.stiff)
        lay_out_implicit(&motion->shape, motion->implicit, space);
}

void allocate_workspace(Arena *arena, Motion *motion) {
    const Shape *shape = &motion->model->shape;
    if (shape->one_sided_rows || shape->uncertain_rows)
        motion->lines = NEW(arena, LineWork, 1);
    if (shape->lines > shape->one_sided_rows) {
        motion->stretches = NEW(arena, StretchWork, 1);
        motion->stretches->listed = NEW(arena, int, shape->lines);
    }
    if (shape->stiff) {
        motion->implicit = NEW(arena, ImplicitWork, 1);
        motion->implicit->pivots = NEW(arena, int, shape->moving);
    }
    Space counted = {0};
    lay_out(motion, &counted);
    lay_out(motion, &(Space){.block = NEW(arena, double, counted.used)});
}
