// Satellite fixes, orientations, inertial units and delays, against published coordinates and closed forms.
#include "support/rig.h"

#include "core/random.h"

static const double DEGREE = M_PI / 180;

static double arc(double degrees, double minutes, double seconds) {
    return (degrees + minutes / 60 + seconds / 3600) * DEGREE;
}

static const char ROVER[] = "bodies: {rover: {joint: point}}\nsensors: {gnss: {type: gnss, at: rover, sd: 0.01}}";

static void feed_fix(Rig *rig, const char *name, double latitude, double longitude, double height) {
    rig_feed(rig, text_of("%s.lat", name), latitude);
    rig_feed(rig, text_of("%s.lon", name), longitude);
    rig_feed(rig, text_of("%s.height", name), height);
}

// The worked example of topocentric coordinates in IOGP Guidance Note 7-2 (EPSG method 9837), 230 km from its datum.
START_TEST(a_published_point_has_its_latitude_longitude_and_height) {
    Rig *rig = rig_started(ROVER, SETTINGS("sensors.gnss.datum=[55 deg, 5 deg, 200]",
                                           "bodies.rover.start.position=[-189013.869, -128642.040, -4220.171]"));
    assert_value(rig, "gnss.value_lat", arc(53, 48, 33.82), 2e-10);
    assert_value(rig, "gnss.value_lon", arc(2, 7, 46.38), 3e-10);
    assert_value(rig, "gnss.value_height", 73, 1e-3);
}

START_TEST(the_first_fix_places_the_start_however_far_the_datum) {
    Rig *rig = rig_observer(ROVER, SETTINGS("sensors.gnss.datum=[55 deg, 5 deg, 200]"));
    feed_fix(rig, "gnss", arc(53, 48, 33.82), arc(2, 7, 46.38), 73);
    rig_step(rig, 0);
    assert_value(rig, "rover.x", -189013.869, 2e-3);
    assert_value(rig, "rover.y", -128642.040, 2e-3);
    assert_value(rig, "rover.z", -4220.171, 2e-3);
    assert_near(rig_sd(rig, "rover.y"), 0.01, 1e-3);
}

// The second fix comes after a gap, so the estimate starts again; the datum must stay.
START_TEST(without_a_datum_the_first_fix_is_one_for_all_receivers) {
    Rig *rig = rig_observer(ROVER, SETTINGS("sensors.second={type: gnss, at: rover, sd: 0.01}", "filter.max_gap=1"));
    rig_step(rig, 0);
    feed_fix(rig, "gnss", 55 * DEGREE, 5 * DEGREE, 200);
    rig_step(rig, 0.1);
    assert_value(rig, "rover.x", 0, 1e-6);
    feed_fix(rig, "second", arc(53, 48, 33.82), arc(2, 7, 46.38), 73);
    rig_step(rig, 10);
    assert_value(rig, "rover.x", -189013.869, 2e-3);
    assert_value(rig, "rover.z", -4220.171, 2e-3);
}

// On the equator a degree of longitude is 111319.491 m.
START_TEST(fixes_go_on_across_the_date_line) {
    Rig *rig = rig_observer(ROVER, SETTINGS("sensors.gnss.datum=[0, 179.9999 deg]"));
    feed_fix(rig, "gnss", 0, -179.9999 * DEGREE, 0);
    rig_step(rig, 0);
    assert_value(rig, "rover.x", 0.0002 * 111319.491, 1e-4);
}

START_TEST(degrees_that_were_taken_for_radians_are_refused) {
    assert_contains(rig_refusal(ROVER, SETTINGS("sensors.gnss.datum=[55, 5]")), "is not on the Earth");
    assert_contains(rig_refusal(ROVER, SETTINGS("sensors.gnss.datum=[1, 1]",
                                                "sensors.other={type: gnss, at: rover, sd: 1, datum: [1, 0.5]}")),
                    "a model has one datum");
    Rig *rig = rig_observer(ROVER, NULL);
    ck_assert_int_eq(sheave_observer_feed_value(rig->observer, 0, 55, &rig->error), SHEAVE_BAD_INPUT);
    assert_contains(rig->error.message, "gnss.lat reads more than it can");
}

// A ball spins steadily about (1, 2, 2) / 3 through several turns, and each reading has a random sign.
START_TEST(a_quaternion_may_flip_its_sign_at_any_row) {
    static const char *const FILTERS[] = {"filter.method=ekf", "filter.method=sqrt", "filter.method=ukf"};
    static const char *const NAMES[] = {"seen.qw", "seen.qx", "seen.qy", "seen.qz"};
    Rig *rig = rig_observer("bodies: {ball: {joint: free, mass: 1, inertia: 1, start: {spin: {sd: 3}}}}\n"
                            "sensors: {seen: {type: orientation, body: ball, sd: 1e-3}}",
                            SETTINGS(FILTERS[_i]));
    Random random = {1};
    for (int row = 0; row < 250; row++) {
        double half = 1.2 + 1.5 * 0.02 * row, sign = copysign(1, random_normal(&random));
        double q[4] = {cos(half), sin(half) / 3, 2 * sin(half) / 3, 2 * sin(half) / 3};
        for (int i = 0; i < 4; i++)
            rig_feed(rig, NAMES[i], sign * q[i]);
        rig_step(rig, 0.02 * row);
        if (row < 20)
            continue;
        assert_value(rig, "ball.wx", 1, 5e-3);
        assert_value(rig, "ball.wz", 2, 5e-3);
    }
}

START_TEST(a_quaternions_sd_is_that_of_the_angle) {
    Rig *rig = rig_observer("bodies: {table: {joint: hinge, inertia: 1}}\n"
                            "sensors: {seen: {type: orientation, body: table, sd: 0.01}}",
                            NULL);
    rig_feed(rig, "seen.qw", -cos(1));
    rig_feed(rig, "seen.qz", -sin(1));
    rig_step(rig, 0);
    assert_value(rig, "table.angle", 2, 1e-6);
    assert_near(rig_sd(rig, "table.angle"), 0.01, 1e-5);
}

START_TEST(angles_are_those_of_the_mounted_sensor_in_its_frame) {
    Rig *rig = rig_started("bodies:\n"
                           "  deck: {joint: fixed, orientation: [0, 0, 1]}\n"
                           "  mast: {joint: hinge, axis: y, orientation: [0, 0, -2.5], start: {angle: 0.4}}\n"
                           "sensors: {seen: {type: orientation, body: mast, reads: angles, frame: deck,\n"
                           "                 orientation: [0.3, 0, 0], sd: 1}}",
                           NULL);
    assert_value(rig, "seen.value_roll", 0.3, 1e-12);
    assert_value(rig, "seen.value_pitch", 0.4, 1e-12);
    assert_value(rig, "seen.value_yaw", 2 * M_PI - 3.5, 1e-12);
}

// Upside down, 2 m out on a table that turns at 3 rad/s and gains 0.5 rad/s^2.
START_TEST(an_inertial_unit_feels_a_turntable) {
    static const char TABLE[] = "bodies: {table: {joint: hinge, inertia: 2, torque: 1, start: {angle: 1, rate: 3}}}\n"
                                "sensors: {imu: {type: imu, at: {body: table, at: [2, 0]}, orientation: [pi, 0, 0],\n"
                                "                gyro: {sd: 1, offset: [0.1, 0, 0]}, accelerometer: {sd: 1}}}";
    Rig *rig = rig_started(TABLE, NULL);
    assert_value(rig, "imu.value_gx", 0.1, 1e-12);
    assert_value(rig, "imu.value_gz", -3, 1e-12);
    assert_value(rig, "imu.value_ax", -18, 1e-9);
    assert_value(rig, "imu.value_ay", -1, 1e-9);
    assert_value(rig, "imu.value_az", -9.81, 1e-9);
    assert_contains(rig_refusal(TABLE, SETTINGS("sensors.imu.sd=1")), "under 'gyro' or 'accelerometer'");
}

static const char SPRUNG[] = "parameters: {lag: {value: 0, sd: 0.05}}\n"
                             "bodies: {bob: {joint: slide, mass: 1, force: -4 * bob.position, unknown: {white: 0.01},\n"
                             "               start: {rate: {sd: 5}}}}\n"
                             "sensors: {prompt: {type: gaussian, of: bob.position, sd: 0.002}}";

// The readings are a closed form, so the series in the model is tried against a true delay.
START_TEST(a_delay_is_found) {
    static const char *const LATE[] = {"sensors.late={type: gaussian, of: bob.position, sd: 0.002, delay: lag}",
                                       "sensors.late={type: encoder, of: bob.position, step: 0.01, delay: lag}",
                                       "sensors.late={type: gaussian, of: bob.rate, sd: 0.02, delay: lag}",
                                       "sensors.late={type: gaussian, of: bob.position, sd: 0.002}"};
    Rig *rig = rig_observer(SPRUNG, SETTINGS(LATE[_i], _i == 3 ? "log.files.late.delay=lag" : NULL));
    Random random = {2};
    for (int row = 0; row < 400; row++) {
        double t = 0.01 * row, earlier = 2 * (t - 0.04), noise = 0.002 * random_normal(&random);
        rig_feed(rig, "prompt", sin(2 * t) + 0.002 * random_normal(&random));
        rig_feed(rig, "late",
                 _i == 1   ? floor(sin(earlier) / 0.01)
                 : _i == 2 ? 2 * cos(earlier) + 10 * noise
                           : sin(earlier) + noise);
        rig_step(rig, t);
    }
    ck_assert_double_lt(rig_sd(rig, "lag.value"), 1e-3);
    assert_value(rig, "lag.value", 0.04, 3 * rig_sd(rig, "lag.value"));
}

START_TEST(an_accelerometers_delay_is_found) {
    Rig *rig =
        rig_observer(SPRUNG, SETTINGS("sensors.late={type: accelerometer, at: bob, axis: x, sd: 0.02, delay: lag}",
                                      _i ? "filter.method=ukf" : NULL));
    Random random = {3};
    for (int row = 0; row < 400; row++) {
        rig_feed(rig, "prompt", sin(0.02 * row) + 0.002 * random_normal(&random));
        rig_feed(rig, "late", -4 * sin(2 * (0.01 * row - 0.02)) + 0.02 * random_normal(&random));
        rig_step(rig, 0.01 * row);
    }
    ck_assert_double_lt(rig_sd(rig, "lag.value"), 1e-3);
    assert_value(rig, "lag.value", 0.02, 3 * rig_sd(rig, "lag.value"));
}

// At a steady speed a delay cannot be told from a shift, even if that speed was unknown at first.
START_TEST(a_delay_that_cannot_be_seen_stays_unsure) {
    Rig *rig = rig_observer("parameters: {lag: {value: 0, sd: 0.1}}\n"
                            "bodies: {car: {joint: slide, start: {position: {sd: 100}, rate: {sd: 30}}}}\n"
                            "unknown: {white: 0.01}\n"
                            "sensors:\n"
                            "  speed: {type: gaussian, of: car.rate, sd: 0.01}\n"
                            "  fix: {type: gaussian, of: car.position, sd: 0.1, delay: lag}",
                            NULL);
    for (int row = 0; row < 50; row++) {
        rig_feed(rig, "speed", 20);
        rig_feed(rig, "fix", 20 * (0.1 * row - 0.08));
        rig_step(rig, 0.1 * row);
    }
    ck_assert_double_gt(rig_sd(rig, "lag.value"), 0.06);
    assert_value(rig, "car.position", 20 * 4.9, 2 * rig_sd(rig, "car.position"));
}

START_TEST(a_files_delay_must_reach_all_its_columns) {
    assert_contains(rig_refusal(SPRUNG, SETTINGS("log.files.gps.delay=lag")), "list the file's sensors under");
    assert_contains(rig_refusal(SPRUNG, SETTINGS("log.files.prompt.delay=lug")), "unknown name 'lug'");
    assert_contains(
        rig_refusal(SPRUNG, SETTINGS("bodies.bob.force=log.push", "log.files.drive={delay: lag, columns: {push: 2}}")),
        "push is no sensor");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_published_point_has_its_latitude_longitude_and_height);
    tcase_add_test(tests, the_first_fix_places_the_start_however_far_the_datum);
    tcase_add_test(tests, without_a_datum_the_first_fix_is_one_for_all_receivers);
    tcase_add_test(tests, fixes_go_on_across_the_date_line);
    tcase_add_test(tests, degrees_that_were_taken_for_radians_are_refused);
    tcase_add_loop_test(tests, a_quaternion_may_flip_its_sign_at_any_row, 0, 3);
    tcase_add_test(tests, a_quaternions_sd_is_that_of_the_angle);
    tcase_add_test(tests, angles_are_those_of_the_mounted_sensor_in_its_frame);
    tcase_add_test(tests, an_inertial_unit_feels_a_turntable);
    tcase_add_loop_test(tests, a_delay_is_found, 0, 4);
    tcase_add_loop_test(tests, an_accelerometers_delay_is_found, 0, 2);
    tcase_add_test(tests, a_delay_that_cannot_be_seen_stays_unsure);
    tcase_add_test(tests, a_files_delay_must_reach_all_its_columns);
}
