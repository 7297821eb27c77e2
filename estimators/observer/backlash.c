// Sensors with backlash. The sensor's place in the play runs from -1 (in contact on the side that bears when the
// readings fall) to 1. The readings alone bound that place to a range. The predicted reading uses the middle of the
// range, and its width is added to the reading's cell.
#include "observer/correction.h"

// A noisy reading has moved when it is this many sds from where it last did.
static const double MOVED = 7;

// The cell is widened by up to this many sds of the prediction, for both ends together.
static const double ROOM = 4;

// What is remembered of a sensor.
typedef struct Play {
    double travel, mark; // the sum of its readings' changes; and that sum when it last moved
    double below, above; // the place is known to lie this far above -1, and this far below 1
} Play;

size_t plays_size(const sheave_observer *observer) {
    return observer->model->methods.backlash ? sizeof(Play) * (size_t)observer->sensors : 0;
}

static double within_play(double side) {
    return fmin(fmax(side, -1), 1);
}

// A sensor on the driving side crosses the play itself, so its own travel gives its place in the play.
static void follow_driving(Play *play, double reading, double half_play) {
    double travel = half_play > 0 ? (reading - play->mark) / half_play : 0;
    play->below = within_play(play->below - 1 + travel) + 1;
    play->above = 1 - within_play(1 - play->above + travel);
    play->mark = reading;
}

// A driven sensor is in contact while it moves. While it stands, what it reads may be anywhere in the play.
static void follow_driven(Play *play, double reading, double sd) {
    double travel = reading - play->mark;
    bool moves = fabs(travel) > MOVED * sd;
    play->mark = moves ? reading : play->mark;
    play->below = moves && travel > 0 ? 2 : 0;
    play->above = moves && travel < 0 ? 2 : 0;
}

void observer_follow_backlash(sheave_observer *observer) {
    double *memory = observer->motion->memory;
    motion_run(observer->motion, TAPE_SENSORS);
    for (int i = 0; i < observer->sensors; i++) {
        const Sensor *sensor = &observer->model->sensors[i];
        Track *track = &observer->tracks[i], next = *track;
        Play *play = &observer->plays[i];
        Fed fed = observer->fed[observer->inputs + i];
        if (!sensor->backlash.present || !fed.present)
            continue;
        track_reading(sensor, &next, fed, track->reading);
        double travel = track->watch.readings ? next.reading - track->reading : 0;
        play->travel += travel;
        if (sensor->backlash.drives)
            follow_driving(play, play->travel, fabs(memory[sensor->backlash.play_at]) / 2);
        else
            follow_driven(play, play->travel, fabs(memory[sensor->sd_at]));
        memory[sensor->backlash.side_at] = (play->below - play->above) / 2;
    }
}

// In steady motion the truth lies at the very end of the play, so half of all predictions fall just outside the cell.
// The cell is widened, or those would be pulled towards its middle.
double backlash_width(const Correction *correction) {
    const sheave_observer *observer = correction->observer;
    const Play *play = &observer->plays[correction->index];
    double open = (2 - play->below - play->above) / 2;
    if (open < 1e-9)
        return 0;
    double width = open * fabs(observer->motion->memory[correction->sensor->backlash.play_at]);
    return width + fmin(ROOM * sqrt(variance_of(observer, correction->row) + correction->noise), width);
}
