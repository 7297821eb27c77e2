// Reads the distance between two points.
#include "model/elements/span.h"
#include "model/sensors/sensor.h"

static void build(Part *part) {
    add_reading(part, "", "m", read_span(part).distance, NULL);
}

static void draw(Part *part) {
    draw_span(part, GLYPH_RANGE);
}

const PartType range_sensor = {"range", "from to", build, NULL, draw};
