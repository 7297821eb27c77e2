#include "graph/derivative.h"

static Expr reciprocal(Expr x) {
    return divide(x->graph->one, x);
}

// By the implicit function theorem, from F = a p^2 + b q^2 - 1 = 0 as in catenary_root().
static Expr catenary_partial(Expr u, int operand) {
    Expr a = u->operands[0], b = u->operands[1], e = u->operands[2], t = apply(OP_TANH, u), grown = apply(OP_EXP, u);
    Expr p_squared = square(divide(mul(t, times(0.5, add(grown, reciprocal(grown)))), add(u, e)));
    Expr q_squared = square(divide(t, add(t, e)));
    Expr across = divide(mul(a, p_squared), add(u, e)), along = divide(mul(b, q_squared), add(t, e));
    Expr by_u = add(mul(across, add(sub(u, t), e)), mul(along, mul(e, sub(u->graph->one, square(t)))));
    Expr by_operand = operand == 2 ? times(-2, add(across, along)) : operand ? q_squared : p_squared;
    return mul(by_operand, divide(times(-0.5, t), by_u));
}

// The derivative of a term by one of its operands. The callers handle OP_CHOOSE.
static Expr partial_by_operand(Expr term, int operand) {
    Graph *graph = term->graph;
    Expr a = term->operands[0], b = term->operands[1], one = graph->one;
    switch (term->operation) {
    case OP_ADD:
    case OP_WRAP:
    case OP_COPY:
        return one;
    case OP_SUB:
        return operand ? neg(one) : one;
    case OP_MUL:
        return operand ? a : b;
    case OP_NEG:
        return neg(one);
    case OP_RECIPROCAL:
        return neg(square(term));
    case OP_SQRT:
        return times(0.5, reciprocal(term));
    case OP_SIN:
        return apply(OP_COS, a);
    case OP_COS:
        return neg(apply(OP_SIN, a));
    case OP_TAN:
        return add(one, square(term));
    case OP_ASIN:
    case OP_ACOS:
        return times(term->operation == OP_ASIN ? 1 : -1, reciprocal(safe_root(sub(one, square(a)))));
    case OP_ATAN:
        return reciprocal(add(one, square(a)));
    case OP_ATAN2:
        return divide(operand ? neg(a) : b, plus(add(square(a), square(b)), 1e-100));
    case OP_EXP:
        return term;
    case OP_LOG:
        return reciprocal(a);
    case OP_TANH:
        return sub(one, square(term));
    case OP_POW:
        return operand ? mul(term, apply(OP_LOG, a)) : mul(b, apply2(OP_POW, a, plus(b, -1)));
    case OP_ABS:
        return apply(OP_SIGN, a);
    case OP_CATENARY:
        return catenary_partial(term, operand);
    case OP_CURVE: // NOLINTNEXTLINE(*NullDereference): a curve always has its number
        return operand ? graph->zero : along_curve(graph->curves.items[(int)b->value].slope, a);
    default:
        return graph->zero;
    }
}

Expr primitive(Expr value) {
    return value->operands[0] ? unshared(OP_COPY, value) : value;
}

void state_partial(Expr term, Expr argument, Expr partial) {
    if (term->operation != OP_COPY || !argument->kinds)
        return;
    for (StatedPartial *known = term->stated; known; known = known->next)
        if (known->argument == argument) {
            known->partial = add(known->partial, partial);
            return;
        }
    StatedPartial *stated = NEW(term->graph->arena, StatedPartial, 1);
    *stated = (StatedPartial){argument, partial, term->stated};
    term->stated = stated;
}

static const StatedPartial *stated_partial(Expr term, int index) {
    const StatedPartial *stated = term->stated;
    for (; stated && index; index--)
        stated = stated->next;
    return stated;
}

Expr argument_of(Expr term, int index) {
    if (!term->stated)
        return operand_of(term, index);
    return stated_partial(term, index) ? stated_partial(term, index)->argument : NULL;
}

Expr partial_by(Expr term, int index) {
    return term->stated ? stated_partial(term, index)->partial : partial_by_operand(term, index);
}

// The chain rule. A choice picks between its branches' rates, so that NaN in the branch not taken cannot spread.
static Expr chained_rate(Expr term) {
    if (term->operation == OP_CHOOSE)
        return choose(term->operands[0], term->operands[1]->rate, term->operands[2]->rate);
    Expr sum = term->graph->zero;
    for (int i = 0; argument_of(term, i); i++)
        if (!is_zero(argument_of(term, i)->rate))
            sum = add(sum, mul(partial_by(term, i), argument_of(term, i)->rate));
    return sum;
}

static bool lacks_rate(Expr term, unsigned kinds) {
    (void)kinds;
    return !term->rate;
}

Expr rate_of(Expr x) {
    if (x->rate)
        return x->rate;
    Exprs order = graph_walk(x->graph, &x, 1, (Traversal){argument_of, lacks_rate, 0});
    FOR_EACH (term, order)
        (*term)->rate = chained_rate(*term);
    return x->rate;
}
