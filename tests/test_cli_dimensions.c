// `sheave check` names one wrong number of a model. The logs are closed forms with seeded noise.
#include "core/random.h"
#include "support/command.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A block on a spring, after a step in the force: x = F / k (1 - cos wt), with w = sqrt(k / m) = 5 rad/s.
static void put_rig(void) {
    put_file("rig.yaml", "sheave: 1\n"
                         "parameters: {k: 50}\n"
                         "bodies: {block: {joint: slide, mass: 2, force: 10, unknown: {white: 0.002}}}\n"
                         "elements: {coil: {type: spring, of: block.position, stiffness: k}}\n"
                         "sensors:\n"
                         "  ruler: {type: gaussian, of: block.position, sd: 1 mm}\n"
                         "  cord: {type: range, from: [0, 30 cm, 0], to: block, sd: 1 mm}\n");
    Random random = {1};
    FILE *log = fopen("log.csv", "w");
    fputs("t,ruler,cord\n", log);
    for (int row = 0; row < 300; row++) {
        double t = 0.02 * row, x = 0.2 * (1 - cos(5 * t)), noise = 1e-3 * random_normal(&random);
        fprintf(log, "%g,%.6f,%.6f\n", t, x + noise, hypot(x, 0.3) + 1e-3 * random_normal(&random));
    }
    fclose(log);
}

static const char *check(const char *setting) {
    put_rig();
    return succeed("sheave check rig.yaml log.csv --set %s > out.txt && tr '\\n' ' ' < out.txt", setting).out;
}

static const struct {
    const char *mistake, *mend;
    double truth, tolerance;
} MISTAKES[] = {
    {"bodies.block.mass=2.6", "--set bodies.block.mass=", 2, 0.01},
    {"bodies.block.mass=2000", "--set bodies.block.mass=", 2, 0.01},
    {"k=42", "--set parameters.k.value=", 50, 0.3},
    {"sensors.cord.from.1=0.33", "--set sensors.cord.from.1=", 0.3, 0.001},
    {"sensors.cord.offset=0.02", "--set sensors.cord.offset=", 0, 0.001},
    {"sensors.cord.from.1=3", "--set sensors.cord.from.1=", 0.3, 0.001},
    {"bodies.block.force=0", "--set bodies.block.force=", 10, 0.05},
    {"sensors.cord.from.1=0.304 --set filter.adapt=true", "--set sensors.cord.from.1=", 0.3, 0.001},
    {"log.columns.ruler.scale=9.81", "--set log.columns.ruler.scale=", 1, 0.005},
};

START_TEST(a_wrong_number_is_named_with_its_true_value) {
    const char *text = check(MISTAKES[_i].mistake), *mend = strstr(text, MISTAKES[_i].mend);
    ck_assert_msg(mend && mend == strstr(text, "--set"), "%s", text);
    ck_assert_double_eq_tol(strtod(mend + strlen(MISTAKES[_i].mend), NULL), MISTAKES[_i].truth, MISTAKES[_i].tolerance);
}

static const struct {
    const char *mistake, *told;
} UNDERSTATED[] = {
    {"'sensors.*.sd=0.0003'", "sensors.*.sd is too low"},
    {"sensors.cord.sd=0.0003", "sensors.cord.sd is too low"},
    {"sensors.ruler.sd=0.00005", "sensors.ruler.sd is too low"},
};

START_TEST(understated_noise_is_not_blamed_on_a_number_or_a_fault) {
    const char *text = check(UNDERSTATED[_i].mistake);
    ck_assert_msg(strstr(text, UNDERSTATED[_i].told) && !strstr(text, "Allowing for this"), "%s", text);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, a_wrong_number_is_named_with_its_true_value, 0, sizeof MISTAKES / sizeof *MISTAKES);
    tcase_add_loop_test(tests, understated_noise_is_not_blamed_on_a_number_or_a_fault, 0,
                        sizeof UNDERSTATED / sizeof *UNDERSTATED);
}
