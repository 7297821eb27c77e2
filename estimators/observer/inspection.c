#include "observer/inspection.h"

#include "observer/hypotheses.h"

#include <string.h>

const double *observer_state(const sheave_observer *observer) {
    return motion_state(observer->motion);
}

const ConstraintRow *observer_constraint_rows(sheave_observer *observer, int *count) {
    *count = observer->motion->shape.rows;
    for (int i = 0; i < *count; i++) {
        observer->rows[i] = observer->model->rows[i];
        observer->rows[i].taut = motion_modes(observer->motion)[i] != 0;
    }
    return observer->rows;
}

static void copy_block(double *to, const double *from, ptrdiff_t stride, ptrdiff_t rows, ptrdiff_t columns) {
    for (ptrdiff_t i = 0; i < rows; i++)
        memcpy(to + i * columns, from + i * stride, sizeof(double) * (size_t)columns);
}

sheave_status observer_constraint_matrix(sheave_observer *observer, double *matrix, sheave_error *error) {
    TRY(observer_check_started(observer, error));
    const Shape *shape = &observer->motion->shape;
    motion_run(observer->motion, TAPE_MOTION);
    copy_block(matrix, observer->motion->memory + shape->matrix_at, PADDED(shape->coordinates), shape->rows,
               shape->coordinates);
    return SHEAVE_OK;
}

sheave_status observer_constraint_jacobian(sheave_observer *observer, double *jacobian, sheave_error *error) {
    TRY(observer_check_started(observer, error));
    Motion *motion = observer->motion;
    const Shape *shape = &motion->shape;
    ptrdiff_t width = 2 * (ptrdiff_t)shape->coordinates, stride = PADDED(shape->states);
    motion_run(motion, TAPE_CONSTRAINTS);
    for (int i = 0; i < shape->position_rows + shape->rows; i++) {
        bool on_position = i < shape->position_rows;
        ptrdiff_t row = on_position ? i : i - shape->position_rows;
        const double *own = motion->memory + (on_position ? shape->position_jacobian_at : shape->velocity_jacobian_at);
        for (ptrdiff_t j = 0; j < width; j++)
            jacobian[i * width + j] = motion_modes(motion)[row] * own[row * stride + j];
    }
    return SHEAVE_OK;
}

static bool solve_ahead(Motion *motion, const Probe *probe, double lead) {
    if (!motion_probe(motion, probe, true, false))
        return false;
    for (int i = 0; i < motion->shape.moving; i++)
        motion_state(motion)[i] += lead * motion_state_rate(motion, i);
    motion->memory[motion->shape.time_at] += lead;
    return motion_probe(motion, probe, true, false);
}

sheave_status observer_linear_dynamics(sheave_observer *observer, double lead, double *rates, double *matrix,
                                       sheave_error *error) {
    TRY(observer_check_started(observer, error));
    Motion *motion = observer->motion;
    int size = 2 * motion->shape.coordinates;
    memento_save(observer, observer->undo);
    sheave_status status =
        solve_ahead(motion, &observer->model->readings, lead) ? SHEAVE_OK : motion_report(motion, error);
    if (status == SHEAVE_OK) {
        for (int i = 0; i < size; i++)
            rates[i] = motion_state_rate(motion, i);
        motion_linearize(motion);
        copy_block(matrix, motion->memory + motion->shape.rates_at, motion->shape.stride, size, size);
    }
    memento_restore(observer, observer->undo);
    return status;
}

static const double *latest_readings(sheave_observer *observer, int64_t time) {
    motion_run(observer->motion, TAPE_SENSORS);
    for (int i = 0; i < observer->sensors; i++) {
        const Sensor *sensor = &observer->model->sensors[i];
        Track *track = &observer->tracks[i];
        double predicted = observer->motion->memory[observer->model->readings.rows[i].value_at];
        if (observer->fed[observer->inputs + i].present) {
            track_reading(sensor, track, observer->fed[observer->inputs + i], predicted);
            watch_reading(&track->watch, time);
            if (track->wants_zero)
                track_zero(sensor, track, predicted);
        }
        bool usable = track->watch.readings && track->watch.last_time == time && !sensor->sees_motion;
        observer->first_readings[i] = usable ? track->reading : NAN;
    }
    return observer->first_readings;
}

sheave_status observer_follow_readings(sheave_observer *observer, int64_t time, bool *determined, sheave_error *error) {
    Motion *motion = observer->motion;
    if (!observer->ledger->started)
        TRY(sheave_observer_step(observer, time, error));
    hypotheses_drop_rivals(observer);
    observer_take_inputs(observer, time);
    motion_aim(motion, observer->histories, time, 0);
    motion_hold_inputs(motion, observer->histories);
    const double *readings = latest_readings(observer, time);
    row_scaled(observer->predicted, 1, motion_state(motion), PADDED(observer->states));
    *determined = follow_readings(observer->assembler, readings);
    if (!*determined)
        row_scaled(motion_state(motion), 1, observer->predicted, PADDED(observer->states));
    observer->ledger->time = time;
    observer->revision++;
    observer->breaks++;
    sheave_observer_discard(observer);
    return SHEAVE_OK;
}
