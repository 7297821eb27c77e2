// A body that something outside moves, such as a vessel: its pose is up to six signals, for sensors to observe.
#include "model/joints/joint.h"

typedef struct Dictated {
    Signal signals[6];
} Dictated;

static void build(Part *part) {
    static const char *const NAMES[][3] = {{"x", "vx", "vx"},
                                           {"y", "vy", "vy"},
                                           {"z", "vz", "vz"},
                                           {"roll", "roll_rate", "wx"},
                                           {"pitch", "pitch_rate", "wy"},
                                           {"yaw", "yaw_rate", "wz"}};
    Signal *signals = PART_DATA(part, Dictated)->signals;
    Body *body = mount_body(part);
    unsigned moves = read_subset(part, optional(part, "moves"), "x y z roll pitch yaw", 0x3f);
    Vector pose[2] = {vector_zero(part->graph), vector_zero(part->graph)};
    const char *usual = " ";
    for (int i = 0; i < 6; i++) {
        if (!(moves >> i & 1))
            continue;
        signals[i] = add_signal(part, NAMES[i][0], NAMES[i][1], i < 3 ? "m" : "rad",
                                i < 3 ? "acceleration" : "angular_acceleration", i % 3);
        pose[i / 3].at[i % 3] = signals[i].value;
        usual = arena_print(part->arena, "%s%s %s ", usual, NAMES[i][0], NAMES[i][2]);
    }
    move_body(body, pose[0]);
    orient_body(body, pose[1]);
    offer_body(part, usual);
}

static void start_angles(Part *part, const Signal *signals) {
    Start turn = read_start(part, "orientation", false), spin = read_start(part, "rates", true);
    Vector angles = read_vector(part, turn.value, LEVEL_POSITION),
           rates = read_vector(part, spin.value, LEVEL_VELOCITY);
    for (int axis = 0; axis < 3; axis++) {
        if (!signals[axis].value && !(is_zero(angles.at[axis]) && is_zero(rates.at[axis])))
            refuse(part, is_zero(angles.at[axis]) ? spin.value : turn.value,
                   "%s does not turn about %c; add that angle to 'moves', or put a fixed one under 'orientation'",
                   part->name, 'x' + axis);
        if (!signals[axis].position)
            continue;
        set_start(signals[axis].position, turn, angles.at[axis], axis);
        set_start(signals[axis].velocity, spin, rates.at[axis], axis);
    }
}

static void load(Part *part) {
    const Signal *signals = ((const Dictated *)part->data)->signals;
    load_body(part);
    node_check_keys(part->arena, optional(part, "start"), "position orientation velocity rates sd");
    Translation along;
    int count = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (!signals[axis].value)
            continue;
        along.positions[count] = signals[axis].position;
        along.velocities[count] = signals[axis].velocity;
        along.directions[count++] = vector_axis(part->graph, axis);
    }
    start_translation(part, along.positions, along.velocities, along.directions, count);
    start_angles(part, signals + 3);
}

const PartType dictated_joint = {"dictated", "moves acceleration angular_acceleration start", build, load, draw_body};
