// A body that moves in three directions and does not turn.
#include "model/joints/joint.h"

static void build(Part *part) {
    mount_body(part);
    translate_freely(part, PART_DATA(part, Translation));
    offer_body(part, " x y z vx vy vz ");
}

static void load(Part *part) {
    const Translation *translation = part->data;
    load_body(part);
    node_check_keys(part->arena, optional(part, "start"), "position velocity sd");
    start_translation(part, translation->positions, translation->velocities, translation->directions, 3);
}

const PartType point_joint = {"point", "start", build, load, draw_body};
