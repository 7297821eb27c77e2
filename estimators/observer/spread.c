// The part of the error that the filter's covariance does not hold, as a few vectors v that each add v v' to it: the
// way from the leader to each rival, times the root of the rival's probability, and the travel that an encoder has
// missed.
#include "linalg/covariance_kernel.h"
#include "observer/hypotheses.h"

#include <string.h>

static double *spread_row(const sheave_observer *observer, ptrdiff_t index) {
    return observer->spread + index * PADDED(observer->states);
}

static double *add_row(sheave_observer *observer) {
    double *row = spread_row(observer, observer->spread_rows++);
    row_clear(row, PADDED(observer->states));
    return row;
}

static void add_rivals(sheave_observer *observer) {
    const Ranking *ranking = &observer->hypotheses->ranking;
    const double *leader = motion_state(observer->motion);
    double total = 0;
    for (int slot = 0; slot < slot_count(observer); slot++)
        total += exp(ranking->log_weights[slot]);
    for (int slot = 0; slot < slot_count(observer); slot++) {
        if (!is_alive(ranking, slot) || slot == ranking->leader)
            continue;
        double *row = add_row(observer), root = sqrt(exp(ranking->log_weights[slot]) / total);
        const double *rival = slot_state(observer, slot);
        for (int i = 0; i < observer->states; i++)
            row[i] = root * wrapped(rival[i] - leader[i], observer->model->states[i].is_angle ? 2 * M_PI : 0);
    }
}

void spread_refresh(sheave_observer *observer) {
    observer->spread_rows = 0;
    if (has_rivals(observer))
        add_rivals(observer);
    for (ptrdiff_t k = 0; observer->ledger->losses && k < missed_rows(observer->model); k++)
        row_scaled(add_row(observer), 1, observer->missed + k * PADDED(observer->states), PADDED(observer->states));
}

double spread_variance(const sheave_observer *observer, SparseRow row) {
    double variance = 0;
    for (int k = 0; k < observer->spread_rows; k++)
        variance += pow(sparse_row_dot(row, spread_row(observer, k)), 2);
    return variance;
}

double spread_of_state(const sheave_observer *observer, int state) {
    return spread_variance(observer, (SparseRow){1, &state, &(double){1}});
}

void add_spread_covariances(const sheave_observer *observer, SparseRow row, double *covariances) {
    for (int k = 0; k < observer->spread_rows; k++)
        add_scaled(covariances, sparse_row_dot(row, spread_row(observer, k)), spread_row(observer, k),
                   PADDED(observer->states));
}

void add_spread(const sheave_observer *observer, double *covariance, int stride) {
    for (int k = 0; k < observer->spread_rows; k++) {
        const double *row = spread_row(observer, k);
        for (ptrdiff_t i = 0; i < observer->states; i++)
            for (ptrdiff_t j = 0; j < observer->states; j++)
                covariance[i * stride + j] += row[i] * row[j];
    }
}

void spread_fold(sheave_observer *observer) {
    if (!observer->spread_rows)
        return;
    double *covariance = observer->matrices[0];
    memcpy(covariance, observer->filter.method->covariance(&observer->filter), square_size(observer));
    add_spread(observer, covariance, PADDED(observer->states));
    observer->filter.method->set_covariance(&observer->filter, covariance);
    observer->spread_rows = 0;
}
