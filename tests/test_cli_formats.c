// Files that earlier releases wrote, in tests/fixtures/. The slider of files-1.yaml moves as x = t + t^2.
#include "support/command.h"
#include "support/rig.h"

#include <jansson.h>

#define FIXTURES "datasets/../tests/fixtures/"
#define RUN "sheave run " FIXTURES "files-1.yaml --quiet "

static void assert_follows_the_slider(const char *path, int rows) {
    Sheet sheet = read_sheet(path);
    ck_assert_int_eq(sheet.rows, rows);
    for (int row = 0; row < rows; row++) {
        double t = sheet_column(&sheet, "t")[row];
        assert_near(sheet_column(&sheet, "slider.position")[row], t + t * t, 1e-3);
    }
}

static const char *const LOGS[] = {"log-1.csv", "log-1.jsonl"};

START_TEST(a_log_that_version_1_0_simulated_is_read) {
    succeed(RUN FIXTURES "%s -o out.csv", LOGS[_i]);
    assert_follows_the_slider("out.csv", 21);
}

// It was saved after 15 rows. The counter had wrapped by then, so a fresh start would be 256 mm short.
START_TEST(a_state_that_version_1_0_saved_is_resumed) {
    succeed("cp " FIXTURES "state-1.bin state && sed 2,16d " FIXTURES "log-1.csv | " RUN "- --state state -o out.csv");
    assert_follows_the_slider("out.csv", 6);
}

static json_t *lines_of(const char *path) {
    json_t *lines = json_array();
    for (const char *line = file_text(path); *line; line = strchr(line, '\n') + 1)
        ck_assert(!json_array_append_new(lines, json_loadb(line, strcspn(line, "\n"), JSON_DECODE_INT_AS_REAL, NULL)));
    return lines;
}

// Numbers and the message may change, but no key may go, and no other text may change.
static bool keeps(json_t *older, json_t *newer) {
    const char *key;
    json_t *value;
    json_object_foreach(older, key, value) {
        json_t *now = json_object_get(newer, key);
        if (!now || json_typeof(now) != json_typeof(value) ||
            (json_is_string(value) && strcmp(key, "message") != 0 && !json_equal(now, value)))
            return false;
    }
    return true;
}

START_TEST(events_keep_their_names_and_keys) {
    succeed("sheave simulate " FIXTURES "files-1.yaml --duration 2 --log-only | "
            "awk -F, -v OFS=, 'NR > 40 && NR < 60 { $3 = \"\" } NR == 100 { $3 += 40 } NR > 150 { $1 += 100 } 1' | " RUN
            "- -o - --format jsonl --gate 0.999999 --set filter.max_gap=10 "
            "--set 'alarms={far: {of: slider.position, above: 1.5, within: 0.1}}' > out.jsonl");
    json_t *older = lines_of(FIXTURES "events-1.jsonl"), *newer = lines_of("out.jsonl");
    ck_assert_uint_ge(json_array_size(older), 8);
    for (size_t i = 0; i < json_array_size(older); i++) {
        bool kept = false;
        for (size_t k = 0; !kept && k < json_array_size(newer); k++)
            kept = keeps(json_array_get(older, i), json_array_get(newer, k));
        ck_assert_msg(kept, "nothing is like line %zu of events-1.jsonl", i + 1);
    }
    json_decref(older);
    json_decref(newer);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, a_log_that_version_1_0_simulated_is_read, 0, COUNT(LOGS));
    tcase_add_test(tests, a_state_that_version_1_0_saved_is_resumed);
    tcase_add_test(tests, events_keep_their_names_and_keys);
}
