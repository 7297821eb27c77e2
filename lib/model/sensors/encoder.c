// Reads any expression in whole steps: as counts, or as values that are multiples of the step.
#include "model/sensors/sensor.h"

static double read_step(Part *part) {
    const Node *per_turn = optional(part, "counts_per_turn"), *step = optional(part, "step");
    if (!per_turn == !step)
        refuse(part, step, "%s needs the size of a count; give either 'counts_per_turn' or 'step'", part->name);
    double size = step ? read_positive(part, step, 0) : 2 * M_PI / read_positive(part, per_turn, 0);
    size /= read_positive(part, optional(part, "ratio"), 1);
    if (!isnormal(size * size))
        refuse(part, step ? step : per_turn, "one count of %s is out of range; check its size", part->name);
    return node_flag(part->arena, optional(part, "reversed"), false) ? -size : size;
}

// A counter of 64 bits wraps just as the integers do, and so needs no modulus.
static int64_t read_modulus(Part *part) {
    const Node *node = optional(part, "modulus");
    double modulus = read_number(part, node, 0);
    if (modulus == 0 || modulus == 0x1p64)
        return 0;
    if (modulus != floor(modulus) || modulus < 3 || modulus > 0x1p62)
        refuse(part, node, "%s is the count at which the counter wraps; give a whole number such as 65536 or 2^32",
               node->path);
    return (int64_t)modulus;
}

static void declare_remedies(Part *part, const Sensor *sensor) {
    const char *key = optional(part, "step") ? "step" : "counts_per_turn";
    Remedies *remedies = &part->remedies;
    remedies->misfit = "check the size of its count, and whether it needs 'reversed: true'";
    remedies->reverse =
        arena_print(part->arena, "sensors.%s.reversed=%s", part->name, sensor->step < 0 ? "false" : "true");
    remedies->count_key = arena_print(part->arena, "sensors.%s.%s", part->name, key);
    remedies->count_value = read_positive(part, optional(part, key), 0);
    remedies->count_power = optional(part, "step") ? 1 : -1;
}

static void build(Part *part) {
    static const char *const OF_COUNTS[] = {"modulus", "signed", "increments", "ratio", "reversed"};
    Sensor sensor = {.counts = node_choice(part->arena, optional(part, "reads"), "counts values") == 0};
    for (size_t i = 0; i < sizeof OF_COUNTS / sizeof *OF_COUNTS; i++)
        if (!sensor.counts && optional(part, OF_COUNTS[i]))
            refuse(part, optional(part, OF_COUNTS[i]), "'%s' is for counts, but %s reads values; use 'period' or 'of'",
                   OF_COUNTS[i], part->name);
    sensor.step = read_step(part);
    const Node *rounding = optional(part, "rounding");
    bool floors = rounding ? node_choice(part->arena, rounding, "floor nearest") == 0 : sensor.counts;
    sensor.bias = floors ? 0.5 : 0;
    sensor.modulus = read_modulus(part);
    sensor.is_signed = node_flag(part->arena, optional(part, "signed"), false);
    sensor.increments = node_flag(part->arena, optional(part, "increments"), false);
    sensor.unknown_zero = node_choice(part->arena, optional(part, "zero"), "known unknown") == 1;
    if (sensor.counts)
        declare_remedies(part, &sensor);
    add_reading(part, "", NULL, read_value(part, required(part, "of"), LEVEL_ANY, 0), &sensor);
}

const PartType encoder_sensor = {"encoder",
                                 "of counts_per_turn step ratio reversed reads rounding modulus signed increments zero",
                                 build, NULL, draw_sensor_beside};
