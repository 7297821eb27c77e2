#include "rail.h"

static const char CART[] = "gravity: [0, 0, 0]\n"
                           "bodies:\n"
                           "  cart: {joint: slide, mass: 1, unknown: {white: 0.1},\n"
                           "         start: {position: {value: 0, sd: 1}, rate: {value: 0, sd: 1}}}\n"
                           "sensors:\n"
                           "  enc: {%s type: encoder, of: cart.position, step: 1 cm}\n";

Rig *cart_observer(const char *keys, const char *const *settings) {
    return rig_observer(text_of(CART, keys), settings);
}

sheave_sensor_health cart_count(Rig *rig, int row, int64_t count) {
    if (sheave_observer_feed_count(rig->observer, rig_index(rig, SHEAVE_SENSORS, "enc"), count, &rig->error))
        ck_abort_msg("%s", rig->error.message);
    rig_step(rig, 0.01 * row);
    return sensor_health_of(rig, "enc");
}
