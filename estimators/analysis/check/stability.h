// Whether small departures from a rest or a steady motion grow or die away, and how that changes with a model's keys.
#ifndef ANALYSIS_CHECK_STABILITY_H
#define ANALYSIS_CHECK_STABILITY_H

#include "analysis/study.h"

#include <sheave/observer.h>

// A real eigenvalue, or one of a conjugate pair.
typedef struct Mode {
    double real, imaginary; // in 1/s; the second is 0 or more
    double frequency;       // undamped, in Hz
    double damping;         // as a share of the critical
    const char *coordinate; // the one that moves most
    const double *shape;    // the real and then the imaginary part of its eigenvector: [2][coordinates]
} Mode;

typedef struct Stability {
    bool steady;         // else the modes are those of the moment, and only a guide
    bool moving;         // else it starts at rest
    bool turning;        // it is steady in axes that turn with it, and the frequencies are seen from those
    LIST(Mode) modes;    // the slowest first
    int neutral;         // eigenvalues that are 0, as those of a place or a heading that nothing restores
    Texts unstable;      // the leading coordinates of the modes that grow
    const double *state; // from which the modes depart; stability_of_start() gives it
} Stability;

// About the observer's present state, with its inputs, signals, unknown forces and parameters held. Raises.
RAISES Stability stability_of(Arena *arena, const sheave_model *model, sheave_observer *observer);

// About the start that the file states, with the log's first inputs, if that is steady and lies near the observer that
// the readings have `placed`, which may be NULL. Else about the start that the log's first readings give. The result is
// in the arena, and outlives the model.
sheave_status stability_of_start(Arena *arena, const sheave_model *model, RowSource *log, const sheave_observer *placed,
                                 Stability *stability, sheave_error *error);

// The mode that grows fastest or dies away most slowly, or NULL if there is none.
const Mode *weakest_mode(const Stability *stability);

// ---- sweep.c ----

typedef struct Sweep {
    const char *path; // as for --set; NULL for none
    LIST(double) values;
} Sweep;

// From "PATH=FROM:TO", "PATH=FROM:TO:COUNT" or "PATH=A,B,C". Raises.
RAISES Sweep sweep_parse(Arena *arena, const char *text, int usual_count);

typedef struct StableRange {
    double from, to; // an end of the sweep, or where the stability changes
} StableRange;

typedef struct StabilityScan {
    Stability *points; // one for each value of the sweep
    LIST(StableRange) ranges;
    int unsteady; // points
} StabilityScan;

// Loads the study's model for each value, with one more setting unless that is NULL. Between neighbours that differ,
// it finds the change by bisection. Raises.
RAISES StabilityScan stability_scan(Arena *arena, const Study *study, const Sweep *sweep, const char *setting);

#endif
