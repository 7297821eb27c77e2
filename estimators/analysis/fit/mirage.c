// Finds information that is not there. A linearised run takes its own estimate for the truth, noise and all, and so can
// seem to determine what only the noise levels depend on: the mass of a pendulum whose unknown torque has any size.
//
// The test is to displace the parameters, linearise and tune again, and see whether the logs bring them back. What they
// do not bring back is a direction in which the slopes are scaled down to the share that they did.
#include "analysis/fit/tuning.h"

#include <string.h>

// The first displacement, in sds of the estimate; and what is left of it by rounding, by the search and by curvature.
static const double DISPLACEMENT = 4, LEFT_ANYWAY = 0.7;

// If more than this share comes back, the scatter of the readings covers the rest.
static const double MOSTLY = 0.5;

typedef struct Probing {
    Fitting *fitting;
    double *base, *levels; // the best parameters, and the levels with them
    double *gram;          // about there
    double *move, *left;   // [parameters] a displacement, and what the logs leave of it
    double *pull;          // [parameters]
} Probing;

static void lay_out(void *context) {
    Probing *probing = context;
    Fitting *fitting = probing->fitting;
    double **vectors[] = {&probing->base, &probing->move, &probing->left, &probing->pull};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = NEW(fitting->arena, double, fitting->place.n);
    probing->levels = NEW(fitting->arena, double, fitting->noise.n);
    probing->gram = NEW(fitting->arena, double, gram_size(fitting->place.n));
}

// Leaves the logs' curvature times `b` in the probing's `pull`, and gives its product with `a`.
static double product(const Probing *probing, const double *a, const double *b) {
    int n = probing->fitting->place.n;
    double sum = 0;
    for (int i = 0; i < n; i++) {
        probing->pull[i] = gram_slope(probing->gram, n, b, i) - gram_at(probing->gram, n, 1 + i, 0);
        sum += a[i] * probing->pull[i];
    }
    return sum;
}

static void return_to_base(const Probing *probing) {
    Fitting *fitting = probing->fitting;
    memcpy(fitting->place.x, probing->base, sizeof(double) * (size_t)fitting->place.n);
    memcpy(fitting->noise.x, probing->levels, sizeof(double) * (size_t)fitting->noise.n);
}

static sheave_status tune_finely(Fitting *fitting, sheave_error *error) {
    fitting->tuner->finely = true;
    sheave_status status = tune_levels(fitting, false, error);
    fitting->tuner->finely = false;
    return status;
}

// Of the last recording.
static sheave_status find_base(Probing *probing, sheave_error *error) {
    Fitting *fitting = probing->fitting;
    const Tuner *tuner = fitting->tuner;
    for (int i = 0; i < fitting->place.n; i++)
        fitting->place.x[i] -= tuner->last_step[i];
    TRY(tune_finely(fitting, error));
    for (int i = 0; i < fitting->place.n; i++)
        probing->base[i] = fitting->place.x[i] + tuner->best.step[i];
    memcpy(probing->levels, fitting->noise.x, sizeof(double) * (size_t)fitting->noise.n);
    memcpy(probing->gram, tuner->best.gram, sizeof(double) * gram_size(fitting->place.n));
    return_to_base(probing);
    return SHEAVE_OK;
}

// So many sds in each direction that the logs seem to determine, with signs that depend on the turn: R'R G R' signs.
static void choose_move(const Probing *probing, int turn) {
    int n = probing->fitting->place.n;
    Quadratic *quadratic = &probing->fitting->tuner->trial.parameters;
    quadratic_of_gram(quadratic, probing->gram, probing->base);
    quadratic_inverse_root(quadratic);
    const double *root = quadratic->factor;
    memset(probing->left, 0, sizeof(double) * (size_t)n);
    memset(probing->move, 0, sizeof(double) * (size_t)n);
    for (int at = 0; at < n * n; at++)
        probing->left[at % n] += (at / n % 2 && turn % 2 ? -DISPLACEMENT : DISPLACEMENT) * root[at];
    product(probing, probing->left, probing->left);
    for (int k = 0; k < n; k++) {
        double along = 0;
        for (int j = 0; j < n; j++)
            along += root[k * n + j] * probing->pull[j];
        for (int j = 0; j < n; j++)
            probing->move[j] += along * root[k * n + j];
    }
}

// Goes at most half the way to a bound. Where the filter fails there, the logs mind the move, and leave none of it.
static sheave_status try_move(const Probing *probing, sheave_error *error) {
    Fitting *fitting = probing->fitting;
    Unknowns *place = &fitting->place;
    for (int i = 0; i < place->n; i++) {
        double low = (place->low[i] - probing->base[i]) / 2, high = (place->high[i] - probing->base[i]) / 2;
        probing->move[i] = fmin(fmax(probing->move[i], low), high);
        place->x[i] = probing->base[i] + probing->move[i];
    }
    sheave_error failure = {0};
    sheave_status status = sample_record(fitting, &failure);
    if (status == SHEAVE_OK)
        status = tune_finely(fitting, &failure);
    for (int i = 0; i < place->n; i++)
        probing->left[i] = status == SHEAVE_OK ? probing->move[i] + fitting->tuner->best.step[i] : 0;
    return_to_base(probing);
    if (status == SHEAVE_ESTIMATE_FAILED)
        return sample_record(fitting, error);
    return status == SHEAVE_OK ? status : fail(error, status, "%s", failure.message);
}

// Multiplies the slopes by  I - (1 - root of the share) m (G m)' / m'G m,  with m the move and G the curvature.
static void scale_slopes(const Probing *probing, double share) {
    int n = probing->fitting->place.n;
    double scale = (1 - sqrt(share)) / product(probing, probing->move, probing->move);
    for (double *row = probing->fitting->mixing; row < probing->fitting->mixing + (ptrdiff_t)n * n; row += n) {
        double along = 0;
        for (int j = 0; j < n; j++)
            along += row[j] * probing->move[j];
        for (int j = 0; j < n; j++)
            row[j] -= scale * along * probing->pull[j];
    }
}

// Moves again along what was left, by the same number of sds or by a tenth of the prior's, whichever is further.
static sheave_status confirm(const Probing *probing, bool *found, sheave_error *error) {
    int n = probing->fitting->place.n;
    double largest = 0;
    for (int i = 0; i < n; i++)
        largest = fmax(largest, fabs(probing->left[i]));
    double scale = fmax(DISPLACEMENT / sqrt(product(probing, probing->left, probing->left)), 0.1 / largest);
    for (int i = 0; i < n; i++)
        probing->move[i] = fmin(scale, 1.5 / largest) * probing->left[i];
    TRY(try_move(probing, error));
    double claimed = product(probing, probing->move, probing->move);
    double unreal = product(probing, probing->left, probing->move);
    for (int i = 0; i < n; i++)
        unreal += probing->left[i] * probing->move[i];
    double share = 1 - unreal / claimed;
    *found = share < MOSTLY && claimed > 1;
    if (*found)
        scale_slopes(probing, fmax(share - 2 * LEFT_ANYWAY / sqrt(claimed), 0));
    return SHEAVE_OK;
}

sheave_status dispel_mirages(Fitting *fitting, sheave_error *error) {
    Probing probing = {.fitting = fitting};
    TRY(arena_guard(fitting->arena, lay_out, &probing, error));
    bool found = true;
    for (int turn = 0; found && turn < fitting->place.n; turn++) {
        TRY(find_base(&probing, error));
        choose_move(&probing, turn);
        TRY(try_move(&probing, error));
        found = product(&probing, probing.left, probing.left) > LEFT_ANYWAY * LEFT_ANYWAY;
        if (found)
            TRY(confirm(&probing, &found, error));
        if (found)
            TRY(settle(fitting, error));
    }
    return SHEAVE_OK;
}
