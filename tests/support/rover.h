// A robot on two wheels, with no start stated, and its exact motion: it waits, and then drives round a circle.
#ifndef TESTS_SUPPORT_ROVER_H
#define TESTS_SUPPORT_ROVER_H

#include "core/random.h"
#include "rig.h"

#define ROVER_INTERVAL 0.05
extern const char ROVER[];

typedef struct Course {
    double x, y, heading; // at the start
    double wait;          // in seconds
    bool increments;      // the counts are fed as such
    Random random;
} Course;

typedef struct Pose {
    double x, y, heading;
} Pose;

Pose rover_pose(const Course *course, int row);

// Feeds a row's counts, and a fix if asked to.
void rover_feed(Rig *rig, Course *course, int row, bool fix);

// The larger of the errors in x and y, in the observer's sds.
double rover_miss(Rig *rig, const Course *course, int row);

#endif
