// Resists the change of any position: force = -(viscous * rate + dry * tanh(rate / smoothing)).
#include "model/parts/part.h"

static void load(Part *part) {
    Expr rate = rate_of(read_value(part, required(part, "of"), LEVEL_POSITION, 0));
    if (!optional(part, "dry"))
        required(part, "viscous");
    require_motion(part, rate->kinds);
    Expr force = neg(read_friction(part, part->node, rate));
    add_power(part, rate, force);
    offer(part, "force", "", force, SHEAVE_KIND_FORCE);
}

static void draw(Part *part) {
    draw_beside(part, GLYPH_EFFECT, read_value(part, required(part, "of"), LEVEL_POSITION, 0));
}

const PartType friction_element = {"friction", "of viscous dry smoothing", NULL, load, draw};
