// Finds where in a trial a line goes slack or taut, and where its tension peaks. No line changes during a trial, so
// each quantity is smooth, and a parabola through its three samples follows it well.
#include "dynamics/stepping/inner.h"

enum {
    BISECTIONS = 24
};

// Below these sizes a stretch (in metres) and a push (as a share of the largest pull) are taken for rounding errors.
static const double NO_STRETCH = 1e-11, NO_PUSH = 1e-9;

typedef struct Parabola {
    double first, slope, bend; // its value is first + s (slope + s bend), for s from 0 to 1
} Parabola;

static Parabola through(double first, double middle, double last) {
    return (Parabola){first, 4 * middle - 3 * first - last, 2 * (first - 2 * middle + last)};
}

static double value_at(Parabola curve, double share) {
    return curve.first + share * (curve.slope + share * curve.bend);
}

// The share of the trial at which a sampled quantity first falls below `least`. A dip between two samples is not looked
// for, nor one that began before the trial.
static double falls_below(double first, double middle, double last, double least) {
    if (!(first >= least) || !(middle < least || last < least))
        return INFINITY;
    Parabola curve = through(first, middle, last);
    double above = middle < least ? 0 : 0.5, below = above + 0.5;
    for (int i = 0; i < BISECTIONS; i++) {
        double between = (above + below) / 2;
        *(value_at(curve, between) < least ? &below : &above) = between;
    }
    return below;
}

static bool any_slack(const Motion *motion) {
    for (int i = 0; i < motion->shape.one_sided_rows; i++)
        if (motion_modes(motion)[i] == 0)
            return true;
    return false;
}

void hold_elastic_lines(Motion *motion, const double *margins) {
    for (int i = motion->shape.one_sided_rows; i < motion->shape.lines; i++)
        motion->memory[motion->shape.bias_at + i] = margins[i] > 0 ? DECIDED : -DECIDED;
}

void let_go_elastic_lines(Motion *motion) {
    for (int i = motion->shape.one_sided_rows; i < motion->shape.lines; i++)
        motion->memory[motion->shape.bias_at + i] = 0;
}

// For a rigid line, the first two samples of the margin hold its gap and the gap's rate at the trial's start.
void hold_lines(Motion *motion) {
    const Shape *shape = &motion->shape;
    motion_sample_lines(motion, 0, 0, 1);
    hold_elastic_lines(motion, motion->trial.margins);
    if (!any_slack(motion))
        return;
    motion_run(motion, TAPE_CONSTRAINTS);
    for (int i = 0; i < shape->one_sided_rows; i++) {
        motion->trial.margins[i] = motion->memory[shape->position_error_at + i];
        trial_sample(motion, motion->trial.margins, 1)[i] = motion->memory[shape->velocity_error_at + i];
    }
}

static double rigid_crossing(const Motion *motion, ptrdiff_t line, double duration, double largest) {
    ptrdiff_t next = PADDED(motion->shape.lines);
    const double *tension = motion->trial.tensions + line, *gap = motion->trial.margins + line;
    if (motion_modes(motion)[line] != 0)
        return falls_below(tension[0], tension[next], tension[2 * next], -NO_PUSH * largest - 1e-14);
    double last = motion->memory[motion->shape.position_error_at + line];
    return falls_below(gap[0], (3 * gap[0] + last + duration * gap[next]) / 4, last, CLOSED_GAP);
}

static double elastic_crossing(const Motion *motion, ptrdiff_t line) {
    ptrdiff_t next = PADDED(motion->shape.lines);
    const double *margin = motion->trial.margins + line;
    double sense = margin[0] > 0 ? 1 : -1;
    return falls_below(sense * margin[0], sense * margin[next], sense * margin[2 * next], -NO_STRETCH);
}

// The usual case, in few operations: every line is rigid, and pulls throughout.
static bool all_pull(const Motion *motion) {
    const double *middle = trial_sample(motion, motion->trial.tensions, 1),
                 *last = middle + PADDED(motion->shape.lines);
    ptrdiff_t pulling = 0;
    while (pulling < motion->shape.one_sided_rows && middle[pulling] > 0 && last[pulling] > 0)
        pulling++;
    return pulling == motion->shape.lines;
}

double first_crossing(Motion *motion, double duration) {
    if (all_pull(motion))
        return INFINITY;
    ptrdiff_t rigid = motion->shape.one_sided_rows;
    double first = INFINITY, largest = 0;
    if (any_slack(motion))
        motion_run(motion, TAPE_CONSTRAINTS);
    for (ptrdiff_t i = 0; i < rigid; i++)
        largest = motion->trial.tensions[i] > largest ? motion->trial.tensions[i] : largest;
    for (ptrdiff_t i = 0; i < motion->shape.lines; i++) {
        double crossing = i < rigid ? rigid_crossing(motion, i, duration, largest) : elastic_crossing(motion, i);
        first = crossing < first ? crossing : first;
    }
    return first;
}

double sampled_peak(const Motion *motion, ptrdiff_t line) {
    ptrdiff_t next = PADDED(motion->shape.lines);
    const double *tension = motion->trial.tensions + line;
    Parabola curve = through(tension[0], tension[next], tension[2 * next]);
    if (curve.slope > 0 && curve.slope + 2 * curve.bend < 0)
        return value_at(curve, -curve.slope / (2 * curve.bend));
    return tension[0] > tension[2 * next] ? tension[0] : tension[2 * next];
}
