// A three-axis gyro and accelerometer at one point, as the columns NAME.gx to NAME.gz and NAME.ax to NAME.az.
#include "model/sensors/sensor.h"

static void add_triad(Part *part, const char *key, const char *unit, sheave_kind kind, Vector value) {
    const Node *keys = optional(part, key);
    if (!keys)
        return;
    node_check_keys(part->arena, keys, "sd offset gate axes");
    unsigned axes = read_subset(part, node_get(keys, "axes"), "x y z", 7);
    for (int axis = 0; axis < 3; axis++)
        if (axes >> axis & 1)
            add_channel(part, (Channel){arena_print(part->arena, "%c%c", *key, 'x' + axis), axis, unit, value.at[axis],
                                        .kind = kind, .keys = keys});
}

static void build(Part *part) {
    for (int i = 0; i < part->node->count; i++)
        if (node_is_among(part->node->keys[i], "sd offset period"))
            refuse(part, part->node->keys[i],
                   "the two halves of %s differ in unit; put '%s' under 'gyro' or 'accelerometer'", part->name,
                   part->node->keys[i]->text);
    if (!optional(part, "accelerometer"))
        required(part, "gyro");
    Point point = read_point(part, required(part, "at"));
    Matrix into_sensor = transposed(euler_rotation(read_vector(part, optional(part, "orientation"), LEVEL_PARAMETER)));
    Vector felt = vector_sub(vector_rate(vector_rate(point.position)), gravity_of(part));
    add_triad(part, "gyro", "rad/s", SHEAVE_KIND_VELOCITY, matrix_apply(into_sensor, point.body->spin));
    add_triad(part, "accelerometer", "m/s^2", SHEAVE_KIND_ACCELERATION,
              matrix_apply(into_sensor, matrix_apply(transposed(point.body->rotation), felt)));
}

const PartType imu_sensor = {"imu", "at orientation gyro accelerometer", build, NULL, draw_sensor_at_point};
