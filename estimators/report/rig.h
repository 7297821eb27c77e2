// The rig on the page: drawn and played along a run, or at its start with its modes.
#ifndef REPORT_RIG_H
#define REPORT_RIG_H

#include "analysis/poses/start.h"
#include "report/report.h"

#include <sheave/smoother.h>

// Call it before report_result() for the same row, while the observer is at that row.
void report_pose(Report *report, int64_t time, const sheave_observer *observer);

// In place of that, before a smoother finishes: takes the poses of its rows between two times.
void report_smoothed_poses(Report *report, sheave_smoother *smoother, int64_t from, int64_t to);

// Starts a drawing that belongs to no run. The clips that follow are offered as a choice.
void report_rig(Report *report, const Poser *poser);

typedef struct ClipLabel {
    const char *title, *note;
    double period; // the seconds that its poses are played over, if there are several
    bool cyclic;   // the first follows the last smoothly
    bool faulty;   // its misses are marked as faults
} ClipLabel;

void report_clip(Report *report, const Poser *poser, Clip clip, ClipLabel label);

#endif
