// Reads a body's angular velocity about one of its own axes.
#include "model/sensors/sensor.h"

static void build(Part *part) {
    const Body *body = read_body(part, required(part, "body"));
    Vector axis = read_direction(part, optional(part, "axis"), LEVEL_PARAMETER, vector_axis(part->graph, 2));
    add_reading(part, "", "rad/s", dot(body->spin, axis), NULL);
}

const PartType gyro_sensor = {"gyro", "body axis", build, NULL, draw_sensor_on_body};
