// Scalar expressions with shared subexpressions and constant folding. Equal expressions are the same pointer.
// Everything here runs inside a guard of the graph's arena.
#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "core/arena.h"
#include "graph/operations.h"

typedef struct Graph Graph;
typedef struct Term *Expr;

typedef struct StatedPartial {
    Expr argument, partial;
    struct StatedPartial *next;
} StatedPartial;

struct Term {
    Graph *graph;
    Operation operation;
    int id;         // operands come before the terms that use them
    unsigned kinds; // the kinds of all the variables that it depends on, as bits of the caller's choosing
    Expr operands[3];
    double value;          // a constant's, or a variable's nominal one
    int slot;              // where a tape finds it; -1 until it has a place
    Expr rate;             // its derivative by time, once known; a variable's must be given
    StatedPartial *stated; // see primitive()
    void *note;            // the caller's own
    Expr next;             // in its hash bucket
    int visit;             // scratch for traversals
    union {
        Expr image;
        double number;
        int index;
    };
};

typedef LIST(Expr) Exprs;

struct Graph {
    Arena *arena;
    const char *source; // the file to blame if the graph grows too large
    Expr zero, one;
    LIST(Curve) curves;
    int term_count, bucket_count, visit;
    Expr *buckets, block;
    Exprs order, stack;
    struct Elimination *elimination;
};

Graph *graph_create(Arena *arena, const char *source);

Expr constant(Graph *graph, double value);
Expr variable(Graph *graph, unsigned kind, double nominal); // its rate starts as zero

// A constant, other than 0 or 1, that the algebra is to leave alone; anything else as it is. The algebra moves signs
// and factors outwards, which with arbitrary numbers only lengthens the tapes, and makes like parts unlike.
Expr opaque(Expr x);

bool is_constant(Expr x);
bool is_zero(Expr x);

Expr add(Expr a, Expr b);
Expr sub(Expr a, Expr b);
Expr mul(Expr a, Expr b);
Expr divide(Expr a, Expr b);
Expr neg(Expr a);
Expr times(double factor, Expr a);
Expr plus(Expr a, double term);
Expr square(Expr a);
Expr safe_root(Expr a); // a square root whose derivatives stay finite at zero
Expr apply(Operation operation, Expr a);
Expr apply2(Operation operation, Expr a, Expr b);
Expr apply3(Operation operation, Expr a, Expr b, Expr c);
Expr choose(Expr condition, Expr then, Expr otherwise);
Expr along_curve(int curve, Expr x);

double compute_operation(const Graph *graph, Operation operation, double a, double b, double c);

// A term that is never the same pointer as another.
Expr unshared(Operation operation, Expr a);

// NULL after the last.
Expr operand_of(Expr term, int index);

// The same operation as `term`, on other operands.
Expr rebuild(Expr term, const Expr operands[3]);

// Every term that the roots depend on, operands first. The list holds until the next traversal.
Exprs graph_order(Graph *graph, const Expr *roots, int count);

// The same, following other links than the operands, and only through the terms that `enters` accepts.
typedef struct Traversal {
    Expr (*link)(Expr term, int index);
    bool (*enters)(Expr term, unsigned kinds); // NULL for all
    unsigned kinds;
} Traversal;
Exprs graph_walk(Graph *graph, const Expr *roots, int count, Traversal walk);

bool has_kinds(Expr term, unsigned kinds);

// The value with every variable at its nominal one.
double nominal_value(Expr x);

bool depends_on(Expr x, Expr variable);

// Replaces every variable of the given kinds by zero, in place in `roots`.
void zero_variables(Graph *graph, Expr *roots, int count, unsigned kinds);

// The same, and also replaces every primitive by its value, so that the algebra can simplify across it.
void reduce_to_values(Graph *graph, Expr *roots, int count, unsigned zeroed_kinds);

#endif
