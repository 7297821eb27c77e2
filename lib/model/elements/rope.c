// A flexible line in a fluid: equal elastic segments that pull and never push. Each gives half its mass, weight and
// drag to the node at either end. The first and last nodes are the points `from` and `to`.
#include "model/elements/sag.h"
#include "model/elements/span.h"

enum {
    USUAL_SEGMENTS = 10,
    MOST_SEGMENTS = 300
};

// How well the start's catenary is taken to give a node's place, in segments, and its velocity, in m/s.
static const double START_SD = 1e-4, START_RATE_SD = 0.01;

typedef struct Rope {
    Span span;
    Expr length;
    int segments;
    Point *nodes;             // [segments + 1]
    Coordinate **coordinates; // [segments + 1][3], for the inner nodes

    Expr ea, mass, weight, damping; // the last three of one segment
    Expr drag_across, drag_along;   // of a metre
    Vector current;
} Rope;

static void add_node(Part *part, Rope *rope, int node) {
    rope->nodes[node].body = read_body(part, NULL);
    for (int axis = 0; axis < 3; axis++) {
        const char *name = arena_print(part->arena, "%c%d", 'x' + axis, node);
        Coordinate *coordinate = add_coordinate(part, name, arena_print(part->arena, "v%s", name), "m");
        rope->coordinates[3 * node + axis] = coordinate;
        rope->nodes[node].position.at[axis] = coordinate->position.variable;
        offer(part, name, "m", coordinate->position.variable, SHEAVE_KIND_POSITION);
    }
}

static void build(Part *part) {
    Rope *rope = PART_DATA(part, Rope);
    rope->span = read_span(part);
    rope->length = read_line_length(part, &rope->span);
    double segments = read_positive(part, optional(part, "segments"), USUAL_SEGMENTS);
    if (segments != floor(segments) || segments > MOST_SEGMENTS)
        refuse(part, optional(part, "segments"), "the segments of %s are out of range; give a whole number up to %d",
               part->name, MOST_SEGMENTS);
    rope->segments = (int)segments;
    rope->nodes = NEW(part->arena, Point, rope->segments + 1);
    rope->coordinates = NEW(part->arena, Coordinate *, 3 * (rope->segments + 1));
    rope->nodes[0] = rope->span.from;
    rope->nodes[rope->segments] = rope->span.to;
    for (int node = 1; node < rope->segments; node++)
        add_node(part, rope, node);
}

static void read_material(Part *part, Rope *rope) {
    Expr piece = times(1.0 / rope->segments, rope->length), mass = read_size(part, required(part, "mass_per_metre"), 0);
    const Node *weight = optional(part, "weight_per_metre"), *drag = optional(part, "drag");
    rope->ea = read_size(part, required(part, "ea"), 0);
    rope->mass = mul(piece, mass);
    rope->weight = mul(piece, weight ? read_value(part, weight, LEVEL_PARAMETER, 0)
                                     : neg(mul(mass, dot(gravity_of(part), upward(part)))));
    rope->damping = times(rope->segments, read_amount(part, optional(part, "damping"), 0));
    bool pair = drag && drag->kind == NODE_LIST;
    if (pair && drag->count != 2)
        refuse(part, drag, "%s has %d entries; give one number, or [across, along]", drag->path, drag->count);
    rope->drag_across = read_amount(part, pair ? drag->items[0] : drag, 0);
    rope->drag_along = read_amount(part, pair ? drag->items[1] : NULL, 0);
    rope->current = read_vector(part, optional(part, "current"), LEVEL_FORCE);
}

static Vector mean_velocity(Point a, Point b) {
    return vector_scale(constant(a.position.x->graph, 0.5), vector_rate(vector_add(a.position, b.position)));
}

// The weight and drag of one segment. The flow across it and the flow along it each drag with their own square.
static Vector segment_load(Part *part, const Rope *rope, Vector direction, Vector velocity) {
    Vector flow = vector_sub(rope->current, velocity);
    Expr along = dot(flow, direction);
    Vector across = vector_sub(flow, vector_scale(along, direction));
    Vector drag = vector_add(vector_scale(mul(rope->drag_across, safe_root(dot(across, across))), across),
                             vector_scale(mul(rope->drag_along, mul(along, apply(OP_ABS, along))), direction));
    return vector_sub(vector_scale(times(1.0 / rope->segments, rope->length), drag),
                      vector_scale(rope->weight, upward(part)));
}

// Gives the forces on the segment's two nodes.
static void load_segment(Part *part, const Rope *rope, int segment, Vector forces[2]) {
    Point first = rope->nodes[segment], last = rope->nodes[segment + 1];
    Vector between = vector_sub(last.position, first.position);
    Expr zero = part->graph->zero, distance = safe_root(dot(between, between));
    Vector direction = vector_scale(divide(part->graph->one, distance), between);
    Expr piece = times(1.0 / rope->segments, rope->length), stretch = sub(distance, piece),
         stiffness = divide(rope->ea, piece);
    Expr stretched = apply2(OP_LESS, zero, stretch);
    Vector tension = vector_scale(add_elastic_segment(part, stretch, stiffness, rope->damping), direction);
    Vector half =
        vector_scale(constant(part->graph, 0.5), segment_load(part, rope, direction, mean_velocity(first, last)));
    forces[0] = vector_add(half, tension);
    forces[1] = vector_sub(half, tension);
    add_energy(part, mul(stretched, times(0.5, mul(stiffness, square(stretch)))));
}

// add_mass() brings the weight in air, which the rope's own weight replaces.
static void load_node(Part *part, const Rope *rope, int node, Vector force) {
    double share = node == 0 || node == rope->segments ? 0.5 : 1;
    Point point = rope->nodes[node];
    Vector in_air = vector_scale(times(share, rope->mass), gravity_of(part));
    add_mass(part, point, times(share, rope->mass));
    add_force(part, point, vector_sub(force, in_air));
    add_energy(part, dot(vector_add(in_air, vector_scale(times(share, rope->weight), upward(part))), point.position));
}

static void start_state(State *state, Expr value, Expr sd) {
    state->start = value;
    state->sd = sd;
    state->firmness = START_GUESSED;
}

// The nodes start on the catenary of the load that a straight rope would have, and move as the ends do.
static void start_nodes(Part *part, const Rope *rope) {
    Point from = rope->span.from, to = rope->span.to;
    Vector load = segment_load(part, rope, rope->span.direction, mean_velocity(from, to));
    load = vector_sub(load, vector_scale(constant(part->graph, 1e-12), upward(part))); // so that it has a direction
    zero_variables(part->graph, load.at, 3, ~(unsigned)LEVEL_VELOCITY | ON_INPUT_RATE);
    Sag sag = sag_between(vector_sub(to.position, from.position), rope->length, rope->ea, vector_neg(unit(load)),
                          times(rope->segments, norm(load)));
    Vector ends[2] = {vector_rate(from.position), vector_rate(to.position)};
    for (int node = 1; node < rope->segments; node++) {
        double share = (double)node / rope->segments;
        Vector place = vector_add(from.position, sag_place(&sag, share));
        for (int axis = 0; axis < 3; axis++) {
            Coordinate *coordinate = rope->coordinates[3 * node + axis];
            start_state(&coordinate->position, place.at[axis], times(START_SD / rope->segments, rope->length));
            start_state(&coordinate->velocity, add(times(1 - share, ends[0].at[axis]), times(share, ends[1].at[axis])),
                        constant(part->graph, START_RATE_SD));
        }
    }
}

static void load(Part *part) {
    Rope *rope = part->data;
    read_material(part, rope);
    Vector on_from = {0}, forces[2] = {vector_zero(part->graph), vector_zero(part->graph)};
    for (int segment = 0; segment < rope->segments; segment++) {
        Vector from_before = forces[1];
        load_segment(part, rope, segment, forces);
        load_node(part, rope, segment, vector_add(from_before, forces[0]));
        on_from = segment ? on_from : forces[0];
    }
    load_node(part, rope, rope->segments, forces[1]);
    add_power(part, rate_of(rope->length), safe_root(dot(on_from, on_from)));
    offer_end_pulls(part, on_from, forces[1]);
    start_nodes(part, rope);
}

static void draw(Part *part) {
    const Rope *rope = part->data;
    Point *path = NEW(part->arena, Point, rope->segments + 1);
    for (int node = 0; node <= rope->segments; node++)
        path[node] = (Point){node % rope->segments ? NULL : rope->nodes[node].body, rope->nodes[node].position};
    draw_path(part, GLYPH_LINE, path, rope->segments + 1);
}

const PartType rope_element = {
    "rope", "from to length segments ea mass_per_metre weight_per_metre damping drag current", build, load, draw};
