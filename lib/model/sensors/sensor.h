// What sensors share: a delay, noise, an offset, a period and a gate around the expression that they read.
#ifndef MODEL_SENSORS_SENSOR_H
#define MODEL_SENSORS_SENSOR_H

#include "model/parts/part.h"

// One column of a sensor's readings. All after `value` may be left out.
typedef struct Channel {
    const char *name; // within its part; "" for the part's bare name
    int axis;         // which entry of an sd or offset [x, y, z] is its own, or -1
    const char *unit; // or NULL for that of the quantity that is read
    Expr value;
    Sensor sensor;    // its quantization, and its usual period
    sheave_kind kind; // if the value is no quantity of the model
    const Node *keys; // a map whose keys come before the part's own
    Expr delayed;     // the value after its delay, where the sensor has a cheaper way to it
    Expr size;        // of one unit of the value, in the `size_unit` in which the sd and the offset are given
    const char *size_unit;
    bool has_no_offset;
    Expr recall; // from add_recall(), to be given this column's readings
} Channel;

void add_channel(Part *part, Channel channel);

// The usual channel. `axis` is "x", "y" or "z" for a part with several, else "". `quantization` may be NULL.
void add_reading(Part *part, const char *axis, const char *unit, Expr value, const Sensor *quantization);

// A place in the memory for a channel's latest reading, or its first; and what it holds, which is 0 before any.
Expr add_recall(Part *part);
Expr recalled(Expr recall);

// A point from the origin, and in the axes, of the body under the key `frame`.
Vector seen_from_frame(Part *part, Point point);

// Each is a whole `draw`: at the key `at`, or at the origin of the key `body`, or beside what the sensor reads.
void draw_sensor_at_point(Part *part);
void draw_sensor_on_body(Part *part);
void draw_sensor_beside(Part *part);

#endif
