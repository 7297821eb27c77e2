// Jacobians by vertex elimination (Griewank and Reese, 1991).
//
// The terms between the columns and the rows are vertices, and each edge carries the partial derivative of its head by
// its tail. Eliminating a vertex joins every edge into it with every edge out of it, by the chain rule. When only
// columns and rows are left, the edges are the Jacobian. Forward and reverse differentiation are two orders of
// elimination; taking the cheapest vertex first is mostly shorter than both, and its work grows only with what it
// makes.
#include "graph/derivative.h"

#include <stdlib.h>

enum {
    IN,
    OUT
};

// Edges are numbered from 1, so that 0 ends a list. One stays in its lists after either end is gone.
typedef struct Edge {
    Expr partial;
    int ends[2]; // its tail and its head
    int next[2]; // among the head's edges in, and the tail's edges out
    int next_in_bucket;
} Edge;

typedef struct Vertex {
    int first[2], degree[2]; // of its edges in and out
    int column;              // or -1
    bool free;               // it may be eliminated in any order
    bool gone;
    Expr condition; // of a choice, whose two branches are the vertices just before it
} Vertex;

typedef struct Candidate {
    int64_t cost;
    int vertex;
} Candidate;

// A graph keeps this from one Jacobian to the next, to reuse its memory.
typedef struct Elimination {
    Graph *graph;
    LIST(Vertex) vertices;
    LIST(Edge) edges;
    LIST(int) buckets; // a hash table of edges by their ends; its size is a power of two
    LIST(Candidate) heap;
} Elimination;

// ---- Edges ----

static int *bucket_of(const Elimination *work, int tail, int head) {
    uint64_t hash = ((uint64_t)tail << 32 | (uint64_t)head) * 0x9e3779b97f4a7c15U;
    return &work->buckets.items[hash >> 40 & (uint64_t)(work->buckets.count - 1)];
}

static void file_edge(Elimination *work, int index) {
    Edge *edge = &work->edges.items[index];
    int *bucket = bucket_of(work, edge->ends[IN], edge->ends[OUT]);
    edge->next_in_bucket = *bucket;
    *bucket = index;
}

static void resize_buckets(Elimination *work, int count) {
    for (work->buckets.count = 0; work->buckets.count < count;)
        *PUSH(work->graph->arena, work->buckets) = 0;
    for (int index = 1; index < work->edges.count; index++)
        file_edge(work, index);
}

static Edge *find_edge(const Elimination *work, int tail, int head) {
    for (int index = *bucket_of(work, tail, head); index; index = work->edges.items[index].next_in_bucket)
        if (work->edges.items[index].ends[IN] == tail && work->edges.items[index].ends[OUT] == head)
            return &work->edges.items[index];
    return NULL;
}

// Adds to the partial derivative of `head` by `tail`.
static void connect(Elimination *work, int tail, int head, Expr partial) {
    if (tail < 0 || is_zero(partial))
        return;
    Edge *known = find_edge(work, tail, head);
    if (known) {
        known->partial = add(known->partial, partial);
        return;
    }
    if (work->edges.count > work->buckets.count)
        resize_buckets(work, 4 * work->buckets.count);
    Vertex *from = &work->vertices.items[tail], *to = &work->vertices.items[head];
    int index = work->edges.count;
    *PUSH(work->graph->arena, work->edges) = (Edge){partial, {tail, head}, {to->first[IN], from->first[OUT]}, 0};
    to->first[IN] = from->first[OUT] = index;
    to->degree[IN]++;
    from->degree[OUT]++;
    file_edge(work, index);
}

// From an edge on, the first of its list whose far end is still there.
static int live_edge(const Elimination *work, int index, int side) {
    while (index && work->vertices.items[work->edges.items[index].ends[side]].gone)
        index = work->edges.items[index].next[side];
    return index;
}

#define FOR_EDGES(index, work, vertex, side)                                                                           \
    for (int index = live_edge(work, (work)->vertices.items[vertex].first[side], side); index;                         \
         index = live_edge(work, (work)->edges.items[index].next[side], side))

// ---- The order ----

// Markowitz's count of the products that eliminating it takes, less the edges that go with it.
static int64_t cost_of(const Vertex *vertex) {
    int64_t in = vertex->degree[IN], out = vertex->degree[OUT];
    return in * out - in - out;
}

// Among equals, those nearer the rows go first.
static bool precedes(Candidate a, Candidate b) {
    return a.cost != b.cost ? a.cost < b.cost : a.vertex > b.vertex;
}

// A vertex is pushed on the heap again whenever its cost changes. Its older entries are skipped.
static void offer_vertex(Elimination *work, int vertex) {
    if (!work->vertices.items[vertex].free)
        return;
    Candidate candidate = {cost_of(&work->vertices.items[vertex]), vertex};
    int at = work->heap.count;
    *PUSH(work->graph->arena, work->heap) = candidate;
    for (Candidate *heap = work->heap.items; at && precedes(candidate, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
        heap[(at - 1) / 2] = candidate;
    }
}

static Candidate take_cheapest(Elimination *work) {
    Candidate *heap = work->heap.items, cheapest = heap[0], last = heap[--work->heap.count];
    int at = 0;
    for (int child = 1; child < work->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < work->heap.count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return cheapest;
}

// ---- Elimination ----

static void eliminate(Elimination *work, int vertex) {
    FOR_EDGES(in, work, vertex, IN)
    FOR_EDGES(out, work, vertex, OUT) {
        const Edge *edges = work->edges.items;
        connect(work, edges[in].ends[IN], edges[out].ends[OUT], mul(edges[in].partial, edges[out].partial));
    }
    work->vertices.items[vertex].gone = true;
    for (int side = IN; side <= OUT; side++)
        FOR_EDGES(edge, work, vertex, side) {
            int neighbour = work->edges.items[edge].ends[side];
            work->vertices.items[neighbour].degree[!side]--;
            offer_vertex(work, neighbour);
        }
}

static Expr partial_between(const Elimination *work, int tail, int head) {
    const Edge *edge = find_edge(work, tail, head);
    return edge ? edge->partial : work->graph->zero;
}

// A choice picks between its branches' whole derivatives, so that NaN in the branch not taken is never multiplied by
// zero. So choices go last, in their order, once their branches depend directly on the columns.
static void eliminate_choice(Elimination *work, int choice) {
    int then = choice - 2, otherwise = choice - 1;
    for (int branch = then; branch <= otherwise; branch++)
        FOR_EDGES(edge, work, branch, IN) {
            int tail = work->edges.items[edge].ends[IN];
            if (!find_edge(work, tail, choice))
                connect(work, tail, choice,
                        choose(work->vertices.items[choice].condition, partial_between(work, tail, then),
                               partial_between(work, tail, otherwise)));
        }
    eliminate(work, choice);
}

static void eliminate_all(Elimination *work) {
    for (int vertex = 0; vertex < work->vertices.count; vertex++)
        offer_vertex(work, vertex);
    while (work->heap.count) {
        Candidate cheapest = take_cheapest(work);
        const Vertex *vertex = &work->vertices.items[cheapest.vertex];
        if (!vertex->gone && cheapest.cost == cost_of(vertex))
            eliminate(work, cheapest.vertex);
    }
    for (int vertex = 0; vertex < work->vertices.count; vertex++)
        if (work->vertices.items[vertex].condition)
            eliminate_choice(work, vertex);
}

// ---- From terms to vertices, and back ----

static int add_vertex(Elimination *work, Vertex vertex) {
    *PUSH(work->graph->arena, work->vertices) = vertex;
    return work->vertices.count - 1;
}

// The term's vertex, or -1 if it depends on no column.
static int vertex_of(Expr term) {
    return term->visit == term->graph->visit ? term->index : -1;
}

static void add_term(Elimination *work, Expr term) {
    bool active = false;
    for (int i = 0; argument_of(term, i); i++)
        active |= vertex_of(argument_of(term, i)) >= 0;
    if (!active)
        return;
    if (term->operation == OP_CHOOSE) {
        for (int branch = 1; branch <= 2; branch++)
            connect(work, vertex_of(term->operands[branch]), add_vertex(work, (Vertex){.column = -1}),
                    work->graph->one);
        term->index = add_vertex(work, (Vertex){.column = -1, .condition = term->operands[0]});
        return;
    }
    term->index = add_vertex(work, (Vertex){.column = -1, .free = true});
    for (int i = 0; argument_of(term, i); i++)
        if (vertex_of(argument_of(term, i)) >= 0)
            connect(work, vertex_of(argument_of(term, i)), term->index, partial_by(term, i));
}

static Elimination *begin(Graph *graph, const Expr *rows, int row_count, const Expr *columns, int column_count) {
    Elimination *work = graph->elimination =
        graph->elimination ? graph->elimination : NEW(graph->arena, Elimination, 1);
    work->graph = graph;
    work->vertices.count = work->edges.count = 0;
    *PUSH(graph->arena, work->edges) = (Edge){0};
    resize_buckets(work, 16);
    unsigned kinds = 0;
    for (int i = 0; i < column_count; i++)
        kinds |= columns[i]->kinds;
    Exprs order = graph_walk(graph, rows, row_count, (Traversal){argument_of, has_kinds, kinds});
    FOR_EACH (term, order)
        (*term)->index = -1;
    for (int i = 0; i < column_count; i++)
        columns[i]->index = add_vertex(work, (Vertex){.column = i});
    FOR_EACH (term, order)
        add_term(work, *term);
    return work;
}

static int by_place(const void *first, const void *second) {
    const Partial *a = first, *b = second;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

// The rows are the last vertices.
static Partials finish(Elimination *work, int row_count) {
    eliminate_all(work);
    Partials partials = {0};
    for (int row = 0; row < row_count; row++)
        FOR_EDGES(index, work, work->vertices.count - row_count + row, IN) {
            const Edge *edge = &work->edges.items[index];
            if (!is_zero(edge->partial))
                *PUSH(work->graph->arena, partials) =
                    (Partial){row, work->vertices.items[edge->ends[IN]].column, edge->partial};
        }
    if (partials.count)
        qsort(partials.items, (size_t)partials.count, sizeof *partials.items, by_place);
    return partials;
}

Partials jacobian(Graph *graph, const Expr *rows, int row_count, const Expr *columns, int column_count) {
    Elimination *work = begin(graph, rows, row_count, columns, column_count);
    for (int row = 0; row < row_count; row++)
        connect(work, vertex_of(rows[row]), add_vertex(work, (Vertex){.column = -1}), graph->one);
    return finish(work, row_count);
}

Partials weighted_gradient(Graph *graph, const Expr *rows, const Expr *weights, int row_count, const Expr *columns,
                           int column_count) {
    Elimination *work = begin(graph, rows, row_count, columns, column_count);
    int sum = add_vertex(work, (Vertex){.column = -1});
    for (int row = 0; row < row_count; row++)
        connect(work, vertex_of(rows[row]), sum, weights[row]);
    return finish(work, 1);
}
