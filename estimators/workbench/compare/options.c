// Which options of a comparison go together, and their defaults.
#include "workbench/compare/compare.h"

#include "io/stamps.h"

#include <strings.h>

enum {
    USUAL_SEEDS = 4,
    MOST_ROWS = 10 * 1000 * 1000 // of one simulation, which is held in memory
};

static sheave_status settle_simulation(CompareOptions *options, sheave_error *error) {
    Simulating *simulating = &options->simulating;
    if (options->truth || options->result_count)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--truth and --result belong to a recorded log; give the LOG too");
    simulating->duration = simulating->duration == NOT_GIVEN ? 10 * NANOSECONDS_PER_SECOND : simulating->duration;
    simulating->step = simulating->step == NOT_GIVEN ? NANOSECONDS_PER_SECOND / 100 : simulating->step;
    if (simulating->duration <= 0 || simulating->step <= 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--duration or --step is too short; give a nanosecond or more");
    if (simulating->duration / simulating->step > MOST_ROWS)
        return fail(error, SHEAVE_BAD_ARGUMENT,
                    "--duration and --step make over %d rows for each seed; give more seeds of fewer rows", MOST_ROWS);
    if (simulating->mismatch < 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--mismatch is negative; give 0 or more");
    if (options->from > simulating->duration || options->to < 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--from and --to leave out the whole simulation, from 0 to %s s",
                    stamp_seconds(simulating->duration).text);
    options->seeds = options->seeds ? options->seeds : USUAL_SEEDS;
    return SHEAVE_OK;
}

static sheave_status settle_recording(CompareOptions *options, sheave_error *error) {
    const Simulating *simulating = &options->simulating;
    if (options->seeds || simulating->duration != NOT_GIVEN || simulating->step != NOT_GIVEN ||
        !isnan(simulating->mismatch))
        return fail(error, SHEAVE_BAD_ARGUMENT,
                    "--seeds, --duration, --step and --mismatch shape simulations; leave them out, or the LOG");
    if (!options->truth &&
        (options->result_count || options->vectors[POSITION].count || options->vectors[VELOCITY].count))
        return fail(error, SHEAVE_BAD_ARGUMENT, "--result, --position and --velocity need true values; give --truth");
    options->seeds = 1;
    return SHEAVE_OK;
}

sheave_status settle_compare_options(const Task *task, CompareOptions *options, sheave_error *error) {
    if (options->from > options->to)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--from is after --to; swap them");
    return task->runs.count > 0 ? settle_recording(options, error) : settle_simulation(options, error);
}

sheave_status format_by_extension(CompareOptions *options, sheave_error *error) {
    const char *extension = options->output + stem_length(options->output);
    options->json = strcasecmp(extension, ".json") == 0;
    if (!options->json && *extension && strcasecmp(extension, ".csv") != 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "a comparison cannot be written as %s; give a .csv or .json file",
                    extension);
    return SHEAVE_OK;
}
