#include "graph/derivative.h"

#include <stdlib.h>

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

// The derivative of a term by one of its operands. OP_CHOOSE is its callers' business.
static Expr local_partial(Expr term, int operand) {
    Graph *graph = term->graph;
    Expr a = term->operands[0], b = term->operands[1], one = graph->one;
    switch (term->operation) {
    case OP_ADD:
    case OP_WRAP:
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

// The chain rule. A choice picks between changes, so that NaN in the branch not taken stays there.
static Expr change_of(Expr term, const Expr changes[3]) {
    if (term->operation == OP_CHOOSE)
        return choose(term->operands[0], changes[1], changes[2]);
    Expr sum = term->graph->zero;
    for (int i = 0; i < 3 && term->operands[i]; i++)
        if (!is_zero(changes[i]))
            sum = add(sum, mul(local_partial(term, i), changes[i]));
    return sum;
}

Expr rate_of(Expr x) {
    if (x->rate)
        return x->rate;
    Exprs order = graph_order(x->graph, &x, 1);
    FOR_EACH (at, order) {
        Expr term = *at, rates[3] = {x->graph->zero, x->graph->zero, x->graph->zero};
        for (int i = 0; i < 3 && term->operands[i]; i++)
            rates[i] = term->operands[i]->rate;
        if (!term->rate)
            term->rate = change_of(term, rates);
    }
    return x->rate;
}

typedef struct Request {
    Graph *graph;
    const Expr *rows, *columns;
    int row_count, column_count;
    unsigned kinds; // of the columns: a term with none of them has no derivative
} Request;

static void record(Graph *graph, Partials *partials, int row, int column, Expr value) {
    if (!is_zero(value))
        *PUSH(graph->arena, *partials) = (Partial){row, column, value};
}

static int by_row(const void *first, const void *second) {
    const Partial *a = first, *b = second;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

static Partials forward(const Request *request) {
    Graph *graph = request->graph;
    Partials partials = {0};
    Exprs order = graph_order(graph, request->rows, request->row_count);
    for (int column = 0; column < request->column_count; column++) {
        if (request->columns[column]->visit != graph->visit)
            continue;
        FOR_EACH (at, order) {
            Expr term = *at, changes[3] = {graph->zero, graph->zero, graph->zero};
            term->image = term == request->columns[column] ? graph->one : graph->zero;
            if (!term->operands[0] || !(term->kinds & request->columns[column]->kinds))
                continue;
            for (int i = 0; i < 3 && term->operands[i]; i++)
                changes[i] = term->operands[i]->image;
            term->image = change_of(term, changes);
        }
        for (int row = 0; row < request->row_count; row++)
            record(graph, &partials, row, column, request->rows[row]->image);
    }
    if (partials.count)
        qsort(partials.items, (size_t)partials.count, sizeof *partials.items, by_row);
    return partials;
}

static Partials reverse(const Request *request) {
    Graph *graph = request->graph;
    Partials partials = {0};
    for (int row = 0; row < request->row_count; row++) {
        Exprs order = graph_order(graph, &request->rows[row], 1);
        FOR_EACH (at, order)
            (*at)->image = graph->zero;
        request->rows[row]->image = graph->one;
        for (int k = order.count - 1; k >= 0; k--) {
            Expr term = order.items[k];
            for (int i = 0; i < 3 && term->operands[i] && !is_zero(term->image); i++)
                if (term->operands[i]->kinds & request->kinds)
                    term->operands[i]->image = add(term->operands[i]->image, mul(local_partial(term, i), term->image));
        }
        for (int column = 0; column < request->column_count; column++)
            if (request->columns[column]->visit == graph->visit)
                record(graph, &partials, row, column, request->columns[column]->image);
    }
    return partials;
}

static int cost(Graph *graph, Partials partials) {
    Expr *values = NEW(graph->arena, Expr, partials.count);
    for (int i = 0; i < partials.count; i++)
        values[i] = partials.items[i].value;
    return graph_order(graph, values, partials.count).count;
}

static bool has_choice(const Request *request) {
    Exprs order = graph_order(request->graph, request->rows, request->row_count);
    FOR_EACH (at, order)
        if ((*at)->operation == OP_CHOOSE && ((*at)->kinds & request->kinds))
            return true;
    return false;
}

// Each direction gives the shorter tape on some models. Going back through a choice would multiply NaN by zero.
Partials jacobian(Graph *graph, const Expr *rows, int row_count, const Expr *columns, int column_count) {
    Request request = {graph, rows, columns, row_count, column_count, 0};
    for (int i = 0; i < column_count; i++)
        request.kinds |= columns[i]->kinds;
    Partials forwards = forward(&request);
    if (has_choice(&request))
        return forwards;
    Partials backwards = reverse(&request);
    return cost(graph, backwards) < cost(graph, forwards) ? backwards : forwards;
}
