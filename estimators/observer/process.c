// The process model, for hosts that look ahead or bring a filter of their own.
#include "observer/chain.h"
#include "observer/hypotheses.h"

#include <string.h>

static void unpad(const sheave_observer *observer, double *to, const double *from) {
    for (ptrdiff_t i = 0; to && i < observer->states; i++)
        memcpy(to + i * observer->states, from + i * PADDED(observer->states),
               sizeof(double) * (size_t)observer->states);
}

sheave_status sheave_observer_get_state(sheave_observer *observer, double *state, double *covariance,
                                        sheave_error *error) {
    TRY(observer_check_started(observer, error));
    if (state)
        memcpy(state, motion_state(observer->motion), sizeof(double) * (size_t)observer->states);
    if (covariance) {
        unpad(observer, covariance, observer->filter.method->covariance(&observer->filter));
        add_spread(observer, covariance, observer->states);
    }
    return SHEAVE_OK;
}

static sheave_status check_state(const sheave_observer *observer, const double *state, const double *covariance,
                                 sheave_error *error) {
    ptrdiff_t n = observer->states;
    for (ptrdiff_t i = 0; i < n; i++) {
        bool sound = !state || isfinite(state[i]);
        for (ptrdiff_t j = 0; covariance && j < n; j++)
            sound &= isfinite(covariance[i * n + j]) && covariance[i * n + i] > -1e-12;
        if (!sound)
            return fail(error, SHEAVE_BAD_INPUT, "the value or variance of %s is not finite, or negative; give numbers",
                        sheave_model_name(observer->model, SHEAVE_STATES, (int)i));
    }
    return SHEAVE_OK;
}

sheave_status sheave_observer_set_state(sheave_observer *observer, const double *state, const double *covariance,
                                        sheave_error *error) {
    TRY(observer_check_started(observer, error));
    TRY(check_state(observer, state, covariance, error));
    ptrdiff_t n = observer->states;
    if (state) {
        memcpy(motion_state(observer->motion), state, sizeof(double) * (size_t)n);
        motion_track(observer->motion);
    }
    if (covariance) {
        for (ptrdiff_t i = 0; i < n; i++)
            for (ptrdiff_t j = 0; j < n; j++)
                observer->matrices[0][i * PADDED(n) + j] = (covariance[i * n + j] + covariance[j * n + i]) / 2;
        observer->filter.method->set_covariance(&observer->filter, observer->matrices[0]);
        if (observer->missed)
            memset(observer->missed, 0, missed_size(observer));
    }
    hypotheses_drop_rivals(observer);
    observer->revision++;
    observer->breaks++;
    return SHEAVE_OK;
}

static sheave_status begin_trial(sheave_observer *observer, int64_t time, sheave_error *error) {
    TRY(observer_check_started(observer, error));
    if (time < observer->ledger->time ||
        seconds_between(observer->ledger->time, time) > observer->model->methods.max_gap)
        return fail(error, SHEAVE_BAD_ARGUMENT,
                    "the time is before the last step's, or more than filter.max_gap after it; give one in between");
    memento_save(observer, observer->undo);
    return SHEAVE_OK;
}

sheave_status sheave_observer_predict(sheave_observer *observer, int64_t time, double *values, double *sds,
                                      sheave_error *error) {
    TRY(begin_trial(observer, time, error));
    spread_fold(observer);
    sheave_status status = observer_advance(observer, time, true, error);
    if (status == SHEAVE_OK)
        status = observer_read_columns(observer, &observer->filter, values, sds, error);
    memento_restore(observer, observer->undo);
    spread_refresh(observer);
    return status;
}

// The prediction starts from zero covariance, so the covariance at its end is the process noise.
sheave_status sheave_observer_transition(sheave_observer *observer, int64_t time, double *state, double *jacobian,
                                         double *noise, sheave_error *error) {
    TRY(begin_trial(observer, time, error));
    Chain chain = {.states = observer->states, .map = observer->matrices[0], .spare = observer->matrices[1]};
    chain_begin(&chain);
    memset(observer->filter.uncertainty, 0, square_size(observer));
    observer->spread_rows = 0;
    observer_take_inputs(observer, time);
    observer->recorder = &chain.recorder;
    sheave_status status = observer_advance(observer, time, false, error);
    observer->recorder = NULL;
    if (status == SHEAVE_OK) {
        chain_end(&chain);
        unpad(observer, jacobian, chain.map);
        status = sheave_observer_get_state(observer, state, noise, error);
    }
    memento_restore(observer, observer->undo);
    spread_refresh(observer);
    return status;
}

sheave_status sheave_observer_measurement(sheave_observer *observer, int sensor, double *value, double *jacobian,
                                          sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_SENSORS, sensor, error));
    TRY(observer_check_started(observer, error));
    const sheave_model *model = observer->model;
    const ProbeRow *probed = &model->readings.rows[sensor];
    if (!motion_probe(observer->motion, &model->readings, probed->solution_at >= 0, true))
        return motion_report(observer->motion, error);
    if (!isfinite(observer->motion->memory[probed->value_at]))
        return motion_report_undefined(observer->motion, sheave_model_name(model, SHEAVE_SENSORS, sensor), error);
    if (value)
        *value = observer->motion->memory[probed->value_at];
    if (jacobian) {
        SparseRow row = motion_row(observer->motion, probed);
        memset(jacobian, 0, sizeof(double) * (size_t)observer->states);
        for (int k = 0; k < row.count; k++)
            jacobian[row.columns[k]] = row.values[k];
    }
    return SHEAVE_OK;
}
