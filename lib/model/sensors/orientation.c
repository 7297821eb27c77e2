// Reads how a body is turned: as the quaternion NAME.qw to NAME.qz, or as NAME.roll, NAME.pitch and NAME.yaw.
#include "model/sensors/sensor.h"

static void add_angles(Part *part, Matrix rotation) {
    static const char *const NAMES[] = {"roll", "pitch", "yaw"};
    Vector angles = euler_angles_of(rotation);
    unsigned axes = read_subset(part, optional(part, "axes"), "roll pitch yaw", 7);
    for (int axis = 0; axis < 3; axis++)
        if (axes >> axis & 1)
            add_channel(part, (Channel){NAMES[axis], axis, "rad", angles.at[axis], .kind = SHEAVE_KIND_ANGLE});
}

// The matrix 4 q q' is linear in the rotation's entries. Each of its rows is a multiple of q, and the one with the
// largest diagonal entry is far from zero (Shepperd, J. Guidance and Control 1, 1978).
static void quaternion_of(Matrix rotation, Expr q[4]) {
    const Vector *r = rotation.rows;
    Expr trace = add(add(r[0].x, r[1].y), r[2].z), outer[4][4] = {{plus(trace, 1)}};
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        outer[i + 1][i + 1] = plus(sub(times(2, r[i].at[i]), trace), 1);
        outer[0][i + 1] = outer[i + 1][0] = sub(r[k].at[j], r[j].at[k]);
        outer[j + 1][k + 1] = outer[k + 1][j + 1] = add(r[k].at[j], r[j].at[k]);
    }
    Expr largest = outer[0][0], squares = trace->graph->zero;
    for (int row = 1; row < 4; row++) {
        Expr better = apply2(OP_LESS, largest, outer[row][row]);
        largest = choose(better, outer[row][row], largest);
        for (int i = 0; i < 4; i++)
            outer[0][i] = choose(better, outer[row][i], outer[0][i]);
    }
    for (int i = 0; i < 4; i++)
        squares = add(squares, square(outer[0][i]));
    for (int i = 0; i < 4; i++)
        q[i] = divide(outer[0][i], apply(OP_SQRT, squares));
}

// q and -q are the same turn, so the one that lies nearer the reading is predicted. A quaternion moves half as far as
// the angle, in which the sd is given.
static void add_quaternion(Part *part, Matrix rotation) {
    static const char *const NAMES[] = {"qw", "qx", "qy", "qz"};
    for (int i = 0; i < part->node->count; i++)
        if (node_is_among(part->node->keys[i], "axes offset period"))
            refuse(part, part->node->keys[i],
                   "%s reads a quaternion, which takes no '%s'; read 'angles', or turn the sensor with 'orientation'",
                   part->name, part->node->keys[i]->text);
    Expr q[4], recalls[4], agreement = part->graph->zero;
    quaternion_of(rotation, q);
    for (int i = 0; i < 4; i++) {
        recalls[i] = add_recall(part);
        agreement = add(agreement, mul(q[i], recalled(recalls[i])));
    }
    Expr flipped = apply2(OP_LESS, agreement, part->graph->zero);
    for (int i = 0; i < 4; i++)
        add_channel(part, (Channel){NAMES[i],
                                    -1,
                                    "",
                                    choose(flipped, neg(q[i]), q[i]),
                                    {.largest = 1.5},
                                    .size = constant(part->graph, 2),
                                    .has_no_offset = true,
                                    .recall = recalls[i]});
}

static void build(Part *part) {
    const Body *body = read_body(part, required(part, "body")), *frame = read_body(part, optional(part, "frame"));
    Matrix mounting = euler_rotation(read_vector(part, optional(part, "orientation"), LEVEL_PARAMETER));
    Matrix rotation = matrix_product(transposed(frame->rotation), matrix_product(body->rotation, mounting));
    if (node_choice(part->arena, optional(part, "reads"), "quaternion angles") == 0)
        add_quaternion(part, rotation);
    else
        add_angles(part, rotation);
}

const PartType orientation_sensor = {"orientation", "body reads orientation frame axes", build, NULL,
                                     draw_sensor_on_body};
