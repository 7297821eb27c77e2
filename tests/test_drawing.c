// The poses behind a report's drawing, against closed forms. tests/browser/test_rig.py has the picture itself.
#include "analysis/poses/film.h"
#include "analysis/poses/start.h"
#include "model/parts/builder.h"
#include "observer/inspection.h"
#include "support/rig.h"

static const char ARM[] = "gravity: [0, -9.81, 0]\n"
                          "bodies:\n"
                          "  upper: {joint: hinge, at: [1, 2, 0], mass: 1, centre: [0.7, 0, 0],\n"
                          "          start: {angle: 0.4, rate: 0, sd: 0.02}}\n"
                          "  lower: {joint: hinge, parent: upper, at: [0.7, 0, 0], mass: 1, centre: [0.5, 0, 0],\n"
                          "          start: {angle: -1.1, rate: 0, sd: 0.03}}\n";

static const char PENDULUM[] = "bodies:\n"
                               "  bob: {joint: point, mass: 2, start: {position: [1, 0, 1.5]}}\n"
                               "elements:\n"
                               "  cord: {type: line, from: [1, 0, 3], to: bob, length: 1.5}\n"
                               "  lift: {type: force, at: bob, force: [0, 0, log.lift]}\n"
                               "alarms:\n"
                               "  heavy: {when: cord.tension >= 30 or bob.z > 9}\n"
                               "  light: {of: cord.tension, below: 25}\n"
                               "  both: {when: cord.tension > 1 and bob.z > 9}\n";

// It lasts until the test ends.
static Poser *poser_of(const sheave_model *model) {
    static Poser poser;
    sheave_error error;
    poser_free(&poser);
    ck_assert_msg(poser_create(model, &poser, &error) == SHEAVE_OK, "%s", error.message);
    return &poser;
}

static Rig *started(const char *model, const char *const *settings) {
    Rig *rig = rig_observer(model, settings);
    rig_step(rig, 0);
    return rig;
}

static const Glyph *glyph_of(const Poser *poser, const char *part, GlyphKind kind) {
    FOR_EACH (glyph, poser->drawing.glyphs)
        if (glyph->kind == kind && !strcmp(glyph->part, part))
            return glyph;
    ck_abort_msg("%s has no glyph of kind %d", part, kind);
}

static const double *place_in(const double *pose, const Glyph *glyph, ptrdiff_t index) {
    return pose + 3 * (ptrdiff_t)glyph->places.items[index];
}

static const double *direction_in(const double *pose, const Glyph *glyph, ptrdiff_t index) {
    return pose + 3 * (ptrdiff_t)glyph->directions.items[index];
}

static double distance(const double *a, const double *b) {
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

#define assert_at(vector, x, y, z) assert_near(distance(vector, (double[]){x, y, z}), 0, 1e-6)

// ---- Every part ----

// How many places and directions the page's painter of each kind can take.
static void check_glyph(const Poser *poser, const Glyph *glyph, const double *pose) {
    static const int TAKES[][4] = {
        [GLYPH_BODY] = {1, 999, 2, 2}, [GLYPH_MASS] = {1, 1, 0, 0},   [GLYPH_WELD] = {1, 1, 0, 0},
        [GLYPH_PIVOT] = {1, 2, 0, 1},  [GLYPH_RAIL] = {2, 2, 1, 1},   [GLYPH_LINE] = {2, 999, 0, 0},
        [GLYPH_ROD] = {2, 2, 0, 0},    [GLYPH_SPRING] = {2, 2, 0, 0}, [GLYPH_DAMPER] = {2, 2, 0, 0},
        [GLYPH_RANGE] = {2, 2, 0, 0},  [GLYPH_DISC] = {1, 1, 2, 2},   [GLYPH_GROUND] = {1, 1, 1, 1},
        [GLYPH_FORCE] = {1, 1, 1, 1},  [GLYPH_TORQUE] = {1, 1, 1, 1}, [GLYPH_SENSOR] = {0, 1, 0, 0},
        [GLYPH_DRUM] = {0, 0, 0, 0},   [GLYPH_EFFECT] = {0, 0, 0, 0}};
    ck_assert_int_lt(glyph->kind, COUNT(TAKES));
    const int *takes = TAKES[glyph->kind];
    ck_assert_msg(glyph->places.count >= takes[0] && glyph->places.count <= takes[1] &&
                      glyph->directions.count >= takes[2] && glyph->directions.count <= takes[3],
                  "%s gives its glyph %d places and %d directions", glyph->part, glyph->places.count,
                  glyph->directions.count);
    ck_assert(glyph->host < 0 || poser->drawing.glyphs.items[glyph->host].places.count > 0);
    for (int i = 0; i < glyph->places.count + glyph->directions.count; i++) {
        int direction = i - glyph->places.count;
        const double *vector = direction < 0 ? place_in(pose, glyph, i) : direction_in(pose, glyph, direction);
        ck_assert_msg(isfinite(vector[0] + vector[1] + vector[2]), "%s is drawn at no finite place", glyph->part);
    }
}

// The fixture holds every type of the catalogue, as test_model_reference.c makes sure.
START_TEST(every_part_of_the_catalogue_draws_itself) {
    static const char FIXTURE[] = "tests/fixtures/model-1-more.yaml";
    static const char *const KEYS[] = {"bodies", "elements", "sensors"};
    Rig *rig = rig_observer(FIXTURE, NULL);
    rig_pass_on(rig_started(FIXTURE, NULL), rig);
    rig_step(rig, 0);
    Poser *poser = poser_of(rig->model);
    const double *pose = clip_of_start(poser, rig->observer).poses;
    FOR_EACH (glyph, poser->drawing.glyphs)
        check_glyph(poser, glyph, pose);
    for (ModelSection section = SECTION_BODIES; section <= SECTION_SENSORS; section++) {
        for (int i = 0; part_type(section, i); i++)
            ck_assert_msg(part_type(section, i)->draw, "%s has no draw", part_type(section, i)->name);
        const Node *parts = node_get(model_document(rig->model)->root, KEYS[section - SECTION_BODIES]);
        for (int i = 0; i < parts->count; i++) {
            bool drawn = false;
            FOR_EACH (glyph, poser->drawing.glyphs)
                drawn |= !strcmp(glyph->part, parts->keys[i]->text);
            ck_assert_msg(drawn, "%s draws nothing", parts->keys[i]->text);
        }
        for (int i = 0; section == SECTION_BODIES && i < parts->count; i++) {
            const char *name = parts->keys[i]->text;
            assert_at(place_in(pose, glyph_of(poser, name, GLYPH_BODY), 0), rig_value(rig, text_of("%s.x", name)),
                      rig_value(rig, text_of("%s.y", name)), rig_value(rig, text_of("%s.z", name)));
        }
    }
}

// ---- Places ----

START_TEST(an_arm_has_its_tip_and_the_covariance_of_that) {
    Rig *rig = started(ARM, NULL);
    Poser *poser = poser_of(rig->model);
    const double *pose = clip_of_start(poser, rig->observer).poses;
    const Glyph *tip = glyph_of(poser, "lower", GLYPH_MASS), *hinge = glyph_of(poser, "upper", GLYPH_PIVOT);
    double elbow[] = {0.7 * cos(0.4), 0.7 * sin(0.4)}, hand[] = {0.5 * cos(-0.7), 0.5 * sin(-0.7)};
    assert_at(place_in(pose, tip, 0), 1 + elbow[0] + hand[0], 2 + elbow[1] + hand[1], 0);
    assert_at(place_in(pose, hinge, 0), 1, 2, 0);
    ck_assert(poser->drawing.vectors.items[hinge->places.items[0]].anchor);
    assert_at(poser->drawing.up, 0, 1, 0);

    // Each angle's sd moves the tip across the arm from its hinge.
    double a[] = {-0.02 * (elbow[1] + hand[1]), 0.02 * (elbow[0] + hand[0])}, b[] = {-0.03 * hand[1], 0.03 * hand[0]};
    ck_assert_int_ge(poser->drawing.vectors.items[tip->places.items[0]].sums_at, 0);
    const double *root = pose + poser->layout.pulls_at - ROOT_ENTRIES;
    assert_near(root[0] * root[0], a[0] * a[0] + b[0] * b[0], 1e-12);
    assert_near(root[0] * root[1], a[0] * a[1] + b[0] * b[1], 1e-12);
    assert_near(root[1] * root[1] + root[2] * root[2], a[1] * a[1] + b[1] * b[1], 1e-12);
    assert_at(root + 3, 0, 0, 0);
}

START_TEST(a_wheel_turns_and_steers_and_touches_the_ground) {
    Rig *rig = started("bodies:\n"
                       "  cart: {joint: planar, at: [0, 0, 0.4], start: {position: [5, 6, 0], angle: 90 deg}}\n"
                       "elements:\n"
                       "  front: {type: wheel, body: cart, at: [1, 0, 0], radius: 0.4, steer: 90 deg,\n"
                       "          start: {angle: 30 deg}}\n"
                       "sensors:\n"
                       "  counts: {type: encoder, of: front.angle, counts_per_turn: 64}\n",
                       NULL);
    Poser *poser = poser_of(rig->model);
    const double *pose = clip_of_start(poser, rig->observer).poses;
    const Glyph *wheel = glyph_of(poser, "front", GLYPH_DISC);
    assert_at(place_in(pose, wheel, 0), 5, 7, 0.4);
    assert_at(direction_in(pose, wheel, 0), 0, -1, 0);
    assert_at(direction_in(pose, wheel, 1), -0.4 * cos(M_PI / 6), 0, -0.2); // from straight ahead, rolled forwards
    assert_at(place_in(pose, glyph_of(poser, "front", GLYPH_GROUND), 0), 5, 7, 0);
    ck_assert_ptr_eq(&poser->drawing.glyphs.items[glyph_of(poser, "counts", GLYPH_SENSOR)->host], wheel);
}

START_TEST(a_wheel_that_needs_no_radius_stands_on_the_same_ground_as_the_others) {
    Rig *rig = started("datasets/tricycle/model.yaml", NULL);
    Poser *poser = poser_of(rig->model);
    const double *pose = clip_of_start(poser, rig->observer).poses;
    assert_at(place_in(pose, glyph_of(poser, "rear", GLYPH_GROUND), 0), 0, 0, -0.065 / 2);
}

// The line comes in along x, and leaves the far side of the pulley straight downwards.
START_TEST(a_line_goes_around_its_pulley) {
    Rig *rig = started(PENDULUM, SETTINGS("elements.cord.from=[0.8, 0, 3]", "elements.cord.length=1.3 + 0.1 * pi",
                                          "elements.cord.pulley={radius: 0.2, axis: [1, 0, 0]}"));
    Poser *poser = poser_of(rig->model);
    const double *pose = clip_of_start(poser, rig->observer).poses;
    const Glyph *line = glyph_of(poser, "cord", GLYPH_LINE);
    assert_at(place_in(pose, glyph_of(poser, "cord", GLYPH_DISC), 0), 0.8, 0, 2.8);
    assert_at(place_in(pose, line, 1), 0.8 + 0.2 * M_SQRT1_2, 0, 2.8 + 0.2 * M_SQRT1_2);
    assert_at(place_in(pose, line, 2), 1, 0, 2.8);
    assert_at(place_in(pose, line, 3), 1, 0, 1.5);
}

// z = a (cosh(x / a) - 1) with a = 2, between x = -3 and 3.
START_TEST(a_catenary_lies_on_its_curve) {
    Rig *rig = started("parameters: {w: {value: 10, sd: 1}}\n"
                       "elements:\n"
                       "  chain: {type: catenary, from: [-3, 0, 0], to: [3, 0, 0], length: 8.517117820379268,\n"
                       "          ea: 1e12, weight_per_metre: w}\n",
                       NULL);
    Poser *poser = poser_of(rig->model);
    const double *pose = clip_of_start(poser, rig->observer).poses;
    const Glyph *line = glyph_of(poser, "chain", GLYPH_LINE);
    ck_assert_int_gt(line->places.count, 10);
    for (int i = 0; i < line->places.count; i++)
        assert_near(place_in(pose, line, i)[2], 2 * (cosh(place_in(pose, line, i)[0] / 2) - cosh(1.5)), 1e-6);
}

// ---- The truth ----

// A crank of 2 at the origin, a coupler of 8, and a rocker of 5 at (10, 0). The truth gives the crank's angle alone.
START_TEST(the_truth_of_one_angle_places_a_whole_linkage) {
    Rig *rig = started("datasets/four-bar/model.yaml", NULL);
    Poser *poser = poser_of(rig->model);
    double *pose = clip_of_start(poser, rig->observer).poses, errors[32], angle = rig_value(rig, "crank.angle") + 0.9;
    for (int i = 0; i < poser->columns; i++)
        errors[i] = i == rig_index(rig, SHEAVE_COLUMNS, "crank.angle") ? 0.9 - 4 * M_PI : NAN;
    ck_assert(!poser_is_placed_by(poser, rig_index(rig, SHEAVE_COLUMNS, "crank.rate")));
    ck_assert_int_eq(poser_place_truth(poser, errors, pose, NULL), SHEAVE_OK);
    double dx = 10 - 2 * cos(angle), dy = -2 * sin(angle), span = hypot(dx, dy);
    double along = (64 - 25 + span * span) / (2 * span), across = sqrt(64 - along * along);
    const double *knee = place_in(pose, glyph_of(poser, "knee", GLYPH_PIVOT), 1),
                 *error = knee + poser->layout.truth_at;
    assert_near(knee[0] + error[0], 10 - dx + (along * dx - across * dy) / span, 1e-5);
    assert_near(knee[1] + error[1], -dy + (along * dy + across * dx) / span, 1e-5);
}

// ---- Modes ----

typedef struct ModeClips {
    Rig *rig;
    Poser *poser;
    Stability stability;
    Clip clips[2];
} ModeClips;

static void find_modes(void *context) {
    ModeClips *found = context;
    found->stability = stability_of(&found->poser->arena, found->rig->model, found->rig->observer);
    found->stability.state = observer_state(found->rig->observer);
    poser_follow(found->poser, found->rig->observer);
    ck_assert_int_eq(found->stability.modes.count, 2);
    for (int i = 0; i < 2; i++)
        found->clips[i] = clip_of_mode(found->poser, &found->stability, &found->stability.modes.items[i]);
}

static ModeClips modes_of(const char *model, const char *const *settings) {
    ModeClips found = {.rig = started(model, settings)};
    found.poser = poser_of(found.rig->model);
    ck_assert_int_eq(arena_guard(&found.poser->arena, find_modes, &found, NULL), SHEAVE_OK);
    return found;
}

START_TEST(a_pendulum_swings_as_a_cosine_and_keeps_its_length) {
    ModeClips found = modes_of(PENDULUM, NULL);
    const Glyph *cord = glyph_of(found.poser, "cord", GLYPH_LINE);
    assert_near(found.stability.modes.items[0].imaginary, sqrt(9.81 / 1.5), 1e-6);
    const double *farthest = place_in(found.clips[0].poses, cord, 1);
    double swing = hypot(farthest[0] - 1, farthest[1]);
    ck_assert(swing > 0.05 && swing < 0.3);
    for (ptrdiff_t k = 0; k < MODE_POSES; k++) {
        const double *pose = found.clips[0].poses + k * found.poser->layout.width, *bob = place_in(pose, cord, 1);
        assert_near(distance(bob, place_in(pose, cord, 0)), 1.5, 1e-6);
        assert_near(((bob[0] - 1) * (farthest[0] - 1) + bob[1] * farthest[1]) / (swing * swing),
                    cos(2 * M_PI * (double)k / MODE_POSES), 0.005);
    }
}

// With equal masses and lengths, the lower angle is +-sqrt(2) times the upper.
START_TEST(a_double_pendulum_has_its_two_shapes) {
    ModeClips found = modes_of(ARM, SETTINGS("bodies.upper.start.angle=-90 deg", "bodies.lower.start.angle=0",
                                             "bodies.lower.centre=[0.7, 0, 0]"));
    for (int i = 0; i < 2; i++) {
        const double *pose = found.clips[i].poses, sign = i ? -1 : 1;
        const double *upper = direction_in(pose, glyph_of(found.poser, "upper", GLYPH_BODY), 0);
        const double *lower = direction_in(pose, glyph_of(found.poser, "lower", GLYPH_BODY), 0);
        assert_near(pow(found.stability.modes.items[i].imaginary, 2), (2 - sign * M_SQRT2) * 9.81 / 0.7, 1e-5);
        assert_near(asin(lower[0]) / asin(upper[0]), sign * M_SQRT2, 1e-6);
        ck_assert_double_gt(fabs(lower[0]), 0.05);
    }
}

// ---- Films ----

static int marks_of(const Film *film, const Frame *frame) {
    return (int)frame->pose[film->layout.pulls_at + FIELD_MARKS];
}

// The bob weighs 19.62 N. For one row it is pulled down by 11 N, and for another lifted by a little more than that.
START_TEST(a_thinned_film_keeps_real_rows_and_marks_what_fell_between) {
    enum {
        ROWS = 9000,
        HEAVY = 3001,
        LIGHT = 6001
    };
    Rig *rig = rig_observer(PENDULUM, NULL);
    Film film;
    ck_assert(film_start(&film, poser_of(rig->model)));
    for (int row = 0; row < ROWS; row++) {
        rig_feed(rig, "lift", row == HEAVY ? -11 : row == LIGHT ? 19.63 : 0.001 * row);
        rig_step(rig, row * 1e-3);
        film_add_row(&film, row * INT64_C(1000000), rig->observer);
        ck_assert(film.count <= film.limit);
    }
    ck_assert(film_finish(&film));
    film_thin(&film, 40);
    ck_assert(film.count > 20 && film.count <= 40 && film.rows == ROWS);
    for (int i = 0; i < film.count; i++) {
        const Frame *frame = film.frames[i];
        int64_t first = frame->time / 1000000, end = i + 1 < film.count ? film.frames[i + 1]->time / 1000000 : ROWS;
        assert_near(frame->pose[film.layout.pulls_at + FIELD_TENSION], 19.62 - 0.001 * (double)first, 1e-6);
        ck_assert_int_eq(marks_of(&film, frame), MARK_OVERLOADED * (first <= HEAVY && HEAVY < end) +
                                                     MARK_SLACK * (first <= LIGHT && LIGHT < end));
    }
    film_free(&film);
}

// A smoothed film is made on two threads, and must show what the smoother gives out.
START_TEST(a_smoothed_film_has_the_smoothed_places_and_sds) {
    Rig *rig = rig_observer("bodies: {puck: {joint: point, mass: 1}}\n"
                            "gravity: [0, 0, 0]\n"
                            "sensors: {eye: {type: gaussian, of: puck.x, sd: 0.1}}\n",
                            NULL);
    sheave_smoother *smoother;
    sheave_smoother_options options = {.size = sizeof options, .threads = 2};
    ck_assert_int_eq(sheave_smoother_create(rig->observer, &options, &smoother, NULL), SHEAVE_OK);
    for (int64_t row = 0; row < 6000; row++) {
        rig_feed(rig, "eye", sin(0.001 * (double)row) + 0.1 * cos((double)(row * row)));
        ck_assert_int_eq(sheave_smoother_step(smoother, row * 1000000, NULL), SHEAVE_OK);
    }
    Film film;
    ck_assert(film_start(&film, poser_of(rig->model)));
    film_watch_smoother(&film, smoother, 500000000, INT64_MAX);
    ck_assert_int_eq(sheave_smoother_finish(smoother, NULL, NULL), SHEAVE_OK);
    ck_assert(film_finish(&film) && film.rows == 5500 && film.count > 2000 && film.count < 5500);
    ck_assert_int_eq(film.frames[film.count - 1]->time, INT64_C(5999000000));
    for (int i = 0; i < film.count; i++) {
        double values[32], sds[32];
        sheave_smoother_read(smoother, film.frames[i]->time / 1000000, NULL, values, sds, NULL, NULL);
        assert_near(film.frames[i]->pose[0], values[0], 1e-12);
        assert_near(film.frames[i]->pose[film.layout.roots_at], sds[0], 1e-12);
    }
    film_free(&film);
    sheave_smoother_free(smoother);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_part_of_the_catalogue_draws_itself);
    tcase_add_test(tests, an_arm_has_its_tip_and_the_covariance_of_that);
    tcase_add_test(tests, a_wheel_turns_and_steers_and_touches_the_ground);
    tcase_add_test(tests, a_wheel_that_needs_no_radius_stands_on_the_same_ground_as_the_others);
    tcase_add_test(tests, a_line_goes_around_its_pulley);
    tcase_add_test(tests, a_catenary_lies_on_its_curve);
    tcase_add_test(tests, the_truth_of_one_angle_places_a_whole_linkage);
    tcase_add_test(tests, a_pendulum_swings_as_a_cosine_and_keeps_its_length);
    tcase_add_test(tests, a_double_pendulum_has_its_two_shapes);
    tcase_add_test(tests, a_thinned_film_keeps_real_rows_and_marks_what_fell_between);
    tcase_add_test(tests, a_smoothed_film_has_the_smoothed_places_and_sds);
}
