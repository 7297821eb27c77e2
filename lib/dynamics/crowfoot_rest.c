// The point p rests where lines with fastenings a_k balance the force f:
//
//     sum of m_k (p - a_k) = f,   m_k >= 0,   |p - a_k| <= length_k, with equality wherever m_k > 0.
//
// The problem is convex, so any set of taut lines that meets these conditions gives the answer, and there are only
// eight sets to try. With no force, a unit spring pulls the point towards its last place instead: f = last - p.
#include "dynamics/crowfoot_rest.h"

#include <float.h>
#include <math.h>

// Misses of a line's length, as parts of it.
#define EXACT 1e-13   // no other set of taut lines can do better
#define TOUCHING 1e-9 // lines that fall short by less than this still meet

// Straight lines would need infinite tension to hold a force across them. This sag changes their length only by
// rounding.
#define LEAST_SAG 1e-8

typedef struct Vector3 {
    double x, y, z;
} Vector3;

static Vector3 point_from(const double from[3]) {
    return (Vector3){from[0], from[1], from[2]};
}

static void point_store(double to[3], Vector3 a) {
    to[0] = a.x + 0.0, to[1] = a.y + 0.0, to[2] = a.z + 0.0; // adding zero turns -0 into 0
}

static Vector3 plus(Vector3 a, double scale, Vector3 b) {
    return (Vector3){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static Vector3 times(double scale, Vector3 a) {
    return plus((Vector3){0}, scale, a);
}

static Vector3 over(Vector3 a, double divisor) {
    return (Vector3){a.x / divisor, a.y / divisor, a.z / divisor};
}

static double dot(Vector3 a, Vector3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static Vector3 cross(Vector3 a, Vector3 b) {
    return (Vector3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static double norm(Vector3 a) {
    return hypot(hypot(a.x, a.y), a.z);
}

// The unit vector of a's part across a unit axis; false if that part is only rounding.
static bool unit_across(Vector3 a, Vector3 axis, Vector3 *unit) {
    Vector3 part = plus(a, -dot(a, axis), axis);
    part = plus(part, -dot(part, axis), axis); // again, because a small part inherits the rounding of a large one
    if (!(norm(part) > 8 * DBL_EPSILON * norm(a)))
        return false;
    *unit = over(part, norm(part));
    return true;
}

// One set of taut lines, with the first one's fastening as the origin.
typedef struct TautSet {
    int taut, lines[SHEAVE_CROWFOOT_LINES];
    Vector3 origin, fastenings[SHEAVE_CROWFOOT_LINES];
    double lengths[SHEAVE_CROWFOOT_LINES];
    Vector3 pull; // f = pull - spring * p
    double spring;
    Vector3 position, forces[SHEAVE_CROWFOOT_LINES];
} TautSet;

// Takes the sum of every m_k and the spring, and each m_k but the first. Gives false if a line would push.
static bool share_load(TautSet *trial, double total, double second, double third) {
    const double shares[] = {total - trial->spring - second - third, second, third};
    for (int k = 0; k < trial->taut && k < SHEAVE_CROWFOOT_LINES; k++) {
        if (!(shares[k] >= 0))
            return false;
        trial->forces[k] = times(shares[k], plus(trial->position, -1, trial->fastenings[k]));
    }
    return true;
}

// How far along the way to line k's fastening the plane lies in which its sphere meets the first line's.
static double meeting_plane(const TautSet *trial, int k) {
    double span = norm(trial->fastenings[k]), first = trial->lengths[0], other = trial->lengths[k];
    return (span + (first - other) * (first + other) / span) / 2;
}

// The remaining coordinate of a point on the first line's sphere.
static double sag(const TautSet *trial, double aside) {
    double length = trial->lengths[0];
    return fmax(sqrt(fmax((length - aside) * (length + aside), 0)), LEAST_SAG * length);
}

static bool rest_on_none(TautSet *trial) {
    trial->position = trial->pull;
    return trial->spring > 0;
}

static bool rest_on_one(TautSet *trial) {
    double size = norm(trial->pull);
    if (!(size > trial->spring * trial->lengths[0]))
        return false;
    trial->position = times(trial->lengths[0], over(trial->pull, size));
    trial->forces[0] = trial->pull;
    return true;
}

// x runs between the fastenings, and y towards the pull.
static bool rest_on_two(TautSet *trial) {
    double span = norm(trial->fastenings[1]);
    Vector3 ex = over(trial->fastenings[1], span), ey;
    if (!(span > 0) || !unit_across(trial->pull, ex, &ey))
        return false;
    double x = meeting_plane(trial, 1), y = sag(trial, x);
    trial->position = plus(times(x, ex), y, ey);
    double total = dot(trial->pull, ey) / y;
    return share_load(trial, total, (total * x - dot(trial->pull, ex)) / span, 0);
}

// x runs to the second fastening, y towards the third, and z out of their plane on the pull's side. This is Coope's
// intersection of three spheres, in the frame that his orthogonal decomposition gives.
static bool rest_on_three(TautSet *trial) {
    double span = norm(trial->fastenings[1]);
    Vector3 third = trial->fastenings[2], ex = over(trial->fastenings[1], span), ey;
    if (!(span > 0) || !unit_across(third, ex, &ey))
        return false;
    Vector3 ez = cross(ex, ey);
    ez = times(copysign(1, dot(trial->pull, ez)), ez);
    double x = meeting_plane(trial, 1);
    double y = (meeting_plane(trial, 2) * norm(third) - x * dot(third, ex)) / dot(third, ey);
    double z = sag(trial, hypot(x, y));
    trial->position = plus(plus(times(x, ex), y, ey), z, ez);
    double total = dot(trial->pull, ez) / z;
    double last_share = (total * y - dot(trial->pull, ey)) / dot(third, ey);
    return share_load(trial, total, (total * x - last_share * dot(third, ex) - dot(trial->pull, ex)) / span,
                      last_share);
}

// `set` has a bit for each taut line.
static TautSet trial_begin(const sheave_crowfoot_input *rig, unsigned set, Vector3 last) {
    TautSet trial = {.origin = last};
    for (int line = 0; line < SHEAVE_CROWFOOT_LINES; line++) {
        if (!(set >> line & 1))
            continue;
        if (!trial.taut)
            trial.origin = point_from(rig->fastenings[line]);
        trial.lines[trial.taut] = line;
        trial.lengths[trial.taut] = rig->lengths[line];
        trial.fastenings[trial.taut++] = plus(point_from(rig->fastenings[line]), -1, trial.origin);
    }
    trial.spring = norm(point_from(rig->force)) == 0;
    trial.pull = trial.spring > 0 ? plus(last, -1, trial.origin) : point_from(rig->force);
    return trial;
}

// The most by which a line is overstretched. A taut one is never left too long, since sag() errs on the far side.
static double overstretch(const sheave_crowfoot_input *rig, int lines, const TautSet *trial) {
    double worst = 0, reach = trial->lengths[0] + trial->lengths[1] + trial->lengths[2] + DBL_MIN;
    for (int line = 0; line < lines; line++) {
        Vector3 fastening = plus(point_from(rig->fastenings[line]), -1, trial->origin);
        double miss = (norm(plus(trial->position, -1, fastening)) - rig->lengths[line]) / (rig->lengths[line] + reach);
        worst = isnan(miss) ? INFINITY : fmax(worst, miss);
    }
    return worst;
}

bool crowfoot_rest(const sheave_crowfoot_input *rig, int lines, const double last[3], sheave_crowfoot_result *result) {
    static bool (*const rest_on[])(TautSet *) = {rest_on_none, rest_on_one, rest_on_two, rest_on_three};
    static const unsigned fewest_first[] = {0, 1, 2, 4, 3, 5, 6, 7};
    TautSet best = {0};
    double least = INFINITY;
    for (int i = 0; i < 8 && least > EXACT; i++) {
        if (fewest_first[i] >> lines)
            continue;
        TautSet trial = trial_begin(rig, fewest_first[i], point_from(last));
        double miss = rest_on[trial.taut](&trial) ? overstretch(rig, lines, &trial) : INFINITY;
        if (miss < least)
            best = trial, least = miss;
    }
    if (least > TOUCHING)
        return false;

    *result = (sheave_crowfoot_result){.size = sizeof *result};
    point_store(result->position, plus(best.origin, 1, best.position));
    for (int k = 0; k < best.taut && best.spring == 0; k++) {
        point_store(result->forces[best.lines[k]], best.forces[k]);
        result->tensions[best.lines[k]] = norm(best.forces[k]);
    }
    return true;
}
