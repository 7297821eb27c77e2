// Each fault is put into a simulated log whose clean run is sound, and must give its own finding.
#include "support/cart.h"
#include "support/command.h"

#include <jansson.h>
#include <stdio.h>

static json_t *summary;

// Runs a command, and gives its verdict.
static const char *verdict_of(const char *command) {
    Outcome outcome = shell("sheave %s --summary summary.json", command);
    ck_assert_msg(outcome.status == 0 || outcome.status == 3, "%s", outcome.err);
    json_decref(summary);
    summary = json_load_file("summary.json", 0, NULL);
    return json_string_value(json_object_get(summary, "verdict"));
}

static const char *text_of(const json_t *finding, const char *key) {
    const json_t *member = json_object_get(finding, key);
    const char *text = json_string_value(json_is_array(member) ? json_array_get(member, 0) : member);
    return text ? text : "";
}

static const json_t *finding_of(const char *kind) {
    const json_t *findings = json_object_get(summary, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (!kind || strcmp(text_of(json_array_get(findings, i), "kind"), kind) == 0)
            return json_array_get(findings, i);
    return NULL;
}

static void assert_finding(const char *kind, const char *subject) {
    ck_assert_msg(finding_of(kind), "no %s in %.1500s", kind, file_text("summary.json"));
    ck_assert_str_eq(text_of(finding_of(kind), "subjects"), subject);
}

// A pushed cart with an encoder and a ruler. Columns: t, push, enc, ruler.
static void put_rail(int seconds) {
    put_file("rail.yaml",
             "sheave: 1\n"
             "bodies:\n"
             "  cart: {joint: slide, mass: 2, friction: 1, force: log.push, unknown: {white: 0.01, walk: 0.05},\n"
             "         start: {position: 0, rate: 0, sd: 1e-3}}\n"
             "sensors:\n"
             "  enc: {type: encoder, of: cart.position, step: 0.2 mm}\n"
             "  ruler: {type: gaussian, of: cart.position, sd: 5 mm}\n"
             "simulate: {inputs: {push: 2 * sin(1.3 * t) + sin(0.4 * t)}, disturbances: true}\n");
    succeed("sheave simulate rail.yaml --duration %d --step 20ms -o truth.csv", seconds);
    succeed("cut -d, -f1-4 truth.csv > clean.csv");
}

// The action of awk is applied to each row of the clean log.
static void spoil(const char *action) {
    succeed("awk -F, -v OFS=, -v CONVFMT=%%.10g 'NR > 1 { %s } 1' clean.csv > log.csv", action);
}

START_TEST(a_clean_run_is_sound_and_says_what_it_cannot_know) {
    put_rail(30);
    ck_assert_str_eq(verdict_of("run rail.yaml clean.csv"), "sound");
    assert_contains(text_of(finding_of("agreement"), "text"), "Without a truth");
    ck_assert_str_eq(verdict_of("run rail.yaml clean.csv --truth truth.csv"), "sound");
    assert_finding("truth_agrees", "");
    ck_assert_ptr_null(strstr(text_of(finding_of("agreement"), "text"), "Without a truth"));
    ck_assert_str_eq(verdict_of("check rail.yaml clean.csv"), "sound");
}

static const struct {
    const char *action, *flags, *kind, *subject;
} FAULTS[] = {
    {"$4 += 0.004", "", "biased", "ruler"},
    {"$4 += 0.005 * sin($1 * 2)", "", "correlated", "ruler"},
    {"", "--set sensors.ruler.sd=1.5mm", "noisy", "ruler"},
    {"$4 *= 1000", "", "disagreement", "ruler"},
    {"if ($1 > 10 && $1 < 10.2) $4 += 0.05", "", "brief_disagreement", "ruler"},
    {"if (NR == 700) $4 += 1", "", "outliers", "ruler"},
    {"if (NR % 20 == 0) $4 += 1", "--set sensors.ruler.gate=0.9999", "rejections", "ruler"},
    {"if (NR % 3 == 0) $4 += 1", "--set filter.robust=true", "discounted", "ruler"},
    {"$2 += 5", "", "large_unknown", "cart"},
    {"$2 *= 0.8", "", "force_follows_input", "cart"},
    {"if ($1 < 29) kept = $4; else $4 = kept", "", "frozen_sensor", "ruler"},
    {"if ($1 < 13) kept = $3; else $3 = kept", "", "frozen_sensor", "enc"},
    {"if (NR % 2) kept = $4; else if (NR > 2) $4 = kept", "", "stale_readings", "ruler"},
    {"$1 = int((NR - 2) / 4) * 0.08 + (NR - 2) % 4 * 1e-4", "", "bursts", "enc"},
    {"if ($1 > 20) $4 = \"\"", "", "silent", "ruler"},
    {"$2 = \"\"", "", "no_readings", "push"},
    {"if ($1 > 10 && $1 < 13) next", "--set filter.max_gap=1", "restart_after_gap", ""},
    {"", "--set 'parameters.m={value: 3, sd: 0.1}' --set bodies.cart.mass=m", "parameter_far", "m"},
    {"", "--set 'bodies.free={joint: slide, mass: 1, unknown: {white: 100}, start: {position: 0}}'", "unbounded_sd",
     "free"},
    {"", "--set 'bodies.other={joint: slide, mass: 1, start: {position: 0}}' --set sensors.ruler.of=other.position",
     "no_process_noise", "other"},
};

START_TEST(a_fault_gives_its_finding) {
    char command[300];
    put_rail(30);
    spoil(FAULTS[_i].action);
    snprintf(command, sizeof command, "run rail.yaml log.csv %s", FAULTS[_i].flags);
    ck_assert_str_ne(verdict_of(command), "sound");
    assert_finding(FAULTS[_i].kind, FAULTS[_i].subject);
    ck_assert_str_ne(text_of(finding_of(FAULTS[_i].kind), "grade"), "note");
    ck_assert_ptr_null(finding_of("agreement"));
}

// The cart swings by 0.55 m at 1.3 rad/s, so the series of a delay d errs by 0.55 (1.3 d)^3 / 6 at its peaks: by 0.3 of
// the ruler's sd at 0.2 s, and by 9 at 0.6 s.
START_TEST(a_delay_that_is_too_long_for_its_series_is_told) {
    put_rail(60);
    spoil("kept[NR] = $4; $4 = NR > 11 ? kept[NR - 10] : \"\"");
    ck_assert_str_eq(verdict_of("run rail.yaml log.csv --set sensors.ruler.delay=0.2"), "sound");
    spoil("kept[NR] = $4; $4 = NR > 31 ? kept[NR - 30] : \"\"");
    ck_assert_str_ne(verdict_of("run rail.yaml log.csv --set sensors.ruler.delay=0.6"), "sound");
    assert_finding("long_delay", "ruler");
    ck_assert_str_eq(verdict_of("run rail.yaml log.csv --set log.columns.ruler.delay=0.6"), "sound");
}

// The cart is at full speed within three rows, which an adapting filter remembers for long. A delay would drop those.
START_TEST(a_jolt_at_the_start_is_no_delay) {
    put_file("cart.yaml", "sheave: 1\n"
                          "bodies: {cart: {joint: slide}}\n"
                          "sensors:\n"
                          "  enc: {type: encoder, of: cart.position, step: 4 mm, zero: unknown}\n"
                          "  tag: {type: gaussian, of: cart.position, sd: 10 mm}\n"
                          "filter: {adapt: true}\n");
    succeed("awk 'BEGIN { print \"t,enc,tag\"; for (i = 0; i < 600; i++) { t = i / 20; "
            "x = 0.5 * t - 0.05 * (1 - exp(-10 * t)); print t \",\" int(x / 0.004) \",\" (i %% 20 ? \"\" : x) } }' "
            "> log.csv");
    ck_assert_str_eq(verdict_of("check cart.yaml log.csv"), "sound");
}

START_TEST(a_sensor_without_noise_may_stand_still) {
    put_file("drum.yaml",
             "sheave: 1\nsignals: {paid: {unit: m}}\nsensors: {payout: {type: gaussian, of: paid, sd: 1 mm}}\n");
    succeed("awk 'BEGIN { print \"t,payout\"; for (i = 0; i < 900; i++) print i / 100 \",\" (i < 314 ? 1 - cos(i / "
            "100) : 2) }' > log.csv");
    ck_assert_str_eq(verdict_of("run drum.yaml log.csv"), "sound");
}

START_TEST(increments_that_a_gap_may_have_swallowed_are_told) {
    put_rail(30);
    spoil("step = $3 - last; last = $3; $3 = step; if ($1 > 10 && $1 < 12) next");
    ck_assert_str_eq(verdict_of("run rail.yaml log.csv --set sensors.enc.increments=true --set sensors.ruler=off"),
                     "care");
    assert_finding("lost_counts", "enc");
}

// Only the product of the scale and the speed shows. The filter still learns a scale, from its noise level.
START_TEST(a_parameter_that_nothing_shows_is_doubted_when_it_moves) {
    put_file("scale.yaml", "sheave: 1\n"
                           "parameters: {k: {value: 1, sd: 0.5}}\n"
                           "bodies: {cart: {joint: slide}}\n"
                           "sensors: {v: {type: gaussian, of: k * cart.rate, sd: 0.01}}\n"
                           "unknown: {white: 0.16}\n"
                           "simulate: {set: {elements: {m: {type: constraint, velocity: cart.rate - sin(t)}}}}\n");
    succeed("sheave simulate scale.yaml --duration 100 --step 50ms --log-only -o log.csv");
    ck_assert_str_ne(verdict_of("run scale.yaml log.csv"), "sound");
    assert_finding(finding_of("parameter_far") ? "parameter_far" : "parameter_drifts", "k");
}

START_TEST(a_swing_is_doubted_until_a_sensor_of_its_place_is_added) {
    put_file("hook.yaml",
             "sheave: 1\n"
             "bodies: {load: {joint: point, mass: 10, start: {position: [0.3, 0, -1.977], sd: 0.01}}}\n"
             "elements:\n"
             "  wire: {type: rod, from: [0, 0, 0], to: load, length: 2}\n"
             "  wind: {type: force, at: load, unknown: {white: 0.5}}\n"
             "sensors: {cell: {type: load_cell, of: wire, sd: 0.05}, camera: {type: marker, at: load, sd: 2 mm}}\n"
             "simulate: {disturbances: true}\n");
    succeed("sheave simulate hook.yaml --duration 20 --log-only -o log.csv");
    verdict_of("run hook.yaml log.csv --set sensors.camera=off");
    assert_finding("seen_by_force_alone", "load");
    verdict_of("run hook.yaml log.csv");
    ck_assert_ptr_null(finding_of("seen_by_force_alone"));
}

START_TEST(lengths_that_cannot_all_hold_are_told) {
    put_file("tug.yaml",
             "sheave: 1\n"
             "signals: {a: {unit: m}, b: {unit: m}}\n"
             "bodies: {knot: {joint: slide}}\n"
             "elements:\n"
             "  east: {type: rod, from: [1, 0, 0], to: knot, length: a}\n"
             "  west: {type: rod, from: [-1, 0, 0], to: knot, length: b}\n"
             "sensors: {ea: {type: gaussian, of: a, sd: 0.1 mm}, eb: {type: gaussian, of: b, sd: 0.1 mm}}\n");
    succeed("awk 'BEGIN { print \"t,ea,eb\"; for (i = 0; i < 300; i++) print i / 100 \",1,\" 1 - i * i * 1e-6 }' > "
            "log.csv");
    ck_assert_str_eq(verdict_of("run tug.yaml log.csv"), "unreliable");
}

// The line is slack by the estimate, so its tension has an sd of 0.
START_TEST(a_miss_at_an_sd_of_zero_counts) {
    put_file("model.yaml", "sheave: 1\n"
                           "bodies: {cart: {joint: slide, mass: 1, start: {position: 1}}}\n"
                           "elements: {rope: {type: line, from: [0, 0, 0], to: cart, length: 5, start: slack}}\n"
                           "sensors: {ruler: {type: gaussian, of: cart.position, sd: 0.01}}\n");
    succeed("sheave simulate model.yaml --duration 1 --log-only -o log.csv");
    put_file("truth.csv", "t,rope.tension\n");
    succeed("seq 0 0.01 1 | sed 's/$/,0/' >> truth.csv && sed 's/,0$/,50/' truth.csv > loaded.csv");
    ck_assert_str_eq(verdict_of("run model.yaml log.csv --truth truth.csv"), "sound");
    ck_assert_str_eq(verdict_of("run model.yaml log.csv --truth loaded.csv"), "unreliable");
    assert_finding("truth_disagrees", "rope");
}

START_TEST(a_finding_comes_once_as_an_event_soon_after_its_cause) {
    put_rail(30);
    spoil("if ($1 < 20) kept = $4; else $4 = kept");
    const char *events =
        succeed("sheave run rail.yaml log.csv -o out.jsonl && grep frozen_sensor out.jsonl | grep care").out;
    json_t *event = json_loads(events, 0, NULL); // fails if there are two
    ck_assert_msg(event, "%s", events);
    ck_assert_str_eq(text_of(event, "event"), "finding");
    ck_assert_str_eq(text_of(event, "name"), "ruler");
    ck_assert_double_eq_tol(json_number_value(json_object_get(event, "t")), 20.5, 0.5);
    json_decref(event);
    ck_assert_int_eq(shell("sheave run rail.yaml clean.csv -o out.jsonl && grep -q finding out.jsonl").status, 1);
}

// ---- Culprits ----

// The cart's columns are t, x, y, enc_left, enc_right.
static const struct {
    const char *action, *flags, *kind, *subject;
    bool mendable;
} MISTAKES[] = {
    {"", "--set sensors.enc_right.reversed=true", "reversed", "enc_right", true},
    {"", "--set sensors.enc_left.counts_per_turn=250", "wrong_factor", "enc_left", true},
    {"", "--set 'sensors.enc_*.counts_per_turn=4000'", "wrong_factor", "enc_left", true},
    {"$3 = -$3", "", "reversed", "y", true},
    {"$2 *= 1000; $3 *= 1000", "", "wrong_factor", "x", true},
    {"$2 *= 100", "--set 'log.columns.x={scale: 0.02}'", "wrong_factor", "x", true},
    {"kept = $4; $4 = $5; $5 = kept", "", "swapped", "enc_left", true},
    {"", "--set 'log.columns={enc_left: enc_right, enc_right: enc_left}'", "swapped", "enc_left", true},
    {"past[NR] = $2; $2 = past[NR - 6]", "", "delayed", "x", true},
    {"$3 *= 1000", "--set sensors.enc_left.counts_per_turn=500", NULL, NULL, true},
    {"if ($1 < 8) kept = $5; else $5 = kept", "", "frozen_sensor", "enc_right", false},
};

START_TEST(check_names_the_culprit_and_its_settings_mend_it) {
    char command[600];
    put_cart();
    succeed("sed -i 's/angle: 0,/angle: 0.5,/' cart.yaml");
    drive_cart("- | cut -d, -f1-5 > clean.csv", "");
    spoil(MISTAKES[_i].action);
    snprintf(command, sizeof command, "check cart.yaml log.csv %s", MISTAKES[_i].flags);
    ck_assert_str_ne(verdict_of(command), "sound");
    if (MISTAKES[_i].kind) {
        ck_assert_msg(finding_of(NULL) == finding_of(MISTAKES[_i].kind), "%s", text_of(finding_of(NULL), "text"));
        assert_finding(MISTAKES[_i].kind, MISTAKES[_i].subject);
    }
    int length = snprintf(command, sizeof command, "run cart.yaml log.csv %s", MISTAKES[_i].flags);
    const json_t *findings = json_object_get(summary, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *flags = strstr(text_of(finding, "text"), " --set ");
        if (flags && strcmp(text_of(finding, "grade"), "note") != 0)
            length += snprintf(command + length, sizeof command - (size_t)length, "%s", flags);
    }
    if (MISTAKES[_i].mendable)
        ck_assert_msg(strcmp(verdict_of(command), "sound") == 0, "%s: %s", command, text_of(finding_of(NULL), "text"));
}

// A cart that sets off along x makes the mirror image of its path if its wheels are swapped.
START_TEST(a_mistake_that_the_log_cannot_tell_from_the_culprit_is_noted) {
    put_cart();
    drive_cart("- | cut -d, -f1-5 > clean.csv", "");
    spoil("$3 = -$3");
    verdict_of("check cart.yaml log.csv");
    assert_finding("reversed", "y");
    assert_finding("swapped", "enc_left");
    ck_assert_str_eq(text_of(finding_of("swapped"), "grade"), "note");
}

// On a lone encoder a wrong factor and a wrong noise level are one and the same.
START_TEST(a_wrong_noise_level_is_not_taken_for_a_mistake) {
    put_file("drum.yaml", "sheave: 1\n"
                          "bodies: {drum: {joint: hinge}}\n"
                          "sensors: {enc: {type: encoder, of: drum.angle, counts_per_turn: 10000}}\n"
                          "unknown: {white: 4}\n"
                          "simulate: {disturbances: true}\n");
    succeed("sheave simulate drum.yaml --duration 10 --log-only -o log.csv");
    ck_assert_str_eq(verdict_of("check drum.yaml log.csv --set unknown.white=16"), "sound");
    verdict_of("check drum.yaml log.csv --set unknown.white=1");
    ck_assert_ptr_null(finding_of("wrong_factor"));
    ck_assert_msg(finding_of("noise_too_low"), "%s", text_of(finding_of(NULL), "text"));
}

START_TEST(check_finds_a_fault_that_comes_after_its_first_minute) {
    put_rail(80);
    spoil("if ($1 < 70) kept = $4; else $4 = kept");
    ck_assert_str_eq(verdict_of("check rail.yaml log.csv"), "unreliable");
    assert_finding(NULL, "ruler");
    ck_assert_double_eq_tol(json_number_value(json_object_get(finding_of(NULL), "time")), 70, 0.1);
    ck_assert_str_eq(verdict_of("check rail.yaml log.csv --duration 5"), "sound");
}

// In the source most kinds stand just before their grade.
START_TEST(the_manual_lists_just_the_kinds_of_finding) {
    succeed("sed -n '/^## Kinds of finding/,$p' datasets/../docs/checking.md | grep -o '^| `[^|]*' | grep -o "
            "'[a-z_]\\+' | sort -u > listed");
    succeed("find datasets/../estimators -name '*.[ch]' | xargs cat | tr -d '\\n' > source");
    const char *unlisted =
        shell("grep -oE '\"[a-z_]+\",[^\",;]*(GRADE_|grade,)' source | cut -d'\"' -f2 | grep -vxFf listed").out;
    ck_assert_msg(!*unlisted, "docs/checking.md lacks %s", unlisted);
    const char *unused =
        succeed("for kind in $(cat listed); do grep -q \"\\\"$kind\\\"\" source || echo $kind; done").out;
    ck_assert_msg(!*unused, "nothing gives %s", unused);
}

static void forget_summary(void) {
    json_decref(summary);
    summary = NULL;
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_checked_fixture(tests, NULL, forget_summary);
    tcase_add_test(tests, a_clean_run_is_sound_and_says_what_it_cannot_know);
    tcase_add_loop_test(tests, a_fault_gives_its_finding, 0, COUNT(FAULTS));
    tcase_add_test(tests, a_delay_that_is_too_long_for_its_series_is_told);
    tcase_add_test(tests, a_jolt_at_the_start_is_no_delay);
    tcase_add_test(tests, a_sensor_without_noise_may_stand_still);
    tcase_add_test(tests, increments_that_a_gap_may_have_swallowed_are_told);
    tcase_add_test(tests, a_parameter_that_nothing_shows_is_doubted_when_it_moves);
    tcase_add_test(tests, a_swing_is_doubted_until_a_sensor_of_its_place_is_added);
    tcase_add_test(tests, lengths_that_cannot_all_hold_are_told);
    tcase_add_test(tests, a_miss_at_an_sd_of_zero_counts);
    tcase_add_test(tests, a_finding_comes_once_as_an_event_soon_after_its_cause);
    tcase_add_loop_test(tests, check_names_the_culprit_and_its_settings_mend_it, 0, COUNT(MISTAKES));
    tcase_add_test(tests, a_mistake_that_the_log_cannot_tell_from_the_culprit_is_noted);
    tcase_add_test(tests, a_wrong_noise_level_is_not_taken_for_a_mistake);
    tcase_add_test(tests, check_finds_a_fault_that_comes_after_its_first_minute);
    tcase_add_test(tests, the_manual_lists_just_the_kinds_of_finding);
}
