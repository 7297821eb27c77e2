// Parts declare what their quantities mean, whatever they are called.
#include "model/model.h"
#include "support/rig.h"

// The names are chosen to mislead.
static const char MODEL[] = "parameters: {offset: {value: 2, sd: 0.1}}\n"
                            "bodies:\n"
                            "  taut: {joint: point, mass: offset, start: {position: [0, 0, -1]}}\n"
                            "  arm: {joint: hinge, inertia: 1, unknown: {white: 0.1, walk: 0.2}}\n"
                            "elements:\n"
                            "  drum: {type: winch, radius: 0.1, length: 1, inertia: 1}\n"
                            "  angle: {type: line, from: [0, 0, 0], to: taut, length: drum.length}\n"
                            "sensors:\n"
                            "  tension: {type: gaussian, of: arm.angle, sd: 0.01, offset: {sd: 0.1}}\n"
                            "outputs: {mode: angle.taut, height: taut.z}\n";

static const struct {
    sheave_list list;
    const char *name, *part, *kind;
} ENTRIES[] = {
    {SHEAVE_QUANTITIES, "taut.x", "taut", "position"},          {SHEAVE_QUANTITIES, "taut.az", "taut", "acceleration"},
    {SHEAVE_QUANTITIES, "angle.taut", "angle", "taut"},         {SHEAVE_QUANTITIES, "angle.fz", "angle", "force"},
    {SHEAVE_QUANTITIES, "tension.value", "tension", "reading"}, {SHEAVE_QUANTITIES, "mode", "mode", "other"},
    {SHEAVE_COLUMNS, "height", "height", "position"},           {SHEAVE_COLUMNS, "angle.tension", "angle", "tension"},
    {SHEAVE_COLUMNS, "offset.value", "offset", "parameter"},    {SHEAVE_STATES, "arm.angle", "arm", "angle"},
    {SHEAVE_STATES, "drum.angle", "drum", "rotation"},          {SHEAVE_STATES, "drum.rate", "drum", "velocity"},
    {SHEAVE_STATES, "arm.unknown", "arm", "unknown_force"},     {SHEAVE_STATES, "tension.offset", "tension", "offset"},
    {SHEAVE_STATES, "offset.value", "offset", "parameter"},     {SHEAVE_SENSORS, "tension", "tension", "angle"},
};

static int index_of(const sheave_model *model, sheave_list list, const char *name) {
    int index;
    ck_assert_int_eq(sheave_model_find(model, list, name, &index, NULL), SHEAVE_OK);
    return index;
}

START_TEST(an_entry_has_its_part_and_kind) {
    const sheave_model *model = rig_model(MODEL, NULL);
    for (int i = 0; i < COUNT(ENTRIES); i++) {
        int index = index_of(model, ENTRIES[i].list, ENTRIES[i].name);
        ck_assert_str_eq(sheave_model_part(model, ENTRIES[i].list, index), ENTRIES[i].part);
        ck_assert_str_eq(sheave_kind_text(sheave_model_kind(model, ENTRIES[i].list, index)), ENTRIES[i].kind);
    }
    ck_assert_int_eq(sheave_model_kind(model, SHEAVE_STATES, -1), SHEAVE_KIND_OTHER);
    ck_assert_ptr_null(sheave_model_part(NULL, SHEAVE_STATES, 0));
    ck_assert_str_eq(sheave_kind_text(SHEAVE_KIND_READING_NOISE), "reading_noise");
    ck_assert_str_eq(sheave_kind_text((sheave_kind)1000), "other");
}

START_TEST(a_rate_knows_its_integral) {
    static const char *const PAIRS[][2] = {
        {"taut.vy", "taut.y"}, {"arm.rate", "arm.angle"}, {"drum.rate", "drum.angle"}};
    const sheave_model *model = rig_model(MODEL, NULL);
    for (int i = 0; i < COUNT(PAIRS); i++)
        ck_assert_int_eq(model_integral(model, SHEAVE_QUANTITIES, index_of(model, SHEAVE_QUANTITIES, PAIRS[i][0])),
                         index_of(model, SHEAVE_QUANTITIES, PAIRS[i][1]));
    ck_assert_int_eq(model_integral(model, SHEAVE_QUANTITIES, index_of(model, SHEAVE_QUANTITIES, "taut.speed")), -1);
}

START_TEST(a_noise_level_has_its_kind) {
    int count;
    const NoiseLevel *levels = model_noise_levels(rig_model(MODEL, NULL), &count);
    ck_assert_int_eq(count, 3);
    for (int i = 0; i < count; i++)
        ck_assert_int_eq(levels[i].kind, levels[i].value == 0.1   ? SHEAVE_KIND_WHITE_NOISE
                                         : levels[i].value == 0.2 ? SHEAVE_KIND_WALK_NOISE
                                                                  : SHEAVE_KIND_READING_NOISE);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_entry_has_its_part_and_kind);
    tcase_add_test(tests, a_rate_knows_its_integral);
    tcase_add_test(tests, a_noise_level_has_its_kind);
}
