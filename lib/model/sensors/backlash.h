#ifndef MODEL_SENSORS_BACKLASH_H
#define MODEL_SENSORS_BACKLASH_H

#include "model/parts/builder.h"

// What a sensor reads of `value` through the play of its key `backlash`, if it has that.
Expr with_backlash(Part *part, SensorChannel *reading, Expr value);

#endif
