// The standalone observer against the library's: the same estimates, and snapshots that open each other.
// With ON_CORTEX_M7=-O2, or another level, it runs on that processor under QEMU, and prints what it takes there.
#include "support/command.h"
#include "support/examples.h"
#include "support/snapshots.h"

#include <sheave/alarms.h>

#include <stdio.h>
#include <stdlib.h>

#define STRICT "-std=c11 -Wall -Wextra -Wpedantic -Werror"
#define ARM_CC                                                                                                         \
    "arm-none-eabi-gcc -mcpu=cortex-m7 -mfpu=fpv5-d16 -mfloat-abi=hard $ON_CORTEX_M7 -ffp-contract=fast "              \
    "-fno-math-errno"
#define MATHEMATICS                                                                                                    \
    "a?(sin|cos|tan)h?|sincos|atan2|sqrt|cbrt|exp(m1|2)?|log(1p|2|10)?|pow|hypot|erfc?|fabs|fm(in|ax|od|a)|floor|"     \
    "ceil|l*round|l*rint|trunc|copysign|ldexp|frexp|[lt]gamma"

enum {
    ROWS = 120,
    MOST_COLUMNS = 200
};

// The first two are those that the processor runs. The others bring in the features that those leave out.
static const struct Case {
    const char *model, *settings[8];
} CASES[] = {
    {"datasets/axle/model.yaml", {NULL}},
    {"datasets/crowfoot/model.yaml", {NULL}},
    {"datasets/crowfoot/model.yaml",
     {"filter={method: sqrt, history: 3, gate: 0.9999, adapt: true, robust: true}", "solver.formulation=penalty",
      "tolerances={drag: {of: elements.water.linear, sd: 2}}",
      "alarms={heavy: {of: line1.tension, above: 70, latch: true}, low: {of: point.z, below: -3.52, within: 0.2}}"}},
    {"datasets/four-bar/model.yaml", {"filter.method=ukf", "solver.formulation=ukp"}},
};

static bool on_processor(void) {
    return getenv("ON_CORTEX_M7") != NULL;
}

static void build_for_processor(void) {
    succeed(ARM_CC " " STRICT " -c rig.c && " ARM_CC " -I. datasets/../tests/standalone/*.c rig.o -lm "
                   "--specs=rdimon.specs -Wl,--section-start=.vectors=0 -o replay");
    Outcome flash = succeed(ARM_CC " -nostartfiles -Wl,-e,rig_create rig.o -lm -o alone && arm-none-eabi-size alone | "
                                   "awk 'NR == 2 {printf \"flash %%d B, static RAM %%d B\", $1 + $2, $2 + $3}'");
    Outcome memory = succeed("awk '/RIG_MEMORY_SIZE/ {printf $3}' rig.h");
    printf("%s, the observer's RAM %s B; ", flash.out, memory.out);
}

// Unoptimised, which is quick and drops the least.
static void build_for_host(void) {
    succeed("cc " STRICT " -Dalways_inline= -fno-stack-protector -c rig.c && cc -I. "
            "datasets/../tests/standalone/replay.c rig.o -lm -o replay");
    Outcome needed = shell(
        "nm -u rig.o | awk '{print $2}' | grep -vxE 'mem(cpy|move|set|cmp)|_GLOBAL_OFFSET_TABLE_|" MATHEMATICS "'");
    ck_assert_msg(!*needed.out, "the runtime may use only mathematics and mem*(), but calls %s", needed.out);
    ck_assert_str_eq(shell("nm -g --defined-only rig.o | grep -v ' T rig_'").out, "");
}

static void build(const struct Case *chosen) {
    const char *settings = "";
    for (const char *const *setting = chosen->settings; *setting; setting++)
        settings = text_of("%s --set '%s'", settings, *setting);
    succeed("sheave compile %s %s --standalone -o rig.c", chosen->model, settings);
    if (on_processor()) {
        printf("%s %s: ", chosen->model, getenv("ON_CORTEX_M7"));
        build_for_processor();
    } else {
        build_for_host();
    }
}

static void write_rows(const Example *example, int first, int end) {
    const sheave_model *model = example->rig->model;
    int inputs = sheave_model_count(model, SHEAVE_INPUTS);
    FILE *file = fopen("rows.bin", "wb");
    ck_assert_ptr_nonnull(file);
    for (int row = first; row < end; row++) {
        Row read = recording_row(&example->log, row);
        fwrite(&read.time, sizeof read.time, 1, file);
        for (int i = 0; i < inputs + sheave_model_count(model, SHEAVE_SENSORS); i++) {
            sheave_sensor_info info = {.size = sizeof info};
            sheave_model_sensor(model, i - inputs, &info, NULL);
            const Cell *cell = &read.cells[i];
            fwrite(&(double){!cell->present ? NAN
                             : info.counts  ? (double)cell->count
                                            : cell->value},
                   sizeof(double), 1, file);
        }
    }
    ck_assert_int_eq(fclose(file), 0);
}

static void assert_same_result(Rig *rig, const double *result) {
    double values[MOST_COLUMNS], sds[MOST_COLUMNS];
    int columns = sheave_model_count(rig->model, SHEAVE_COLUMNS);
    ck_assert_int_eq(sheave_observer_read(rig->observer, values, sds, NULL), SHEAVE_OK);
    for (int i = 0; i < columns; i++) {
        assert_near(result[i], values[i], 1e-9 * (1 + fabs(values[i])) + 1e-5 * sds[i]);
        assert_near(pow(result[columns + i], 2), sds[i] * sds[i], 1e-12 + 1e-5 * sds[i] * sds[i]);
    }
    for (int i = 0; i < sheave_model_count(rig->model, SHEAVE_ALARMS); i++) {
        sheave_alarm alarm = {.size = sizeof alarm};
        sheave_observer_alarm(rig->observer, i, &alarm, NULL);
        assert_near(result[2 * columns + i], alarm.state, 0);
    }
}

// Both observers take the same rows. Gives what the standalone one printed.
static const char *assert_agreement(Example *example, int first, int end) {
    write_rows(example, first, end);
    Outcome outcome = succeed(
        "%s", !on_processor() ? "./replay"
                              : "timeout 100 qemu-system-arm -M mps2-an500 -display none -monitor none -serial none "
                                "-semihosting -icount shift=0 -kernel replay");
    const sheave_model *model = example->rig->model;
    size_t width =
        2 * (size_t)sheave_model_count(model, SHEAVE_COLUMNS) + (size_t)sheave_model_count(model, SHEAVE_ALARMS);
    ck_assert_uint_le(width, MOST_COLUMNS);
    FILE *results = fopen("results.bin", "rb");
    ck_assert_ptr_nonnull(results);
    for (int row = first; row < end; row++) {
        double result[MOST_COLUMNS];
        ck_assert_uint_eq(fread(result, sizeof *result, width, results), width);
        example_step(example, example->rig, row);
        assert_same_result(example->rig, result);
    }
    fclose(results);
    return outcome.out;
}

static void move_snapshot(Snapshot snapshot, const char *path, bool writing) {
    FILE *file = fopen(path, writing ? "wb" : "rb");
    ck_assert_ptr_nonnull(file);
    size_t moved =
        writing ? fwrite(snapshot.bytes, 1, snapshot.size, file) : fread(snapshot.bytes, 1, snapshot.size, file);
    ck_assert(fclose(file) == 0 && moved == snapshot.size);
}

// The library goes on from the standalone observer's snapshot, and that in turn from the library's.
START_TEST(the_standalone_observer_is_the_librarys) {
    Example *example = example_open(CASES[_i].model, CASES[_i].settings);
    build(&CASES[_i]);
    printf("%s", assert_agreement(example, 0, ROWS));
    fflush(stdout);
    Snapshot snapshot = snapshot_of(example->rig);
    move_snapshot(snapshot, "start.snapshot", true);
    move_snapshot(snapshot, "end.snapshot", false);
    sheave_observer_reset(example->rig->observer);
    ck_assert_int_eq(snapshot_restore(example->rig, snapshot), SHEAVE_OK);
    assert_agreement(example, ROWS, ROWS + 20);
}

START_TEST(a_users_text_stays_text) {
    put_file("odd\"?\?).yaml", "sheave: 1\nextends: " AXLE "\ntables: {bend: [[x, y], [0, 0], [1, 2], [2, 3]]}\n"
                               "outputs: {größe: {value: bend.y(chassis.x), unit: '*/ \\\" %%s'}}\n"
                               "alarms: {far: {of: chassis.x, above: 1, message: \"\\\"}; */\\n#error \\\\\"}}\n");
    succeed("sheave compile odd*.yaml --standalone -o my-rig.c && sheave compile " AXLE " --standalone -o observer.c");
    put_file("main.c",
             "#include \"my-rig.h\"\n#include \"observer.h\"\n"
             "int main() { return MY_RIG_COLUMN_GRC3B6C39FE + MY_RIG_ALARM_FAR + OBSERVER_SENSOR_ENC_LEFT; }\n");
    succeed("cc " STRICT " -fsyntax-only my-rig.c observer.c main.c && c++ -fsyntax-only -x c++ main.c");
}

START_TEST(what_it_cannot_hold_is_named) {
    Outcome outcome = shell("sheave compile " AXLE " --standalone --set outputs.chassis_x=1 -o rig.c");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "chassis.x and chassis_x would both be RIG_COLUMN_CHASSIS_X");
    ck_assert(!file_exists("rig.c") && !file_exists("rig.h"));
    outcome = succeed("sheave compile " AXLE " --standalone --set 'log.columns.tau_left={scale: 2}' -o rig.c");
    assert_contains(outcome.err, "log.columns.tau_left.scale is left out");
    assert_contains(shell("sheave compile " AXLE " --standalone --symbol 'a;b'").err, "cannot begin the names in C");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, the_standalone_observer_is_the_librarys, 0, on_processor() ? 2 : COUNT(CASES));
    if (on_processor())
        return;
    tcase_add_test(tests, a_users_text_stays_text);
    tcase_add_test(tests, what_it_cannot_hold_is_named);
}
