// What a run tells of its tolerances and of the noise levels that adapt.
#include "support/command.h"

#define PLATFORM "sheave run datasets/swinging-platform/4-cables.yaml datasets/swinging-platform/log.csv"
#define AXLE_ADAPTING "sheave run datasets/axle/model.yaml datasets/axle/log.csv --set filter.adapt=true"

START_TEST(the_budget_is_in_the_terminal_the_summary_and_the_page) {
    const char *said = succeed(PLATFORM " %s --summary summary.json --report page.html 2>&1", _i ? "--smooth" : "").out;
    const char *line = strstr(said, "  platform.z: ");
    ck_assert_msg(line, "%s", said);
    assert_contains(line, "% cable lengths, ");
    assert_contains(file_text("summary.json"), "\"centre of mass\"");
    ck_assert_ptr_nonnull(strstr(file_text("page.html"), "Largest source"));
    ck_assert_ptr_null(strstr(succeed(PLATFORM " --set tolerances=off 2>&1").out, "variance comes from"));
}

START_TEST(adapting_does_not_hide_a_mistake) {
    const char *said = succeed(AXLE_ADAPTING " --summary summary.json 2>&1").out;
    assert_contains(said, "adapted noise level");
    assert_contains(said, "Verdict: sound");
    assert_contains(file_text("summary.json"), "elements.left.unknown.walk");
    succeed(AXLE_ADAPTING " --set 'elements.left.torque=1000 * log.tau_left' --summary summary.json");
    assert_contains(file_text("summary.json"), "adapted_far");
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, the_budget_is_in_the_terminal_the_summary_and_the_page, 0, 2);
    tcase_add_test(tests, adapting_does_not_hide_a_mistake);
}
