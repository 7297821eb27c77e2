// Starts may be given by other states, such as a place on another body. They must not go round in a circle.
#include "model/equations/equations.h"

enum {
    UNDER_WAY = -1
};

// Gives the length of the chain of starts that ends in this one.
static int resolve(Equations *equations, int *lengths, int index) {
    State *state = equations->states[index];
    if (lengths[index] == UNDER_WAY)
        refuse(state->part, optional(state->part, "start"), "the start of %s depends on itself; break the circle",
               full_name(state->part, state->name));
    if (lengths[index])
        return lengths[index];
    lengths[index] = UNDER_WAY;
    LIST(int) sources = {0};
    graph_order(equations->graph, &state->start, 1);
    for (int i = 0; i < equations->shape->states; i++)
        if (equations->variables[i]->visit == equations->graph->visit)
            *PUSH(equations->arena, sources) = i;
    int longest = 0;
    FOR_EACH (source, sources) {
        int length = resolve(equations, lengths, *source);
        longest = length > longest ? length : longest;
    }
    state->variable->value = nominal_value(state->start);
    return lengths[index] = longest + 1;
}

void resolve_starts(Equations *equations) {
    int *lengths = NEW(equations->arena, int, equations->shape->states);
    for (int i = 0; i < equations->shape->states; i++)
        if (resolve(equations, lengths, i) > equations->model->start_chain)
            equations->model->start_chain = lengths[i];
}
