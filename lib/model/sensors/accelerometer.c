// Reads a point's acceleration less gravity, along one of its body's axes.
#include "model/sensors/sensor.h"

static void build(Part *part) {
    Point point = read_point(part, required(part, "at"));
    Vector axis = read_direction(part, required(part, "axis"), LEVEL_PARAMETER, vector_zero(part->graph));
    Vector felt = vector_sub(vector_rate(vector_rate(point.position)), gravity_of(part));
    add_reading(part, "", "m/s^2", dot(felt, matrix_apply(point.body->rotation, axis)), NULL);
}

const PartType accelerometer_sensor = {"accelerometer", "at axis", build, NULL, draw_sensor_at_point};
