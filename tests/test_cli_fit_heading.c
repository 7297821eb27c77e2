// sheave fit, where the start leaves several hypotheses.
#include "support/command.h"
#include "support/rover.h"

#include <stdio.h>

START_TEST(a_fit_is_the_same_whatever_the_unknown_heading) {
    put_file("rover.yaml", "sheave: 1\nparameters: {radius: {value: 0.104, sd: 0.005}}\n%s", ROVER);
    FILE *log = fopen("log.csv", "w");
    ck_assert_ptr_nonnull(log);
    fprintf(log, "t,left_count,right_count,fix.x,fix.y\n");
    Course course = {0, 0, 0.3 + 1.4 * _i, .random = {11}};
    for (int row = 0; row < 400; row++) {
        Pose pose = rover_pose(&course, row);
        double turn = pose.heading - course.heading;
        fprintf(log, "%g,%.0f,%.0f,", row * ROVER_INTERVAL, floor(turn * 18000), floor(turn * 22000));
        fprintf(log, row % 10 ? ",\n" : "%g,%g\n", pose.x + 0.01 * random_normal(&course.random),
                pose.y + 0.01 * random_normal(&course.random));
    }
    fclose(log);
    succeed("sheave fit rover.yaml log.csv --set 'elements.*.radius=radius' -o fitted.yaml");
    sheave_parameter_info radius = {.size = sizeof radius};
    ck_assert_int_eq(sheave_model_parameter(rig_model("fitted.yaml", NULL), 0, &radius, NULL), SHEAVE_OK);
    assert_near(radius.value, 0.1, 4e-4);
}

void add_tests(TCase *tests) {
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, a_fit_is_the_same_whatever_the_unknown_heading, 0, 3);
}
