// A reading that is stamped late, by a delay that may be a parameter.
#ifndef MODEL_SENSORS_DELAY_H
#define MODEL_SENSORS_DELAY_H

#include "model/parts/part.h"

// What `value` was when the sensor's column of this name was taken: earlier by the sensor's `delay`, and by that of the
// log's file if that is a parameter.
Expr delayed(Part *part, const char *column, Expr value);

// The graph has no rate for an acceleration or a constraint's force, so delayed() leaves those as they are. For them
// this gives the delay, and for all else zero.
Expr solved_delay(Part *part, const char *column, Expr value);

// The estimated parameter that this delay depends on, and the derivative by it; or NULL.
State *estimated_delay(Part *part, const char *column, double *partial);

// Notes the delay and the length of its series, by which a run judges whether that is enough.
void describe_delay(Part *part, const char *column, Expr value, Sensor *sensor);

// Once the sensors are made: refuses a file whose delay is a parameter and could not be applied to all that it holds.
void check_file_delays(Builder *builder);

#endif
