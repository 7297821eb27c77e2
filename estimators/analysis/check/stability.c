#include "analysis/check/stability.h"

#include "analysis/check/steady.h"
#include "analysis/feed.h"
#include "model/model.h"
#include "observer/inspection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Relative to the largest singular value: a departure that changes nothing by more than this is neutral.
static const double NEUTRAL_TOLERANCE = 1e-12;

// Growth rates, in 1/s, below which a mode does not count as unstable. A free motion has the double eigenvalue 0, which
// an error e splits into two of the size sqrt(e). So the threshold depends on how steady the motion is.
static const double EXACT_DOUBT = 1e-7, TURNING_DOUBT = 1e-3, UNSTEADY_DOUBT = 0.1, ROUNDING_MISS = 1e-9;
static const double SLOWEST_OSCILLATION = 0.01;

// A stated start this close to the placed observer, in metres or radians, is the same start.
static const double SAME_PLACE = 0.1;

// The departures that keep to the constraints, as orthonormal rows. Rolling restricts the rates but not the places.
static Dense admissible_departures(Arena *arena, const sheave_model *model, sheave_observer *observer) {
    int n = model_coordinates(model), rows = model->shape.rows, placing = model->shape.position_rows;
    Dense jacobian = dense_zeros(arena, placing + rows, 2 * n), by_rates = dense_zeros(arena, rows, n);
    sheave_error error;
    insist(arena, observer_constraint_jacobian(observer, jacobian.entries, &error), &error);
    for (int i = 0; i < rows; i++)
        memcpy(dense_row(by_rates, i), dense_row(jacobian, placing + i) + n, sizeof(double) * (size_t)n);
    int rank = svd_of(arena, dense_rows(by_rates, 0, placing), CONSTRAINT_RANK_TOLERANCE).rank +
               svd_of(arena, by_rates, CONSTRAINT_RANK_TOLERANCE).rank;
    return dense_rows(svd_of(arena, jacobian, 0).right, rank, 2 * n);
}

// Takes away the departures that change nothing, such as a vehicle's place; then those that change only these, such as
// its heading; and so on. Left in, their repeated zeros would blur an eigenvalue that crosses zero.
static Dense without_neutral(Arena *arena, Dense dynamics, Dense departures) {
    for (;;) {
        Svd svd = svd_of(arena, dense_within(arena, dynamics, departures), NEUTRAL_TOLERANCE);
        if (svd.rank == departures.rows)
            return departures;
        departures = dense_product(arena, dense_rows(svd.right, 0, svd.rank), departures);
    }
}

// `shape` has a row for the real part and, for an oscillation, one for the imaginary.
static const char *leading_coordinate(const sheave_model *model, Dense shape) {
    int leader = 0, n = model_coordinates(model);
    double largest = 0;
    for (int i = 0; i < 2 * n && (i != n || largest < 1e-6); i++) {
        double size = hypot(shape.entries[i], shape.rows > 1 ? dense_row(shape, 1)[i] : 0);
        leader = size > largest ? i % n : leader;
        largest = fmax(largest, size);
    }
    return sheave_model_name(model, SHEAVE_STATES, leader);
}

static const double *coordinates_of(Arena *arena, Dense shape) {
    size_t n = (size_t)shape.columns / 2;
    double *coordinates = NEW(arena, double, 2 * n);
    for (int i = 0; i < shape.rows; i++)
        memcpy(coordinates + (size_t)i * n, dense_row(shape, i), sizeof(double) * n);
    return coordinates;
}

static int by_frequency(const void *a, const void *b) {
    double difference = ((const Mode *)a)->frequency - ((const Mode *)b)->frequency;
    return (difference > 0) - (difference < 0);
}

static double doubt_of(const SteadyMotion *motion) {
    double doubt = (motion->turning ? TURNING_DOUBT : EXACT_DOUBT) + 3 * sqrt(fmax(motion->miss - ROUNDING_MISS, 0));
    return fmin(doubt, UNSTEADY_DOUBT);
}

Stability stability_of(Arena *arena, const sheave_model *model, sheave_observer *observer) {
    SteadyMotion motion = steady_motion_of(arena, model, observer);
    Stability stability = {motion.miss <= STEADY_MISS, motion.moving, .turning = motion.turning};
    Dense admissible = admissible_departures(arena, model, observer);
    Dense departures = without_neutral(arena, motion.dynamics, admissible);
    Eigensystem eigen = eigensystem_of(arena, dense_within(arena, motion.dynamics, departures));
    Dense shapes = dense_product(arena, eigen.vectors, departures);
    stability.neutral = admissible.rows - departures.rows;
    double doubt = doubt_of(&motion);
    for (int i = 0; i < departures.rows; i++) {
        double real = eigen.real[i], imaginary = eigen.imaginary[i], size = hypot(real, imaginary);
        bool grows = real > doubt + 1e-9 * size && (stability.steady || imaginary == 0);
        if (fabs(real) <= doubt && fabs(imaginary) <= SLOWEST_OSCILLATION) {
            stability.neutral++;
        } else if (imaginary >= 0) {
            Dense shape = dense_rows(shapes, i, i + 1 + (imaginary > 0));
            const char *leader = leading_coordinate(model, shape);
            *PUSH(arena, stability.modes) =
                (Mode){real, imaginary, size / (2 * M_PI), -real / size, leader, coordinates_of(arena, shape)};
            if (grows)
                texts_include(arena, &stability.unstable, leader);
        }
    }
    if (stability.modes.count > 1)
        qsort(stability.modes.items, (size_t)stability.modes.count, sizeof(Mode), by_frequency);
    return stability;
}

const Mode *weakest_mode(const Stability *stability) {
    const Mode *weakest = NULL;
    FOR_EACH (mode, stability->modes)
        weakest = !weakest || mode->real > weakest->real ? mode : weakest;
    return weakest;
}

// ---- At a model's start ----

typedef struct Linearising {
    Arena scratch, *arena;
    const sheave_model *model;
    sheave_observer *observer;
    const sheave_observer *placed;
    Stability stability;
} Linearising;

static void analyse(void *context) {
    Linearising *attempt = context;
    attempt->stability = stability_of(&attempt->scratch, attempt->model, attempt->observer);
}

static void keep(void *context) {
    Linearising *attempt = context;
    Stability found = attempt->stability, *kept = &attempt->stability;
    *kept = (Stability){found.steady, found.moving, found.turning, .neutral = found.neutral};
    size_t states = (size_t)attempt->model->shape.states;
    kept->state =
        memcpy(NEW(attempt->arena, double, states), observer_state(attempt->observer), sizeof(double) * states);
    FOR_EACH (mode, found.modes) {
        mode->coordinate = arena_print(attempt->arena, "%s", mode->coordinate);
        size_t count = 2 * (size_t)model_coordinates(attempt->model);
        mode->shape = memcpy(NEW(attempt->arena, double, count), mode->shape, sizeof(double) * count);
        *PUSH(attempt->arena, kept->modes) = *mode;
    }
    for (int i = 0; i < found.unstable.count; i++)
        texts_add(attempt->arena, &kept->unstable, arena_print(attempt->arena, "%s", found.unstable.items[i]));
}

static sheave_status attempt_start(Linearising *attempt, const Feed *feed, RowSource *log, sheave_error *error) {
    sheave_observer_reset(attempt->observer);
    TRY(feed_until_started(feed, attempt->observer, log, error));
    return arena_guard(&attempt->scratch, analyse, attempt, error);
}

static bool agrees_with_readings(const Linearising *attempt) {
    bool agrees = true;
    for (int i = 0; attempt->placed && i < model_coordinates(attempt->model); i++)
        agrees &= fabs(observer_state(attempt->placed)[i] - observer_state(attempt->observer)[i]) < SAME_PLACE;
    return agrees;
}

static sheave_status analyse_start(Linearising *attempt, Feed *feed, RowSource *log, sheave_error *error) {
    TRY(feed_create(attempt->model, feed, error));
    TRY(sheave_observer_create(attempt->model, NULL, &attempt->observer, error));
    if (attempt_start(attempt, &(Feed){.inputs = feed->inputs}, log, NULL) != SHEAVE_OK || !attempt->stability.steady ||
        !agrees_with_readings(attempt))
        TRY(attempt_start(attempt, feed, log, error));
    return arena_guard(attempt->arena, keep, attempt, error);
}

sheave_status stability_of_start(Arena *arena, const sheave_model *model, RowSource *log, const sheave_observer *placed,
                                 Stability *stability, sheave_error *error) {
    Linearising attempt = {.arena = arena, .model = model, .placed = placed};
    Feed feed = {0};
    sheave_status status = analyse_start(&attempt, &feed, log, error);
    *stability = status == SHEAVE_OK ? attempt.stability : (Stability){0};
    sheave_observer_free(attempt.observer);
    feed_free(&feed);
    arena_free(&attempt.scratch);
    return status;
}
