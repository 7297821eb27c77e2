// A body with no freedom of its own.
#include "model/joints/joint.h"

static void build(Part *part) {
    mount_body(part);
    offer_body(part, "");
}

static void load(Part *part) {
    load_body(part);
}

static void draw(Part *part) {
    draw_jointed_body(part, GLYPH_WELD, -1);
}

const PartType fixed_joint = {"fixed", "", build, load, draw};
