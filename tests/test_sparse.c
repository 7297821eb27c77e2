// The sparse step: its factorisation against LAPACK, and its estimates against those of the dense kernels.
#include "core/random.h"
#include "dynamics/sparse/sparse.h"
#include "observer/observer.h"
#include "support/rig.h"

#include <lapacke.h>

enum {
    EARLY = 13,
    LATE = 6,
    SIZE = PADDED(EARLY) + PADDED(LATE)
};

// [M A'; A 0], with ones on the diagonal of the padding. Each row of A has a column that no other has.
static void fill_saddle(Random *random, double density, double matrix[SIZE][SIZE], bool linked[SIZE][SIZE]) {
    for (int i = 0; i < SIZE; i++) {
        int row = i - PADDED(EARLY);
        bool late = row >= 0 && row < LATE;
        matrix[i][i] = i < EARLY ? 20 + random_uniform(random) : !late;
        for (int j = 0; (late || i < EARLY) && j < i && j < EARLY; j++) {
            linked[i][j] = linked[j][i] = late && j < LATE ? j == row : random_uniform(random) < density;
            matrix[i][j] = matrix[j][i] = linked[i][j] ? 0.5 + random_uniform(random) : 0;
        }
    }
}

START_TEST(a_saddle_point_system_is_solved_as_lapack_solves_it) {
    Random random = {(uint64_t)_i};
    double matrix[SIZE][SIZE] = {0}, found[SIZE], expected[SIZE];
    bool linked[SIZE][SIZE] = {0};
    fill_saddle(&random, 0.05 * _i, matrix, linked);
    Arena arena = {0};
    Ldl ldl = ldl_plan(&arena, *linked, EARLY, LATE);
    sparse_gather(&ldl.lower, *matrix, (DenseRows){0, SIZE, 0, SIZE});
    for (int i = 0; i < SIZE; i++) {
        ldl.pivots[i] = matrix[i][i];
        found[i] = expected[i] = random_normal(&random);
    }
    ldl_factor(&ldl);
    ldl_solve(&ldl, found);
    ck_assert_int_eq(LAPACKE_dgesv(LAPACK_COL_MAJOR, SIZE, 1, *matrix, SIZE, (int[SIZE]){0}, expected, SIZE), 0);
    for (int i = 0; i < SIZE; i++)
        assert_near(found[i], expected[i], 1e-10);
    arena_free(&arena);
}

// `count` masses, each hanging from the one that `parent` numbers. The last has a marker.
static const char *hanging(int count, int (*parent)(int), const char *line) {
    const char *bodies = "", *lines = "";
    double x[128] = {0}, z[128] = {0};
    for (int i = 1; i <= count; i++) {
        double angle = i % 2 ? 0.3 : -0.2;
        x[i] = x[parent(i)] + 0.5 * sin(angle);
        z[i] = z[parent(i)] - 0.5 * cos(angle);
        bodies = text_of("%s  p%d: {joint: point, mass: %g, start: {position: [%.15g, 0, %.15g], velocity: [0, 0, 0], "
                         "sd: 0.01}}\n",
                         bodies, i, 1 + 0.1 * i, x[i], z[i]);
        lines = text_of("%s  l%d: {from: %s, to: p%d, length: 0.5, %s}\n", lines, i,
                        parent(i) ? text_of("p%d", parent(i)) : "[0, 0, 0]", i, line);
    }
    return text_of("bodies:\n%selements:\n%ssensors: {mark: {type: marker, at: p%d, sd: 0.01}}\n", bodies, lines,
                   count);
}

static int in_a_chain(int i) {
    return i - 1;
}

static int in_a_tree(int i) {
    return i / 2;
}

static int side_by_side(int i) {
    return i > 3 ? i - 3 : 0;
}

static const SparseWork *work_of(const char *model) {
    return rig_observer(model, NULL)->observer->motion->sparse;
}

START_TEST(the_work_of_a_solve_grows_linearly) {
    int (*parent)(int) = _i ? in_a_tree : in_a_chain;
    const SparseWork *small = work_of(hanging(30, parent, "type: line")),
                     *large = work_of(hanging(90, parent, "type: line"));
    ck_assert(small && large);
    assert_near(large->solve.work / small->solve.work, 3, 0.2);
    ck_assert_int_eq(large->groups.count, 1);
}

START_TEST(small_mechanisms_keep_the_dense_kernels_and_separate_ones_are_found) {
    ck_assert_ptr_null(work_of("datasets/cable-robot/model.yaml"));
    ck_assert_ptr_null(work_of("datasets/swinging-platform/4-cables.yaml"));
    const SparseWork *work = work_of(hanging(30, side_by_side, "type: rod"));
    ck_assert_int_eq(work->groups.count, 3);
    ck_assert_int_eq(work->groups.states.largest, 60);
}

static void make_sparse(void *observer) {
    use_sparse_kernels(&((sheave_observer *)observer)->arena, ((sheave_observer *)observer)->motion);
}

// Gives two observers of one model: the first has the dense kernels, and the second the sparse.
static void make_pair(const char *model, const char *const *settings, Rig **pair) {
    for (int i = 0; i < 2; i++)
        pair[i] = rig_observer(model, settings);
    Motion *motion = pair[0]->observer->motion;
    if (motion->sparse) {
        motion->kernels = motion->sparse->dense;
        motion->formulation = motion->sparse->dense_formulation;
    } else {
        ck_assert_str_eq(motion->formulation->name, "uk");
        ck_assert(!arena_guard(&pair[1]->observer->arena, make_sparse, pair[1]->observer, NULL));
    }
}

// In sds, for values and for sds.
static void assert_alike(Rig **pair, double tolerance) {
    double values[2][256], sds[2][256];
    int count = sheave_model_count(pair[0]->model, SHEAVE_COLUMNS);
    ck_assert_int_le(count, 256);
    for (int i = 0; i < 2; i++)
        ck_assert(!sheave_observer_read(pair[i]->observer, values[i], sds[i], NULL));
    for (int k = 0; k < count; k++) {
        double allowed = tolerance * sds[0][k] + 1e-7;
        ck_assert_msg(fabs(values[1][k] - values[0][k]) <= allowed && fabs(sds[1][k] - sds[0][k]) <= allowed,
                      "%s is %.9g with sd %.9g, not %.9g with sd %.9g",
                      sheave_model_name(pair[0]->model, SHEAVE_COLUMNS, k), values[1][k], sds[1][k], values[0][k],
                      sds[0][k]);
    }
}

static void run_pair(Rig *truth, Rig **pair, int first, int end, double interval, double tolerance) {
    for (int row = first; row < end; row++) {
        rig_step(truth, row * interval);
        for (int i = 0; i < 2; i++) {
            rig_pass_on(truth, pair[i]);
            rig_step(pair[i], row * interval);
        }
        assert_alike(pair, tolerance);
    }
}

// The two differ by the terms that their series leave out. With feedback they take the same series.
START_TEST(hanging_masses_get_the_dense_estimate) {
    static const struct {
        int (*parent)(int);
        const char *line, *setting;
        double interval, tolerance;
    } cases[] = {
        {in_a_chain, "type: line", "solver.max_step=0.25 ms", 0.001, 1e-4},
        {in_a_chain, "type: line", "solver.max_step=10 ms", 0.01, 3e-3},
        {in_a_chain, "type: rod", "solver.stabilization=feedback", 0.005, 1e-6},
        {in_a_chain, "type: line", "filter.method=sqrt", 0.01, 3e-3},
        {in_a_chain, "type: line", "filter.adapt=true", 0.01, 3e-3},
        {in_a_tree, "type: line", "solver.max_step=0.25 ms", 0.001, 1e-4},
        {side_by_side, "type: rod", "solver.max_step=0.25 ms", 0.001, 1e-4},
        {in_a_chain, "type: line, stiffness: 1e4, damping: 5", "solver.integrator=explicit", 0.005, 1e-2},
        {in_a_chain, "type: line, stiffness: 1e4, damping: 5", "solver.integrator=implicit", 0.005, 1e-3},
    };
    const char *model = hanging(12, cases[_i].parent, cases[_i].line);
    Rig *pair[2];
    make_pair(model, SETTINGS(cases[_i].setting), pair);
    run_pair(rig_simulator(model, NULL, 1), pair, 0, 12, cases[_i].interval, cases[_i].tolerance);
    ck_assert(pair[1]->observer->motion->sparse_jacobian);
}

// Winches and unknown forces, slipping wheels, a full mass matrix, redundant rows, tolerances and slack lines.
START_TEST(every_kind_of_rig_gets_the_dense_estimate) {
    static const char *const rigs[] = {
        "cable-robot/model",          "tricycle/model",        "axle/model",    "double-pendulum/model",
        "swinging-platform/4-cables", "double-four-bar/model", "bicycle/model", "crowfoot/model"};
    const char *model = text_of("datasets/%s.yaml", rigs[_i]);
    Rig *pair[2];
    make_pair(model, SETTINGS("solver.max_step=0.5 ms"), pair);
    run_pair(rig_simulator(model, NULL, 2), pair, 0, 60, 0.005, 2e-3);
}

START_TEST(a_line_that_snaps_taut_gets_the_dense_estimate) {
    const char *model = hanging(8, in_a_chain, "type: line");
    const char *const *settings =
        SETTINGS("solver.max_step=0.5 ms", "elements.l8.length=0.53", "elements.l8.start=slack");
    Rig *pair[2];
    make_pair(model, settings, pair);
    ck_assert_double_eq(rig_value(rig_started(model, settings), "l8.tension"), 0);
    run_pair(rig_simulator(model, settings, 3), pair, 0, 40, 0.005, 1e-3);
    ck_assert_double_gt(rig_value(pair[1], "l8.tension"), 1);
}

START_TEST(a_covariance_that_ties_separate_parts_is_carried_whole) {
    enum {
        STATES = 36
    };
    const char *model = hanging(STATES / 6, side_by_side, "type: rod");
    Rig *pair[2], *truth = rig_simulator(model, NULL, 4);
    make_pair(model, SETTINGS("solver.max_step=0.25 ms"), pair);
    run_pair(truth, pair, 0, 2, 0.001, 1e-4);
    double covariance[STATES][STATES];
    ck_assert(!sheave_observer_get_state(pair[0]->observer, NULL, *covariance, NULL));
    for (int i = 0; i < STATES; i++)
        for (int j = 0; j < STATES; j++)
            covariance[i][j] += 1e-3 * sin(i) * sin(j);
    for (int i = 0; i < 2; i++)
        ck_assert(!sheave_observer_set_state(pair[i]->observer, NULL, *covariance, NULL));
    run_pair(truth, pair, 2, 10, 0.001, 1e-4);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_saddle_point_system_is_solved_as_lapack_solves_it, 0, 10);
    tcase_add_loop_test(tests, the_work_of_a_solve_grows_linearly, 0, 2);
    tcase_add_test(tests, small_mechanisms_keep_the_dense_kernels_and_separate_ones_are_found);
    tcase_add_loop_test(tests, hanging_masses_get_the_dense_estimate, 0, 9);
    tcase_add_loop_test(tests, every_kind_of_rig_gets_the_dense_estimate, 0, 8);
    tcase_add_test(tests, a_line_that_snaps_taut_gets_the_dense_estimate);
    tcase_add_test(tests, a_covariance_that_ties_separate_parts_is_carried_whole);
}
