// Reads any expression, with Gaussian noise.
#include "model/sensors/sensor.h"

static void build(Part *part) {
    add_reading(part, "", NULL, read_value(part, required(part, "of"), LEVEL_ANY, 0), NULL);
}

const PartType gaussian_sensor = {"gaussian", "of", build, NULL, draw_sensor_beside};
