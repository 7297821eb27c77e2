// The variables that parts add: coordinates, extras, settings and unwrapped angles.
#include "model/parts/builder.h"

#include <string.h>

const char *rate_unit(Arena *arena, const char *unit) {
    size_t length = strlen(unit);
    if (!length)
        return unit;
    return arena_print(arena, length > 2 && !strcmp(unit + length - 2, "/s") ? "%s^2" : "%s/s", unit);
}

static State new_state(Part *part, const char *name, const char *unit, unsigned kind) {
    Graph *graph = part->graph;
    State state = {part, name, unit, variable(graph, kind, 0), graph->zero, graph->zero, .sd = graph->one};
    if (kind & (ON_POSITION | ON_SIGNAL))
        state.kind = strcmp(unit, "rad") ? SHEAVE_KIND_POSITION : SHEAVE_KIND_ANGLE;
    else if (kind & (ON_VELOCITY | ON_SIGNAL_RATE))
        state.kind = SHEAVE_KIND_VELOCITY;
    return state;
}

Coordinate *add_coordinate(Part *part, const char *name, const char *rate_name, const char *unit) {
    Coordinate *coordinate = NEW(part->arena, Coordinate, 1);
    coordinate->position = new_state(part, name, unit, ON_POSITION);
    coordinate->velocity = new_state(part, rate_name, rate_unit(part->arena, unit), ON_VELOCITY);
    coordinate->acceleration = variable(part->graph, ON_ACCELERATION, 0);
    coordinate->position.rate = coordinate->position.variable->rate = coordinate->velocity.variable;
    coordinate->velocity.rate = coordinate->velocity.variable->rate = coordinate->acceleration;
    *PUSH(part->arena, part->builder->coordinates) = coordinate;
    return coordinate;
}

State *add_extra(Part *part, const char *name, const char *unit, unsigned kind) {
    State *state = NEW(part->arena, State, 1);
    *state = new_state(part, name, unit, kind);
    *PUSH(part->arena, part->builder->extras) = state;
    return state;
}

Expr add_setting(Part *part, double value) {
    Expr setting = variable(part->graph, ON_PARAMETER, value);
    *PUSH(part->arena, part->builder->settings) = setting;
    return setting;
}

Expr unwrapped(Part *part, Expr angle) {
    if (!(angle->kinds & ~(unsigned)LEVEL_PARAMETER))
        return angle;
    Expr last = variable(part->graph, ON_TURN, 0), present = add(last, apply(OP_WRAP, sub(angle, last)));
    *PUSH(part->arena, part->builder->turns) = (Turn){last, present};
    return present;
}
