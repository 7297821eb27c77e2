// Going through the terms that expressions are made of.
#include "graph/graph.h"

bool has_kinds(Expr term, unsigned kinds) {
    return term->kinds & kinds;
}

static bool is_due(Expr term, Traversal walk) {
    return term->visit != term->graph->visit && (!walk.enters || walk.enters(term, walk.kinds));
}

static Expr next_due(Expr term, Traversal walk) {
    Expr linked;
    for (int i = 0; (linked = walk.link(term, i)); i++)
        if (is_due(linked, walk))
            return linked;
    return NULL;
}

// Depth first with a stack of its own, since a sum over many elements is a long chain.
Exprs graph_walk(Graph *graph, const Expr *roots, int count, Traversal walk) {
    graph->visit++;
    graph->order.count = 0;
    for (int i = 0; i < count; i++) {
        if (is_due(roots[i], walk))
            *PUSH(graph->arena, graph->stack) = roots[i];
        while (graph->stack.count) {
            Expr term = graph->stack.items[graph->stack.count - 1], due = next_due(term, walk);
            if (due) {
                *PUSH(graph->arena, graph->stack) = due;
                continue;
            }
            term->visit = graph->visit;
            graph->stack.count--;
            *PUSH(graph->arena, graph->order) = term;
        }
    }
    return graph->order;
}

Exprs graph_order(Graph *graph, const Expr *roots, int count) {
    return graph_walk(graph, roots, count, (Traversal){.link = operand_of});
}

double nominal_value(Expr x) {
    Exprs order = graph_order(x->graph, &x, 1);
    FOR_EACH (at, order) {
        Expr term = *at;
        double operands[3] = {0};
        for (int i = 0; i < 3 && term->operands[i]; i++)
            operands[i] = term->operands[i]->number;
        term->number = term->operands[0]
                           ? compute_operation(x->graph, term->operation, operands[0], operands[1], operands[2])
                           : term->value;
    }
    return x->number;
}

bool depends_on(Expr x, Expr variable) {
    graph_order(x->graph, &x, 1);
    return variable->visit == x->graph->visit;
}

static Expr image_of(Expr term) {
    return term->visit == term->graph->visit ? term->image : term;
}

static void substitute(Graph *graph, Expr *roots, int count, unsigned zeroed_kinds, bool keeps_primitives) {
    Exprs order =
        graph_walk(graph, roots, count, (Traversal){operand_of, keeps_primitives ? has_kinds : NULL, zeroed_kinds});
    FOR_EACH (at, order) {
        Expr term = *at, operands[3] = {0};
        bool changes = term->operation == OP_COPY;
        for (int i = 0; i < 3 && term->operands[i]; i++) {
            operands[i] = image_of(term->operands[i]);
            changes |= operands[i] != term->operands[i];
        }
        if (term->operation == OP_VARIABLE && term->kinds & zeroed_kinds)
            term->image = graph->zero;
        else
            term->image = changes ? rebuild(term, operands) : term;
    }
    for (int i = 0; i < count; i++)
        roots[i] = image_of(roots[i]);
}

void zero_variables(Graph *graph, Expr *roots, int count, unsigned kinds) {
    substitute(graph, roots, count, kinds, true);
}

void reduce_to_values(Graph *graph, Expr *roots, int count, unsigned zeroed_kinds) {
    substitute(graph, roots, count, zeroed_kinds, false);
}
