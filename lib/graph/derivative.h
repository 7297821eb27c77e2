// Exact derivatives of expressions, as expressions.
#ifndef GRAPH_DERIVATIVE_H
#define GRAPH_DERIVATIVE_H

#include "graph/graph.h"

// The derivative by time, given each variable's `rate`.
Expr rate_of(Expr x);

// A term that equals `value`, and whose derivatives are stated by hand, where a closed form is shorter than what the
// chain rule makes of the formula. The arguments must be all that it depends on, and must not depend on it. Tapes
// compute the value alone.
Expr primitive(Expr value);
void state_partial(Expr term, Expr argument, Expr partial);

// What the chain rule goes through: a term's operands or its stated arguments, then NULL; and its derivative by each.
Expr argument_of(Expr term, int index);
Expr partial_by(Expr term, int index);

typedef struct Partial {
    int row, column;
    Expr value;
} Partial;
typedef LIST(Partial) Partials;

// The derivatives of `rows` by the variables `columns` that are not identically zero, row by row.
Partials jacobian(Graph *graph, const Expr *rows, int row_count, const Expr *columns, int column_count);

// The sum of that Jacobian's rows, each times its weight, as row 0.
Partials weighted_gradient(Graph *graph, const Expr *rows, const Expr *weights, int row_count, const Expr *columns,
                           int column_count);

#endif
