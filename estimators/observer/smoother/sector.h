// Going back, each segment of the log is a sector that any thread may smooth, with an observer of its own.
//
// Nearly all of a sector's work needs nothing from the others: taking its steps again, and working out its rows. What
// does cross the border from the later sector is handed over exactly, in three short turns that the sectors take from
// last to first. So the result is the same, bit for bit, on any number of threads.
#ifndef OBSERVER_SMOOTHER_SECTOR_H
#define OBSERVER_SMOOTHER_SECTOR_H

#include "observer/chain.h"
#include "observer/smoother/smoother.h"

// What taking a step again leaves.
typedef struct Retaken {
    int64_t time;
    bool gives_row; // of the steps to one time, the last does
    Chain chain;    // once the adjoint has gone back through it, its map holds L and its evidence l; see backward.c
    double *memory, *covariance, *sensitivity;
    double *spread;
    int spread_rows;
} Retaken;

// One thread's workspace.
struct Sector {
    Arena arena;
    sheave_smoother *smoother;
    sheave_observer *observer;
    Segment *segment;
    void *rivals;     // a block of hypotheses
    Lineage lineage;  // of the segment, and its end by the later ones
    Retaken *retaken; // [length]
    int64_t first_row, rows;
    Filter smoothed;
    double *correction, *transposed, *product;
    double *budgets; // as the smoother's, of these rows
    char *results;   // [length]
};

// ---- lineage.c ----

// In turn: finds the hypotheses that the later readings chose.
sheave_status find_lineage(Sector *sector, Border *border, sheave_error *error);

// Returns the observer to the segment's beginning, from where it follows that lineage.
void rewind_segment(Sector *sector);

// Feeds the observer one of the segment's steps, and gives its time.
int64_t feed_again(Sector *sector, int64_t step);

// ---- backward.c ----

sheave_status retake_steps(Sector *sector, sheave_error *error);

// In turn: takes the border's adjoint back through the steps.
void carry_adjoint(Sector *sector, Border *border);
void clear_adjoint(Border *border);

// Fills the results and the budgets.
sheave_status smooth_rows(Sector *sector, sheave_error *error);

#endif
