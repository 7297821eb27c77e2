// Reads a point's position as the columns NAME.x, NAME.y and NAME.z, in the world's frame or in another body's.
#include "model/sensors/sensor.h"

static void build(Part *part) {
    static const char *const AXES[] = {"x", "y", "z"};
    Vector seen = seen_from_frame(part, read_point(part, required(part, "at")));
    unsigned axes = read_subset(part, optional(part, "axes"), "x y z", 7);
    for (int axis = 0; axis < 3; axis++)
        if (axes >> axis & 1)
            add_reading(part, AXES[axis], "m", seen.at[axis], NULL);
}

const PartType marker_sensor = {"marker", "at axes frame", build, NULL, draw_sensor_at_point};
