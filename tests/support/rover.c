#include "rover.h"

const char ROVER[] = "bodies: {rover: {joint: planar}}\n"
                     "elements:\n"
                     "  left: {type: wheel, body: rover, at: [0, 0.2], radius: 0.1, slip: 0.005}\n"
                     "  right: {type: wheel, body: rover, at: [0, -0.2], radius: 0.1, slip: 0.005}\n"
                     "sensors:\n"
                     "  fix: {type: marker, at: rover, axes: [x, y], sd: 0.01}\n"
                     "  left_count: {type: encoder, of: left.angle, step: 0.001}\n"
                     "  right_count: {type: encoder, of: right.angle, step: 0.001}\n";

static const double CIRCLE = 2, SPEED = 0.5;

static double distance_at(const Course *course, int row) {
    double time = fmax(row * ROVER_INTERVAL - course->wait, 0);
    return SPEED * (time - tanh(time));
}

Pose rover_pose(const Course *course, int row) {
    double heading = course->heading + distance_at(course, row) / CIRCLE;
    return (Pose){course->x + CIRCLE * (sin(heading) - sin(course->heading)),
                  course->y - CIRCLE * (cos(heading) - cos(course->heading)), heading};
}

static double count_at(const Course *course, int row, double side) {
    return floor(distance_at(course, row) * (1 - side / CIRCLE) / 0.1 / 0.001);
}

void rover_feed(Rig *rig, Course *course, int row, bool fix) {
    rig_feed(rig, "left_count", count_at(course, row, 0.2) - course->increments * count_at(course, row - 1, 0.2));
    rig_feed(rig, "right_count", count_at(course, row, -0.2) - course->increments * count_at(course, row - 1, -0.2));
    if (!fix)
        return;
    rig_feed(rig, "fix.x", rover_pose(course, row).x + 0.01 * random_normal(&course->random));
    rig_feed(rig, "fix.y", rover_pose(course, row).y + 0.01 * random_normal(&course->random));
}

double rover_miss(Rig *rig, const Course *course, int row) {
    Pose pose = rover_pose(course, row);
    return fmax(fabs(rig_value(rig, "rover.x") - pose.x) / rig_sd(rig, "rover.x"),
                fabs(rig_value(rig, "rover.y") - pose.y) / rig_sd(rig, "rover.y"));
}
