// The rolling wheel, against closed forms.
#include "support/rig.h"

// A wheel of 0.3 m drives a cart of 10 kg: a = torque / r / (m + I / r^2) = 1 m/s^2.
static const char CART[] = "bodies: {cart: {joint: planar, mass: 8, inertia: 1}}\n"
                           "elements: {wheel: {type: wheel, body: cart, mass: 2, inertia: 0.18, torque: 3.6}}";

// z up; y up; y up by the wheel's own key; and y up with a cart whose own z is up.
static Rig *cart_in_world(int world, const char *setting) {
    const char *const *worlds[] = {SETTINGS("gravity=[0, 0, -9.81]", "bodies.cart.axis=z"),
                                   SETTINGS("gravity=[0, -9.81, 0]", "bodies.cart.axis=y"),
                                   SETTINGS("elements.wheel.normal=y", "bodies.cart.axis=y", "gravity=[0, 0, 0]"),
                                   SETTINGS("gravity=[0, -9.81, 0]", "bodies.cart.orientation=[-90 deg, 0, 0]")};
    return rig_started(CART, SETTINGS(setting, worlds[world][0], worlds[world][1], worlds[world][2]));
}

START_TEST(a_driven_wheel_accelerates_forwards_with_a_negative_f_long) {
    Rig *rig = cart_in_world(_i / FORMULATIONS, formulation(_i % FORMULATIONS));
    rig_step(rig, 2);
    assert_value(rig, "cart.ax", 1, 1e-9);
    assert_value(rig, "cart.x", 2, 1e-9);
    assert_value(rig, "wheel.angle", 2 / 0.3, 1e-9);
    assert_value(rig, "wheel.speed", 2, 1e-9);
    assert_value(rig, "wheel.f_long", -10, 1e-8);
    assert_value(rig, "wheel.fx", 10, 1e-8);
    assert_value(rig, "wheel.long_x", -1, 1e-12);
    assert_value(rig, _i < FORMULATIONS ? "wheel.lat_y" : "wheel.lat_z", _i < FORMULATIONS ? 1 : -1, 1e-12);
    assert_value(rig, "wheel.f_lat", 0, 1e-9);
    assert_value(rig, "wheel.contact_vx", 0, 1e-9);
}

START_TEST(a_wheel_steers_to_the_left_about_up) {
    Rig *rig = cart_in_world(_i, "elements.wheel.steer=0.5");
    assert_value(rig, "cart.ax", cos(0.5), 1e-9);
    assert_value(rig, _i ? "cart.az" : "cart.ay", _i ? -sin(0.5) : sin(0.5), 1e-9);
}

// The joint holds the weight up, and resists the moment of the ground's force less what spins the wheel up.
START_TEST(the_joint_bears_what_the_wheel_does_not) {
    Rig *rig = rig_started(CART, NULL);
    assert_value(rig, "cart.reaction_fx", 0, 1e-9);
    assert_value(rig, "cart.reaction_fz", 98.1, 1e-9);
    assert_value(rig, "cart.reaction_my", 10 * 0.3 + 0.18 / 0.3, 1e-9);
}

START_TEST(a_disc_rolls_down_a_slope_at_two_thirds_of_sliding) {
    Rig *rig = rig_started(
        "bodies: {hub: {joint: slide, orientation: [0, 0.3, 0]}}\n"
        "elements: {disc: {type: wheel, body: hub, normal: [sin(0.3), 0, cos(0.3)], mass: 2, inertia: 0.09}}",
        NULL);
    assert_value(rig, "hub.acceleration", 9.81 * sin(0.3) * 2 / 3, 1e-9);
}

static const char AXLE_ON_WHEELS[] =
    "bodies: {axle: {joint: planar, mass: 10, centre: [0.1, 0], inertia: 2}}\n"
    "elements:\n"
    "  left: {type: wheel, body: axle, at: [0, 0.5], inertia: 0.02, torque: 1}\n"
    "  right: {type: wheel, body: axle, at: [0, -0.5], inertia: 0.02, torque: 2 * cos(t)}";

START_TEST(lateral_on_both_wheels_moves_as_on_one) {
    Rig *both = rig_started(AXLE_ON_WHEELS, SETTINGS(formulation(_i)));
    Rig *one = rig_started(AXLE_ON_WHEELS, SETTINGS(formulation(_i), "elements.right.lateral=false"));
    rig_step(both, 2);
    rig_step(one, 2);
    assert_value(both, "axle.y", rig_value(one, "axle.y"), 1e-8);
    assert_value(both, "axle.yaw", rig_value(one, "axle.yaw"), 1e-8);
    double side = 10 * (rig_value(one, "left.speed") + rig_value(one, "right.speed")) / 2 * rig_value(one, "axle.wz") +
                  10 * 0.1 * rig_value(one, "axle.alpha_z");
    ck_assert_double_gt(fabs(side), 1);
    assert_value(one, "left.f_lat", side, 1e-7);
    assert_value(one, "right.f_lat", 0, 0);
    assert_value(both, "left.f_lat", side / 2, 1e-7);
    assert_value(both, "right.f_lat", side / 2, 1e-7);
}

START_TEST(a_tricycle_without_masses_follows_its_circle) {
    Rig *rig = rig_started("bodies: {cart: {joint: planar}}\n"
                           "elements:\n"
                           "  front: {type: wheel, body: cart, at: [1.5, 0], steer: 0.4, start: {rate: 5, sd: 0}}\n"
                           "  rear: {type: wheel, body: cart, rolls: false}",
                           SETTINGS(formulation(_i)));
    rig_step(rig, 20);
    double yaw = 20 * 5 * 0.3 * sin(0.4) / 1.5, radius = 1.5 / tan(0.4);
    assert_value(rig, "cart.yaw", yaw, 1e-7);
    assert_value(rig, "cart.x", radius * sin(yaw), 1e-6);
    assert_value(rig, "cart.y", radius * (1 - cos(yaw)), 1e-6);
}

// Turning a spinning wheel takes the moment  rate x momentum.
START_TEST(a_spinning_wheel_is_a_gyroscope) {
    Rig *rig = rig_started("bodies: {fork: {joint: hinge, inertia: 1, start: {rate: 2, sd: 0}}}\n"
                           "elements: {wheel: {type: wheel, body: fork, at: [0, -3], inertia: [0.5, 0.2]}}",
                           NULL);
    assert_value(rig, "wheel.rate", 20, 1e-9);
    assert_value(rig, "fork.reaction_mx", -2 * 0.5 * 20, 1e-9);
    assert_value(rig, "system.kinetic_energy", 0.5 * (1.2 * 4 + 0.5 * 400), 1e-9);
}

START_TEST(a_nearly_flat_wheel_is_named) {
    const char *message = rig_refusal(CART, SETTINGS("elements.wheel.axis=[0, 0.14, 0.99]"));
    assert_contains(message, "rig.yaml:2:12: the wheel wheel lies nearly flat");
    assert_contains(rig_refusal(CART, SETTINGS("elements.wheel.axis=z")), "nearly flat");

    Rig *rig = rig_started(CART, SETTINGS("elements.wheel.axis=[0, cos(t), sin(t)]"));
    rig_step(rig, asin(0.99) - 0.02);
    ck_assert_int_eq(rig_try_step(rig, asin(0.99) + 0.02), SHEAVE_ESTIMATE_FAILED);
    assert_contains(rig->error.message, "the wheel wheel lies nearly flat");
}

START_TEST(slip_grows_with_the_root_of_the_distance) {
    Rig *rig = rig_observer("bodies: {cart: {joint: slide, start: {position: 0, rate: 2, sd: 0}}}\n"
                            "elements: {wheel: {type: wheel, body: cart, slip: 0.02, start: {angle: 0, sd: 0}}}\n"
                            "outputs: {slipped: cart.x - 0.3 * wheel.angle}",
                            NULL);
    rig_step(rig, 0);
    rig_step(rig, 4.5);
    assert_near(rig_sd(rig, "slipped"), 0.02 * sqrt(9), 1e-6);
}

// However it leans, a wheel unrolls its whole rim.
START_TEST(a_tilted_wheel_rolls_at_its_full_radius) {
    Rig *rig = rig_started("bodies: {cart: {joint: slide, mass: 1, start: {rate: 3, sd: 0}}}\n"
                           "elements: {wheel: {type: wheel, body: cart, axis: [0, cos(30 deg), sin(30 deg)]}}",
                           NULL);
    assert_value(rig, "wheel.rate", 3 / 0.3, 1e-9);
    assert_value(rig, "wheel.lean", M_PI / 6, 1e-12);
}

START_TEST(the_ground_bears_the_weight_by_the_lever_rule) {
    Rig *rig = rig_started("bodies: {cart: {joint: planar, axis: y, mass: 10, centre: [0.25, 0, 0.4], inertia: 1}}\n"
                           "elements:\n"
                           "  rear: {type: wheel, body: cart, ground: 2, inertia: 0.1}\n"
                           "  front: {type: wheel, body: cart, at: [1, 0, 0], ground: 2, inertia: 0.1}",
                           SETTINGS(formulation(_i)));
    assert_value(rig, "cart.z", 2.3, 1e-9);
    assert_value(rig, "rear.f_normal", 0.75 * 98.1, 1e-7);
    assert_value(rig, "front.fz", 0.25 * 98.1, 1e-7);
    assert_value(rig, "cart.reaction_fz", 0, 1e-7);
    assert_value(rig, "cart.reaction_my", 0, 1e-7);
}

// The Modelica Standard Library's RollingWheel.
START_TEST(the_rolling_disc_keeps_its_energy_and_ends_where_published) {
    Rig *rig = rig_started("datasets/rolling-disc/model.yaml", SETTINGS(formulation(_i), "solver.max_step=2 ms"));
    double furthest = 0;
    for (int row = 0; row <= 400; row++) {
        rig_step(rig, 0.01 * row);
        assert_value(rig, "system.energy", 9.03399, 1e-6);
        assert_value(rig, "rim.f_normal", 2 * (9.80665 + rig_value(rig, "disc.az")), 1e-6);
        furthest = fmax(furthest, fabs(rig_value(rig, "rim.lean")));
    }
    assert_near(furthest, 1.044, 1e-3);
    assert_value(rig, "disc.x", 0.162547, 1e-3);
    assert_value(rig, "disc.y", -2.237785, 1e-3);
}

// With d the rims' speeds: forwards (d1 + d2 + d3 + d4) / 4, to the left (-d1 + d2 + d3 - d4) / 4, and turning
// (-d1 + d2 - d3 + d4) / 4 over the sum of half the wheelbase and half the track.
START_TEST(mecanum_wheels_move_their_body_any_way) {
    Rig *rig = rig_started("tables: {wheels: [[i, x, y], [1, 1, 1], [2, 1, -1], [3, -1, 1], [4, -1, -1]]}\n"
                           "bodies: {base: {joint: planar, mass: 2, inertia: 1,\n"
                           "                start: {velocity: [0.5, 0.2], rate: 1.5, sd: 0}}}\n"
                           "elements: {wheel$i: {type: wheel, body: base, at: [0.3 * $x, 0.1 * $y], radius: 0.1,\n"
                           "                     rollers: -$x * $y * 45 deg, inertia: 1e-9, torque: -0.1 * $x * $y}}",
                           NULL);
    static const double SIGNS[4][2] = {{-1, -1}, {1, 1}, {1, -1}, {-1, 1}};
    for (int i = 0; i < 4; i++)
        assert_value(rig, text_of("wheel%d.rate", i + 1), (0.5 + SIGNS[i][0] * 0.2 + SIGNS[i][1] * 1.5 * 0.4) / 0.1,
                     1e-8);
    assert_value(rig, "base.ay", 4.0 / 2, 1e-5);
    assert_value(rig, "wheel1.fy", 1, 1e-5);
    assert_value(rig, "wheel1.fx", -1, 1e-5);
}

START_TEST(a_skid_steered_robot_turns_by_its_effective_track) {
    Rig *rig = rig_started("datasets/skid-steer/model.yaml", SETTINGS(formulation(_i)));
    rig_step(rig, 2);
    double gain = 0.165 * (rig_value(rig, "front_right.rate") - rig_value(rig, "front_left.rate"));
    ck_assert_double_gt(fabs(gain), 0.5);
    assert_value(rig, "chassis.wz", gain / 0.95, 1e-7);
}

START_TEST(keys_that_contradict_each_other_are_refused) {
    assert_contains(rig_refusal(CART, SETTINGS("elements.wheel.ground=0")), "already hold wheel at one height");
    assert_contains(rig_refusal(CART, SETTINGS("elements.wheel.ground=cart.x")), "the ground is a plane");
    assert_contains(rig_refusal(CART, SETTINGS("elements.wheel.locked=true")), "is locked, so it takes no torque");
    assert_contains(rig_refusal(CART, SETTINGS("elements.wheel.rollers=45")), "such as 45 deg");
    assert_contains(rig_refusal(CART, SETTINGS("elements.wheel.rollers=0", "elements.wheel.lateral=true")),
                    "cannot grip sideways");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_tilted_wheel_rolls_at_its_full_radius);
    tcase_add_loop_test(tests, the_ground_bears_the_weight_by_the_lever_rule, 0, FORMULATIONS);
    tcase_add_loop_test(tests, the_rolling_disc_keeps_its_energy_and_ends_where_published, 0, FORMULATIONS);
    tcase_add_test(tests, mecanum_wheels_move_their_body_any_way);
    tcase_add_loop_test(tests, a_skid_steered_robot_turns_by_its_effective_track, 0, FORMULATIONS);
    tcase_add_test(tests, keys_that_contradict_each_other_are_refused);
    tcase_add_loop_test(tests, a_driven_wheel_accelerates_forwards_with_a_negative_f_long, 0, 4 * FORMULATIONS);
    tcase_add_loop_test(tests, a_wheel_steers_to_the_left_about_up, 0, 4);
    tcase_add_test(tests, the_joint_bears_what_the_wheel_does_not);
    tcase_add_test(tests, a_disc_rolls_down_a_slope_at_two_thirds_of_sliding);
    tcase_add_loop_test(tests, lateral_on_both_wheels_moves_as_on_one, 0, FORMULATIONS);
    tcase_add_loop_test(tests, a_tricycle_without_masses_follows_its_circle, 0, FORMULATIONS);
    tcase_add_test(tests, a_spinning_wheel_is_a_gyroscope);
    tcase_add_test(tests, a_nearly_flat_wheel_is_named);
    tcase_add_test(tests, slip_grows_with_the_root_of_the_distance);
}
