// A truth that gives an orientation as a quaternion.
#include "support/command.h"

#include <stdio.h>

// A table, tilted by 0.3 about x, turns at 2 rad/s. The truth's sign flips from row to row, and its yaw is 0.01 ahead.
START_TEST(a_quaternion_of_either_sign_is_scored_as_angles) {
    static const char *const BODIES[] = {
        "  table: {joint: hinge, inertia: 1, start: {angle: 0, rate: 2, sd: 0}}\n"
        "  it: {joint: fixed, parent: table, orientation: [0.3, 0, 0]}\n",
        "  it: {joint: free, mass: 1, inertia: 1,\n"
        "       start: {orientation: [0.3, 0, 0], spin: [0, 2 * sin(0.3), 2 * cos(0.3)], sd: 0}}\n"};
    put_file("model.yaml",
             "sheave: 1\nbodies:\n%s"
             "sensors: {height: {type: gaussian, of: it.z, sd: 1e6}}\n"
             "log: {columns: {it.qw: w, it.qx: x, it.qy: y, it.qz: z}}\n",
             BODIES[_i]);
    succeed("awk 'BEGIN { print \"t,height,w,x,y,z\"; s = 1; for (t = 0; t < 5; t += 0.1) { s = -s; h = t + 0.005;"
            " printf \"%%.1f,0,%%.9f,%%.9f,%%.9f,%%.9f\\n\", t, s * cos(h) * cos(0.15), s * cos(h) * sin(0.15),"
            " s * sin(h) * sin(0.15), s * sin(h) * cos(0.15) } }' > log.csv");
    const char *text = succeed("sheave run model.yaml log.csv --truth log.csv -o out.csv 2>&1 | tr -s ' '").out;
    assert_contains(text, "it.yaw 10 mrad 10 mrad");
    assert_contains(text, "it.roll ");
    ck_assert_ptr_null(strstr(text, "it.qw"));
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, a_quaternion_of_either_sign_is_scored_as_angles, 0, 2);
}
