// Play between a sensor and what it reads.
#include "model/sensors/backlash.h"

// A value that lasts from step to step, as an unwrapped angle does. The caller says what it becomes.
static Turn *add_lasting(Part *part) {
    Turn *turn = PUSH(part->arena, part->builder->turns);
    turn->last = turn->present = variable(part->graph, ON_TURN, 0);
    return turn;
}

// A sensor that drives is taken to cross the play at once, since the mechanism's motion is given.
static Expr simulated(Part *part, Expr value, Expr half, bool drives) {
    Expr rate = drives ? rate_of(value) : NULL, zero = part->graph->zero;
    Turn *turn = add_lasting(part);
    Expr low = sub(value, half), high = add(value, half);
    if (!drives)
        return turn->present = choose(apply2(OP_LESS, turn->last, low), low,
                                      choose(apply2(OP_LESS, high, turn->last), high, turn->last));
    turn->present =
        choose(apply2(OP_LESS, zero, rate), half, choose(apply2(OP_LESS, rate, zero), neg(half), turn->last));
    return add(value, turn->present);
}

Expr with_backlash(Part *part, SensorChannel *reading, Expr value) {
    const Node *node = optional(part, "backlash");
    if (!node)
        return value;
    if (node->kind == NODE_MAP)
        node_check_keys(part->arena, node, "play side");
    if (value->kinds & ~(unsigned)LEVEL_POSITION)
        refuse(part, node, "%s reads a rate or a force, which has no play; remove 'backlash'", part->name);
    bool drives = node_choice(part->arena, node_get(node, "side"), "driven driving") == 1;
    Expr play = read_amount(part, node->kind == NODE_MAP ? node_require(part->arena, node, "play") : node, 0);
    if (is_zero(play))
        return value;
    if (part->builder->model->simulation)
        return simulated(part, value, times(0.5, play), drives);
    reading->sensor.backlash = (Backlash){.present = true, .drives = drives};
    reading->play = play;
    reading->side = add_lasting(part)->last;
    part->builder->model->methods.backlash = true;
    return add(value, mul(times(drives ? 0.5 : -0.5, play), reading->side));
}
