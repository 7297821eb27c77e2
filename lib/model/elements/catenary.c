// A line that sags under its weight, or arches with its buoyancy. It has no mass, so it takes its shape at once.
#include "model/elements/sag.h"
#include "model/elements/span.h"

enum {
    DRAWN_PIECES = 16
};

typedef struct Catenary {
    Span span;
    Expr length;
    Sag sag;
} Catenary;

static void build(Part *part) {
    Catenary *line = PART_DATA(part, Catenary);
    line->span = read_span(part);
    line->length = read_line_length(part, &line->span);
}

// A damper beside the line's own stretch adds in proportion to the rate of its tension, and cannot make it push.
static Vector damping_pull(Part *part, const Sag *sag) {
    Expr time = divide(mul(read_amount(part, optional(part, "damping"), 0), sag->length), sag->ea);
    Vector middle = sag_tension(sag, 0.5);
    Expr size = safe_root(dot(middle, middle)), one = part->graph->one;
    Expr share = mul(time, divide(rate_of(size), size));
    return vector_scale(choose(apply2(OP_LESS, share, neg(one)), neg(one), share), middle);
}

// Where a heavy line leaves `from` downwards and reaches `to` upwards, it is level in between.
static Expr lowest_height(const Catenary *line, const Sag *sag) {
    Expr first = dot(line->span.from.position, sag->up), last = dot(line->span.to.position, sag->up),
         zero = first->graph->zero;
    Expr down = neg(dot(sag_tension(sag, 0), sag->up)), level = safe_root(dot(sag->across, sag->across));
    Expr dips = mul(apply2(OP_LESS, zero, down), apply2(OP_LESS, down, sag->weight));
    Expr per_newton = add(divide(first->graph->one, add(level, safe_root(add(square(level), square(down))))),
                          divide(constant(first->graph, 0.5), sag->ea));
    Expr dip = mul(divide(mul(square(down), sag->length), sag->weight), per_newton);
    return choose(dips, sub(first, dip), choose(apply2(OP_LESS, first, last), first, last));
}

static void load(Part *part) {
    Catenary *line = part->data;
    Point from = line->span.from, to = line->span.to;
    Vector span = vector_sub(to.position, from.position), up = upward(part);
    Expr weight = mul(read_value(part, required(part, "weight_per_metre"), LEVEL_PARAMETER, 0), line->length);
    Sag sag = line->sag = sag_between(span, line->length, read_size(part, required(part, "ea"), 0), up, weight);
    Vector damping = damping_pull(part, &sag);
    Vector on_from = vector_add(sag_tension(&sag, 0), damping),
           on_to = vector_neg(vector_add(sag_tension(&sag, 1), damping));
    add_force(part, from, on_from);
    add_force(part, to, on_to);
    add_power(part, rate_of(line->length), safe_root(dot(on_from, on_from)));
    add_energy(part, add(sag_energy(&sag, span), mul(weight, dot(from.position, up))));
    offer_end_pulls(part, on_from, on_to);
    offer(part, "horizontal", "N", safe_root(dot(sag.across, sag.across)), SHEAVE_KIND_FORCE);
    offer(part, "lowest", "m", lowest_height(line, &sag), SHEAVE_KIND_POSITION);
}

static void draw(Part *part) {
    const Catenary *line = part->data;
    Point path[DRAWN_PIECES + 1] = {line->span.from, [DRAWN_PIECES] = line->span.to};
    for (int i = 1; i < DRAWN_PIECES; i++)
        path[i].position = vector_add(path[0].position, sag_place(&line->sag, (double)i / DRAWN_PIECES));
    draw_path(part, GLYPH_LINE, path, DRAWN_PIECES + 1);
}

const PartType catenary_element = {"catenary", "from to length ea weight_per_metre damping", build, load, draw};
