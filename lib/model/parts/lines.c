// What every kind of line shares: a tension that can vanish, its peak between rows, and the impulse of a rigid one.
#include "model/parts/builder.h"

static LineVariables *add_line(Part *part) {
    Graph *graph = part->graph;
    LineVariables *line = PUSH(part->arena, part->builder->lines);
    *line = (LineVariables){.part = part,
                            .pull = graph->one,
                            .margin = graph->one,
                            .stretch = graph->one,
                            .stiffness = graph->one,
                            .bias = variable(graph, ON_TURN, 0),
                            .doubt = variable(graph, ON_TURN, 0),
                            .peak = variable(graph, ON_MULTIPLIER, 0),
                            .excess = variable(graph, ON_MULTIPLIER, 0),
                            .impulse = variable(graph, ON_MULTIPLIER, 0)};
    return line;
}

static Expr lesser(Expr a, Expr b) {
    return choose(apply2(OP_LESS, a, b), a, b);
}

static Expr offer_peak(LineVariables *line, Expr tension) {
    line->tension = add(tension, line->doubt);
    Expr latest = add(line->tension, line->excess);
    offer(line->part, "peak", "N", choose(apply2(OP_LESS, latest, line->peak), line->peak, latest),
          SHEAVE_KIND_PEAK_TENSION);
    return line->tension;
}

Expr add_rigid_line(Part *part, Constraint *constraint) {
    LineVariables *line = add_line(part);
    line->constraint = constraint;
    offer(part, "impulse", "N s", line->impulse, SHEAVE_KIND_IMPULSE);
    return offer_peak(line, constraint->multiplier);
}

static Expr stretch_line(LineVariables *line, Expr stretch, Expr stiffness, Expr damping) {
    Expr zero = stretch->graph->zero, spring = mul(stiffness, stretch),
         pull = add(spring, mul(damping, rate_of(stretch)));
    line->pull = is_zero(damping) ? pull : lesser(spring, pull);
    line->margin = is_zero(damping) ? stretch : divide(line->pull, stiffness);
    line->stretch = stretch;
    line->stiffness = stiffness;
    return choose(apply2(OP_LESS, zero, add(line->margin, line->bias)), pull, zero);
}

Expr add_elastic_line(Part *part, Expr stretch, Expr stiffness, Expr damping) {
    LineVariables *line = add_line(part);
    return offer_peak(line, stretch_line(line, stretch, stiffness, damping));
}

Expr add_elastic_segment(Part *part, Expr stretch, Expr stiffness, Expr damping) {
    LineVariables *line = add_line(part);
    return line->tension = stretch_line(line, stretch, stiffness, damping);
}

Expr add_loaded_line(Part *part, Expr tension) {
    return offer_peak(add_line(part), tension);
}
