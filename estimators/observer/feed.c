// Keeps what the host feeds until the next step.
#include "observer/observer.h"

#include <inttypes.h>
#include <string.h>

static sheave_status feed_number(sheave_observer *observer, Fed *fed, sheave_list list, int index, double value,
                                 sheave_error *error) {
    if (isinf(value))
        return fail(error, SHEAVE_BAD_INPUT, "%s is infinite; give a number, or NaN for none",
                    sheave_model_name(observer->model, list, index));
    if (!isnan(value))
        *fed = (Fed){true, .value = value};
    return SHEAVE_OK;
}

sheave_status sheave_observer_feed_input(sheave_observer *observer, int input, double value, sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_INPUTS, input, error));
    return feed_number(observer, &observer->fed[input], SHEAVE_INPUTS, input, value, error);
}

static sheave_status check_sensor(const sheave_observer *observer, int sensor, bool counts, sheave_error *error) {
    TRY(observer_check_index(observer, SHEAVE_SENSORS, sensor, error));
    const sheave_model *model = observer->model;
    if (model->sensors[sensor].counts == counts)
        return SHEAVE_OK;
    return fail(error, SHEAVE_BAD_ARGUMENT, "the sensor %s gives %s; feed it with sheave_observer_feed_%s()",
                sheave_model_name(model, SHEAVE_SENSORS, sensor), counts ? "values" : "counts",
                counts ? "value" : "count");
}

sheave_status sheave_observer_feed_value(sheave_observer *observer, int sensor, double value, sheave_error *error) {
    TRY(check_sensor(observer, sensor, false, error));
    double largest = observer->model->sensors[sensor].largest;
    if (largest > 0 && fabs(value) > largest)
        return fail(error, SHEAVE_BAD_INPUT,
                    "%s reads more than it can in SI units; give its column a unit, such as deg, or a scale",
                    sheave_model_name(observer->model, SHEAVE_SENSORS, sensor));
    return feed_number(observer, &observer->fed[observer->inputs + sensor], SHEAVE_SENSORS, sensor, value, error);
}

// Increments that are fed between two steps add up.
sheave_status sheave_observer_feed_count(sheave_observer *observer, int sensor, int64_t count, sheave_error *error) {
    TRY(check_sensor(observer, sensor, true, error));
    const Sensor *own = &observer->model->sensors[sensor];
    if (own->modulus && (count >= own->modulus || count < -(own->modulus / 2)))
        return fail(error, SHEAVE_BAD_INPUT,
                    "%s reads %" PRId64 ", which a counter that wraps at %" PRId64 " cannot; check its modulus",
                    sheave_model_name(observer->model, SHEAVE_SENSORS, sensor), count, own->modulus);
    Fed *fed = &observer->fed[observer->inputs + sensor];
    if (own->increments)
        count = add_counts(fed->present ? fed->count : 0, shortest_count(count, own->modulus));
    *fed = (Fed){true, .count = count};
    return SHEAVE_OK;
}

void sheave_observer_discard(sheave_observer *observer) {
    if (observer)
        memset(observer->fed, 0, fed_size(observer));
}
