// An entry of a matrix in the memory is always zero if it starts so and no tape writes to it.
#include "dynamics/pattern.h"

#include "dynamics/dynamics.h"

const bool *places_in_use(Arena *arena, const sheave_model *model) {
    bool *used = NEW(arena, bool, model->memory_size);
    for (int i = 0; i < model->memory_size; i++)
        used[i] = model->memory[i] != 0;
    for (int i = 0; i < TAPE_COUNT; i++)
        tape_mark_outputs(&model->tapes[i], used);
    return used;
}

static const Pattern *patterns_of(Arena *arena, const Shape *shape, const bool *used) {
    Pattern *patterns = NEW(arena, Pattern, shape->rows);
    for (int i = 0; i < shape->rows; i++, used += PADDED(shape->states)) {
        int *columns = NEW(arena, int, shape->states);
        patterns[i].columns = columns;
        for (int j = 0; j < shape->states; j++)
            if (used[j])
                columns[patterns[i].count++] = j;
    }
    return patterns;
}

void find_patterns(Arena *arena, Motion *motion) {
    const Shape *shape = &motion->shape;
    const bool *used = places_in_use(arena, motion->model);
    motion->error_patterns[0] = patterns_of(arena, shape, used + shape->position_jacobian_at);
    motion->error_patterns[1] = patterns_of(arena, shape, used + shape->velocity_jacobian_at);
}
