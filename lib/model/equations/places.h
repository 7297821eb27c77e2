// Small steps in laying out the memory, and in listing the outputs of the tape that is being made.
#ifndef MODEL_EQUATIONS_PLACES_H
#define MODEL_EQUATIONS_PLACES_H

#include "model/equations/equations.h"

static inline int reserve(Equations *equations, int count) {
    return tape_reserve(&equations->memory, count);
}

static inline void place(Equations *equations, Expr variable, int slot) {
    variable->slot = slot;
    equations->memory.initial.items[slot] = variable->value;
}

static inline void put(Equations *equations, int slot, Expr value) {
    *PUSH(equations->arena, equations->outputs) = (TapeOutput){value, slot};
}

// ---- lines.c ----

// Numbers the lines, and places their records among what is kept.
void place_lines(Equations *equations);

// Each adds to the tape of its name.
void put_line_motion(Equations *equations);
void put_line_track(Equations *equations);

// What the model's probe of the lines holds.
const Expr *line_probe_values(const Equations *equations);

#endif
