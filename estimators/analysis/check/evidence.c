#include "analysis/check/evidence.h"

#include "analysis/fit/intervals.h"
#include "core/random.h"

#include <cblas.h>
#include <string.h>

// See disputed_directions(). With four probes, a hidden direction stays under this once in 5,000 times.
static const double LEAST_DISPUTE = 0.1;

// ---- Recording the centre's updates ----

static void transformed(Recorder *recorder, const Transition *transition) {
    Recorder *chain = &((Evidence *)recorder)->chain.recorder;
    chain->transformed(chain, transition);
}

static void updated(Recorder *recorder, SparseRow row, const double *gain, double innovation, double variance) {
    Evidence *evidence = (Evidence *)recorder;
    Chain *chain = &evidence->chain;
    evidence->updates[evidence->recorded + chain->readings] = (RecordedUpdate){variance, -1};
    chain->recorder.updated(&chain->recorder, row, gain, innovation, variance);
    for (int i = 0; i < chain->states; i++)
        evidence->touched[i] |= gain[i] != 0;
}

static void started(Recorder *recorder) {
    Recorder *chain = &((Evidence *)recorder)->chain.recorder;
    chain->started(chain);
}

Evidence *evidence_create(Arena *arena, const sheave_model *model, int64_t rows, Dense directions, bool corrects) {
    int most = most_updates(&(sheave_observer){.model = model, .sensors = sheave_model_count(model, SHEAVE_SENSORS)});
    size_t n = (size_t)directions.columns, room = (size_t)(rows < STRETCH_ROWS ? rows : STRETCH_ROWS) * (size_t)most;
    Evidence *evidence = NEW(arena, Evidence, 1);
    *evidence = (Evidence){.recorder = {.transformed = transformed, .updated = updated, .started = started},
                           .chain = {.states = (int)n,
                                     .map = NEW(arena, double, n *PADDED(n)),
                                     .spare = NEW(arena, double, n *PADDED(n)),
                                     .evidence = NEW(arena, double, PADDED(n))},
                           .directions = directions,
                           .corrects = corrects,
                           .curvature = dense_zeros(arena, (int)n, (int)n),
                           .dispute = dense_zeros(arena, directions.rows, (int)n),
                           .touched = NEW(arena, bool, n),
                           .updates = NEW(arena, RecordedUpdate, room),
                           .gradients = NEW(arena, double, room *PADDED(n))};
    return evidence;
}

static void record_from(Evidence *evidence, int recorded) {
    evidence->recorded = recorded;
    evidence->chain.readings = 0;
    evidence->chain.sensitivities = evidence->gradients + (ptrdiff_t)recorded * PADDED(evidence->chain.states);
}

void evidence_begin(Evidence *evidence, sheave_observer *centre, const double *effects) {
    Chain *chain = &evidence->chain;
    chain_begin(chain);
    chain->fresh = false;
    for (ptrdiff_t i = 0, n = chain->states; i < n; i++)
        memcpy(chain->map + i * PADDED(n), effects + i * n, sizeof(double) * (size_t)n);
    record_from(evidence, 0);
    centre->recorder = &evidence->recorder;
}

// Matches the row's updates to its sensors. They come in the sensors' order, and each is recognised by its variance.
void evidence_end_row(Evidence *evidence, const sheave_observer *centre, int64_t row) {
    RecordedUpdate *update = evidence->updates + evidence->recorded, *end = update + evidence->chain.readings;
    for (int i = 0; i < centre->sensors; i++) {
        const Track *track = &centre->tracks[i];
        if (track->outcome != SHEAVE_READING_USED)
            continue;
        while (update < end && update->variance != track->innovation_variance)
            update++;
        if (update < end)
            update++->reading = row * centre->sensors + i;
    }
    record_from(evidence, evidence->recorded + evidence->chain.readings);
}

// ---- Comparing them with the copies' ----

// The directions are orthonormal wherever `gradient` is changed, so that one's correction leaves the others alone.
static void compare_copies(Evidence *evidence, Innovation *const *variants, int64_t at, double *gradient) {
    int n = evidence->directions.columns;
    const Innovation *centre = &variants[0][at];
    for (int k = 0; k < evidence->directions.rows; k++) {
        const Innovation *copy = &variants[1 + k][at];
        const double *direction = dense_row(evidence->directions, k);
        if (!(copy->sd > 0))
            continue;
        double miss = (centre->error - copy->error) / (centre->sd * NUDGE) - cblas_ddot(n, gradient, 1, direction, 1);
        if (evidence->corrects)
            cblas_daxpy(n, miss, direction, 1, gradient, 1);
        else
            cblas_daxpy(n, miss, gradient, 1, dense_row(evidence->dispute, k), 1);
    }
}

void evidence_take(Evidence *evidence, const Stretch *stretch, int centre, int sensors) {
    int n = evidence->chain.states;
    for (ptrdiff_t i = 0; i < evidence->recorded; i++)
        if (evidence->updates[i].reading >= 0)
            compare_copies(evidence, stretch->innovations + centre,
                           evidence->updates[i].reading - stretch->first_row * sensors,
                           evidence->gradients + i * PADDED(n));
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, n, evidence->recorded, 1, evidence->gradients, PADDED(n), 1,
                evidence->curvature.entries, n);
    record_from(evidence, 0);
}

Dense evidence_covariance(Arena *arena, const Evidence *evidence) {
    int n = evidence->curvature.rows;
    Quadratic quadratic = quadratic_create(arena, n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            quadratic.curvature[i * n + j] = quadratic.curvature[j * n + i] =
                (i == j) + dense_row(evidence->curvature, i)[j];
    return (Dense){n, n, covariance_of(arena, &quadratic)};
}

Dense probing_directions(Arena *arena, int count, int n) {
    Random random = {1};
    Dense directions = dense_zeros(arena, count, n);
    for (int i = 0; i < count * n; i++)
        directions.entries[i] = random_normal(&random);
    return directions;
}

// If a symmetry hides the unit vector u, the copies see nothing of it, and W - A V holds -A u u'V. So the regression of
// W - A V on A holds -u u'V, in which each probe has a share of size 1.
Dense disputed_directions(Arena *arena, const Evidence *evidence, Dense covariance) {
    Dense regression = dense_product(arena, evidence->dispute, covariance);
    Svd svd = svd_of(arena, regression, 0);
    int count = 0;
    while (count < svd.rank && svd.values[count] > LEAST_DISPUTE * sqrt(regression.rows))
        count++;
    return dense_rows(svd.right, 0, count);
}
