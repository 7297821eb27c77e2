// Reads a force: the tension of a line, rod or spring given by its name, or any expression.
#include "model/parts/builder.h"
#include "model/sensors/sensor.h"

static void build(Part *part) {
    Node of = *required(part, "of");
    const Part *element = find_part(part->builder, node_text(part->arena, &of));
    if (element && element->section == SECTION_ELEMENTS)
        of.text = full_name(element, "tension");
    add_reading(part, "", "N", read_value(part, &of, LEVEL_ANY, 0), NULL);
}

const PartType load_cell_sensor = {"load_cell", "of", build, NULL, draw_sensor_beside};
