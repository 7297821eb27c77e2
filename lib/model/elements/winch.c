// A drum that reels line in as its angle grows. Its radius grows by `growth` with each turn. Where its torque is
// not known, its angle is a signal.
#include "model/parts/part.h"

static Signal add_angle(Part *part) {
    static const char *const OF_DRIVE[] = {"inertia", "torque", "friction", "unknown"};
    if (!optional(part, "acceleration")) {
        Coordinate *turn = add_coordinate(part, "angle", "rate", "rad");
        return (Signal){turn->position.variable, &turn->position, &turn->velocity};
    }
    for (size_t i = 0; i < sizeof OF_DRIVE / sizeof *OF_DRIVE; i++)
        if (optional(part, OF_DRIVE[i]))
            refuse(part, optional(part, OF_DRIVE[i]),
                   "'acceleration' dictates the motion of %s, so it takes no %s; remove one key or the other",
                   part->name, OF_DRIVE[i]);
    return add_signal(part, "angle", "rate", "rad", "acceleration", -1);
}

static void build(Part *part) {
    Signal *turn = PART_DATA(part, Signal);
    *turn = add_angle(part);
    part->remedies.massless =
        "give it an inertia and a torque, or if its torque is not known, 'acceleration: {white: 5}'";
    Expr angle = turn->value;
    offer(part, "angle", "rad", angle, SHEAVE_KIND_ROTATION | USUAL);
    offer(part, "rate", "rad/s", rate_of(angle), SHEAVE_KIND_VELOCITY | USUAL);
    offer(part, "acceleration", "rad/s^2", rate_of(rate_of(angle)), SHEAVE_KIND_ACCELERATION);
    Expr radius = read_size(part, required(part, "radius"), 0);
    Expr grown = mul(times(1 / (2 * M_PI), read_amount(part, optional(part, "growth"), 0)), angle);
    Expr length =
        sub(read_value(part, required(part, "length"), LEVEL_PARAMETER, 0), mul(add(radius, times(0.5, grown)), angle));
    if (!is_zero(grown))
        add_guard(part, add(radius, grown),
                  arena_print(part->arena,
                              "the drum of %s has unwound to nothing; check its growth, and the sign of its angle",
                              part->name));
    offer(part, "radius", "m", add(radius, grown), 0);
    offer(part, "length", "m", length, SHEAVE_KIND_POSITION);
    offer(part, "speed", "m/s", neg(rate_of(length)), SHEAVE_KIND_VELOCITY);
}

static void load_drive(Part *part, Expr rate) {
    Vector spin = vector_scale(rate, vector_axis(part->graph, 2));
    add_rotary_inertia(part, read_body(part, NULL), spin,
                       vector_scale(read_amount(part, optional(part, "inertia"), 0), spin));
    add_drive(part, rate, "torque", "N m");
}

static void load(Part *part) {
    const Signal *turn = part->data;
    if (!optional(part, "acceleration"))
        load_drive(part, rate_of(turn->value));
    node_check_keys(part->arena, optional(part, "start"), "angle rate sd");
    if (turn->position)
        start_scalar(part, "angle", turn->position, turn->velocity);
}

static void draw(Part *part) {
    draw_beside(part, GLYPH_DRUM, ((const Signal *)part->data)->value);
}

const PartType winch_element = {"winch", "radius length growth inertia torque friction unknown acceleration start",
                                build, load, draw};
