// Building terms: hash consing, and the algebra that keeps derivatives small.
#include "graph/graph.h"

#include <string.h>

enum {
    TERMS_PER_BLOCK = 1024,
    MOST_TERMS = 4000000
};

double compute_operation(const Graph *graph, Operation operation, double a, double b, double c) {
    const Curve *curves = graph->curves.items;
    switch (operation) {
#define COMPUTE(name, operands, value)                                                                                 \
    case name:                                                                                                         \
        return value;
        OPERATIONS(COMPUTE)
    default:
        return NAN;
    }
}

static Expr new_term(Graph *graph, Operation operation) {
    if (graph->term_count == MOST_TERMS)
        arena_raise(graph->arena, SHEAVE_BAD_INPUT, "%s: the equations need over %d terms; split the mechanism",
                    graph->source, MOST_TERMS);
    if (graph->term_count % TERMS_PER_BLOCK == 0)
        graph->block = NEW(graph->arena, struct Term, TERMS_PER_BLOCK);
    Expr term = &graph->block[graph->term_count % TERMS_PER_BLOCK];
    *term = (struct Term){.graph = graph, .operation = operation, .id = graph->term_count++, .slot = -1};
    return term;
}

// Terms with recent operands hash to neighbouring buckets, which then stay in the cache.
static Expr *bucket_of(const Graph *graph, const struct Term *key) {
    uint64_t hash, latest = 0;
    memcpy(&hash, &key->value, sizeof hash);
    hash = (hash ^ hash >> 32 ^ key->operation) * 0x9e3779b97f4a7c15U;
    for (int i = 0; i < 3 && key->operands[i]; i++) {
        uint64_t id = (uint64_t)key->operands[i]->id;
        hash = (hash + id) * 0x9e3779b97f4a7c15U;
        latest = id > latest ? id : latest;
    }
    uint64_t place = key->operands[0] ? 2 * latest + (hash >> 54) : hash >> 32;
    return &graph->buckets[place & (uint64_t)(graph->bucket_count - 1)];
}

static void insert(Graph *graph, Expr term) {
    Expr *bucket = bucket_of(graph, term);
    term->next = *bucket;
    *bucket = term;
}

static void grow_buckets(Graph *graph) {
    Expr *old = graph->buckets;
    int old_count = graph->bucket_count;
    graph->bucket_count = old_count ? 4 * old_count : 2 * TERMS_PER_BLOCK;
    graph->buckets = NEW(graph->arena, Expr, graph->bucket_count);
    for (int i = 0; i < old_count; i++)
        for (Expr term = old[i], next; term; term = next) {
            next = term->next;
            insert(graph, term);
        }
}

static Expr shared(Graph *graph, const struct Term *key) {
    if (2 * graph->term_count >= graph->bucket_count)
        grow_buckets(graph);
    for (Expr term = *bucket_of(graph, key); term; term = term->next)
        if (term->operation == key->operation && term->value == key->value &&
            memcmp(term->operands, key->operands, sizeof key->operands) == 0)
            return term;
    Expr term = new_term(graph, key->operation);
    term->value = key->value;
    for (int i = 0; i < 3 && key->operands[i]; i++) {
        term->operands[i] = key->operands[i];
        term->kinds |= key->operands[i]->kinds;
    }
    insert(graph, term);
    return term;
}

static Expr make(Operation operation, Expr a, Expr b, Expr c) {
    if (is_constant(a) && (!b || is_constant(b)) && (!c || is_constant(c)))
        return constant(a->graph, compute_operation(a->graph, operation, a->value, b ? b->value : 0, c ? c->value : 0));
    return shared(a->graph, &(struct Term){.operation = operation, .operands = {a, b, c}});
}

Graph *graph_create(Arena *arena, const char *source) {
    Graph *graph = NEW(arena, Graph, 1);
    graph->arena = arena;
    graph->source = source;
    graph->zero = constant(graph, 0);
    graph->one = constant(graph, 1);
    return graph;
}

Expr constant(Graph *graph, double value) {
    return shared(graph, &(struct Term){.operation = OP_CONSTANT, .value = value == 0 ? 0 : value});
}

Expr variable(Graph *graph, unsigned kind, double nominal) {
    Expr term = new_term(graph, OP_VARIABLE);
    term->kinds = kind;
    term->value = nominal;
    term->rate = graph->zero;
    return term;
}

Expr opaque(Expr x) {
    if (!is_constant(x) || x->value == 0 || fabs(x->value) == 1)
        return x;
    Expr term = shared(x->graph, &(struct Term){.operation = OP_VARIABLE, .value = x->value});
    term->rate = x->graph->zero;
    return term;
}

Expr unshared(Operation operation, Expr a) {
    Expr term = new_term(a->graph, operation);
    term->operands[0] = a;
    term->kinds = a->kinds;
    return term;
}

Expr operand_of(Expr term, int index) {
    return index < 3 ? term->operands[index] : NULL;
}

bool is_constant(Expr x) {
    return x->operation == OP_CONSTANT;
}

bool is_zero(Expr x) {
    return x == x->graph->zero;
}

// Signs and constant factors are kept outermost, where they can meet and cancel.
static bool is_scaled(Expr x) {
    return x->operation == OP_MUL && is_constant(x->operands[0]);
}

static bool share_factor(Expr a, Expr b) {
    return is_scaled(a) && is_scaled(b) && a->operands[0] == b->operands[0];
}

// The angle x, if the term is f(x)^2.
static Expr squared_angle(Expr term, Operation f) {
    bool fits =
        term->operation == OP_MUL && term->operands[0] == term->operands[1] && term->operands[0]->operation == f;
    return fits ? term->operands[0]->operands[0] : NULL;
}

static bool is_sine_and_cosine_squared(Expr a, Expr b) {
    return squared_angle(a, OP_SIN) && squared_angle(a, OP_SIN) == squared_angle(b, OP_COS);
}

Expr add(Expr a, Expr b) {
    if (is_zero(a) || is_zero(b))
        return is_zero(a) ? b : a;
    if (b->operation == OP_NEG)
        return sub(a, b->operands[0]);
    if (a->operation == OP_NEG)
        return sub(b, a->operands[0]);
    if (a == b)
        return times(2, a);
    if (share_factor(a, b))
        return mul(a->operands[0], add(a->operands[1], b->operands[1]));
    if (is_sine_and_cosine_squared(a, b) || is_sine_and_cosine_squared(b, a))
        return a->graph->one;
    return a->id < b->id ? make(OP_ADD, a, b, NULL) : make(OP_ADD, b, a, NULL);
}

Expr sub(Expr a, Expr b) {
    if (a == b)
        return a->graph->zero;
    if (is_zero(a) || is_zero(b))
        return is_zero(a) ? neg(b) : a;
    if (b->operation == OP_NEG)
        return add(a, b->operands[0]);
    if (a->operation == OP_NEG)
        return neg(add(a->operands[0], b));
    if (share_factor(a, b))
        return mul(a->operands[0], sub(a->operands[1], b->operands[1]));
    return make(OP_SUB, a, b, NULL);
}

Expr neg(Expr a) {
    return a->operation == OP_NEG ? a->operands[0] : make(OP_NEG, a, NULL, NULL);
}

Expr times(double factor, Expr a) {
    if (factor == 0 || factor == 1)
        return factor == 0 ? a->graph->zero : a;
    if (is_constant(a))
        return constant(a->graph, factor * a->value);
    if (a->operation == OP_NEG)
        return times(-factor, a->operands[0]);
    if (is_scaled(a))
        return times(factor * a->operands[0]->value, a->operands[1]);
    return factor < 0 ? neg(times(-factor, a)) : make(OP_MUL, constant(a->graph, factor), a, NULL);
}

Expr mul(Expr a, Expr b) {
    if (is_constant(a) || is_constant(b))
        return is_constant(a) ? times(a->value, b) : times(b->value, a);
    if (a->operation == OP_NEG || is_scaled(a))
        return is_scaled(a) ? mul(a->operands[0], mul(a->operands[1], b)) : neg(mul(a->operands[0], b));
    if (b->operation == OP_NEG || is_scaled(b))
        return mul(b, a);
    return a->id < b->id ? make(OP_MUL, a, b, NULL) : make(OP_MUL, b, a, NULL);
}

// One reciprocal serves every division by the same thing.
Expr divide(Expr a, Expr b) {
    if (is_constant(a) && is_constant(b))
        return constant(a->graph, a->value / b->value);
    return mul(a, make(OP_RECIPROCAL, b, NULL, NULL));
}

Expr plus(Expr a, double term) {
    return add(a, constant(a->graph, term));
}

Expr square(Expr a) {
    return mul(a, a);
}

Expr safe_root(Expr a) {
    return apply(OP_SQRT, is_constant(a) ? a : plus(a, 1e-200));
}

Expr apply(Operation operation, Expr a) {
    return operation == OP_COPY ? a : operation == OP_NEG ? neg(a) : make(operation, a, NULL, NULL);
}

static Expr power(Expr base, Expr exponent) {
    double n = exponent->value;
    if (is_constant(base) || !is_constant(exponent) || n != floor(n) || fabs(n) > 8)
        return make(OP_POW, base, exponent, NULL);
    Expr product = base->graph->one;
    for (int i = 0; i < (int)fabs(n); i++)
        product = mul(product, base);
    return n < 0 ? divide(base->graph->one, product) : product;
}

Expr apply2(Operation operation, Expr a, Expr b) {
    switch (operation) {
    case OP_ADD:
        return add(a, b);
    case OP_SUB:
        return sub(a, b);
    case OP_MUL:
        return mul(a, b);
    case OP_POW:
        return power(a, b);
    default:
        return make(operation, a, b, NULL);
    }
}

Expr choose(Expr condition, Expr then, Expr otherwise) {
    if (is_constant(condition) || then == otherwise)
        return is_zero(condition) ? otherwise : then;
    return make(OP_CHOOSE, condition, then, otherwise);
}

Expr apply3(Operation operation, Expr a, Expr b, Expr c) {
    return operation == OP_CHOOSE ? choose(a, b, c) : make(operation, a, b, c);
}

Expr along_curve(int curve, Expr x) {
    return curve < 0 ? x->graph->zero : make(OP_CURVE, x, constant(x->graph, curve), NULL);
}

Expr rebuild(Expr term, const Expr operands[3]) {
    if (operands[2])
        return apply3(term->operation, operands[0], operands[1], operands[2]);
    return operands[1] ? apply2(term->operation, operands[0], operands[1]) : apply(term->operation, operands[0]);
}
