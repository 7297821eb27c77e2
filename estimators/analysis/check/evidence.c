#include "analysis/check/evidence.h"

#include "analysis/fit/intervals.h"

Evidence evidence_create(Arena *arena, int n, int sensors, double nudge) {
    return (Evidence){
        n, sensors, nudge, NEW(arena, double, (size_t)n *n), NEW(arena, double, n), NEW(arena, int64_t, sensors)};
}

static void add_reading(Evidence *evidence, const Stretch *stretch, size_t at) {
    const Innovation *anchor = &stretch->innovations[VARIANT_ANCHOR][at];
    const Innovation *centre = &stretch->innovations[VARIANT_CENTRE][at];
    double *gradient = evidence->gradient;
    for (int i = 0; i < evidence->n; i++) {
        const Innovation *nudged = &stretch->innovations[VARIANT_NUDGED + i][at];
        gradient[i] = nudged->sd > 0 ? (nudged->error - centre->error) / (anchor->sd * evidence->nudge) : 0;
        for (int j = 0; j <= i; j++)
            evidence->curvature[i * evidence->n + j] += gradient[i] * gradient[j];
    }
}

void evidence_take(Evidence *evidence, const Stretch *stretch) {
    size_t sensors = (size_t)evidence->sensors;
    for (size_t at = 0; at < (size_t)stretch->rows * sensors; at++) {
        if (!(stretch->innovations[VARIANT_CENTRE][at].sd > 0))
            continue;
        evidence->readings[at % sensors]++;
        if (stretch->innovations[VARIANT_ANCHOR][at].sd > 0)
            add_reading(evidence, stretch, at);
    }
}

double *evidence_covariance(Arena *arena, const Evidence *evidence) {
    int n = evidence->n;
    Quadratic quadratic = quadratic_create(arena, n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            quadratic.curvature[i * n + j] = quadratic.curvature[j * n + i] = (i == j) + evidence->curvature[i * n + j];
    return covariance_of(arena, &quadratic);
}
