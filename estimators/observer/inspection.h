// What tools may ask of an observer beyond the public interface. Matrices are row by row, without padding.
#ifndef OBSERVER_INSPECTION_H
#define OBSERVER_INSPECTION_H

#include "model/mechanism.h"

#include <sheave/observer.h>

const double *observer_state(const sheave_observer *observer);

// The rows, with whether each is taut. They are valid until the next call.
const ConstraintRow *observer_constraint_rows(sheave_observer *observer, int *count);

// Each row's partial derivatives by the coordinates' rates, slack or not: [rows][coordinates].
sheave_status observer_constraint_matrix(sheave_observer *observer, double *matrix, sheave_error *error);

// The Jacobian of the rows on positions, and then of every row's rate, by the coordinates and their rates; zeros for a
// slack row: [position rows + rows][2 coordinates].
sheave_status observer_constraint_jacobian(sheave_observer *observer, double *jacobian, sheave_error *error);

// The time derivatives of the coordinates and their rates, and the Jacobian of those, a short `lead` in seconds along
// the present motion: [2 coordinates] and its square.
sheave_status observer_linear_dynamics(sheave_observer *observer, double lead, double *rates, double *matrix,
                                       sheave_error *error);

// In place of a step, kinematics alone: puts the positions where the fed readings say, with wheels rolling on the way.
// Rates and uncertainties mean nothing afterwards. Where the readings do not determine them, the positions stay.
sheave_status observer_follow_readings(sheave_observer *observer, int64_t time, bool *determined, sheave_error *error);

#endif
