// What each state means to a start: which equations and sensors depend on it, and how.
#include "model/equations/equations.h"

#include <string.h>

// Sets found[i] for each state that any of the expressions depends on.
static bool *dependences(Equations *equations, const Expr *roots, int count) {
    bool *found = NEW(equations->arena, bool, equations->shape->states);
    graph_order(equations->graph, roots, count);
    for (int i = 0; i < equations->shape->states; i++)
        found[i] = equations->variables[i]->visit == equations->graph->visit;
    return found;
}

static bool *in_the_motion(Equations *equations) {
    const Shape *shape = equations->shape;
    Exprs roots = {0};
    for (int i = 0; i < shape->coordinates + shape->rows; i++)
        *PUSH(equations->arena, roots) = equations->residuals[i];
    for (int i = 0; i < shape->states; i++)
        *PUSH(equations->arena, roots) = equations->states[i]->rate;
    return dependences(equations, roots.items, roots.count);
}

static bool *in_a_loop(Equations *equations) {
    Expr *values = NEW(equations->arena, Expr, equations->shape->position_rows);
    for (int i = 0; i < equations->shape->position_rows; i++)
        values[i] = equations->rows[i]->value;
    return dependences(equations, values, equations->shape->position_rows);
}

// What is left of the forces when nothing moves or drives is that of weights and springs.
static bool *in_static_forces(Equations *equations) {
    int n = equations->shape->coordinates;
    Expr *forces = NEW(equations->arena, Expr, n);
    for (int i = 0; i < n; i++)
        forces[i] = equations->residuals[i];
    zero_variables(equations->graph, forces, n,
                   ON_INPUT | ON_VELOCITY | ON_SIGNAL_RATE | ON_INPUT_RATE | ON_EXTRA | ON_NOISE | ON_ACCELERATION |
                       ON_MULTIPLIER);
    return dependences(equations, forces, n);
}

// Gives whether any sensor sees where something is or goes in the world, as an encoder on a wheel does not.
static bool note_sensors(Equations *equations) {
    sheave_model *model = equations->model;
    int count = equations->builder->readings.count, n = model->shape.coordinates;
    Expr *values = NEW(equations->arena, Expr, count);
    for (int i = 0; i < count; i++)
        values[i] = equations->builder->readings.items[i]->value;
    bool located = false;
    Partials partials = jacobian(equations->graph, values, count, equations->variables, model->shape.states);
    FOR_EACH (partial, partials) {
        int state = partial->column;
        StateInfo *info = &model->states[state >= n && state < 2 * n ? state - n : state];
        located |= info->is_length && !info->measured && (state < 2 * n || info->is_signal);
        if (!model_is_position(model, state))
            continue;
        info->sensed = true;
        info->curved |= !model->sensors[partial->row].sees_motion && partial->value->kinds & (ON_POSITION | ON_SIGNAL);
    }
    return located;
}

static int rate_state(const Equations *equations, int state) {
    for (int i = 0; model_is_position(equations->model, state) && i < equations->shape->states; i++)
        if (equations->variables[i] == equations->states[state]->rate)
            return i;
    return -1;
}

void describe_states(Equations *equations) {
    sheave_model *model = equations->model;
    const bool *moves = in_the_motion(equations), *looped = in_a_loop(equations), *pulls = in_static_forces(equations);
    bool located = note_sensors(equations);
    int useful = 1;
    for (int i = 0; i < model->shape.states; i++) {
        StateInfo *info = &model->states[i];
        bool is_angle = model_is_position(model, i) && model->lists[SHEAVE_STATES].items[i].kind == SHEAVE_KIND_ANGLE;
        info->rate = rate_state(equations, i);
        info->looped = looped[i] && model_is_position(model, i);
        info->inert = !moves[i] && !looped[i] && model_is_position(model, i);
        info->is_angle = is_angle;
        info->swings = is_angle && pulls[i];
        info->circled = is_angle && model->lists[SHEAVE_SENSORS].count &&
                        (info->curved || (!info->inert && (located || info->sensed || info->looped || info->swings)));
        if (info->circled || (info->curved && !info->looped))
            useful = MOST_HYPOTHESES;
        else if (info->curved || (info->looped && info->sensed))
            useful = useful > 2 ? useful : 2; // a late first reading has the start assembled again beside the old one
    }
    model->methods.hypotheses = useful < model->methods.hypotheses ? useful : model->methods.hypotheses;
}
