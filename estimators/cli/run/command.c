// sheave run: reads the command line into a plan, and hands that to one run or to a batch.
#include "cli/run/runs.h"

#include "cli/interrupt.h"
#include "io/stamps.h"

#include <string.h>
#include <sys/stat.h>

static volatile sig_atomic_t acknowledged;

static void note_acknowledgement(int number) {
    acknowledged = number;
}

static volatile sig_atomic_t *catch_acknowledgements(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_acknowledgement, .sa_flags = SA_RESTART}, NULL);
    return &acknowledged;
}

static sheave_status read_options(Runs *runs, sheave_error *error) {
    Invocation *call = runs->call;
    RunOptions *options = &runs->plan.options;
    *options = (RunOptions){.every = 1, .from = INT64_MIN, .to = INT64_MAX, .save_every = 10 * NANOSECONDS_PER_SECOND};
    bool skip_bad_rows = false;
    const Flag flags[] = {
        {"output", "OUT", "a .csv, .h5 or .jsonl file, a folder for several logs, or - for standard output", 'o',
         .text = &options->output},
        FORMAT_FLAG(&options->format),
        {"smooth", NULL, "use later readings too: the best estimate from a whole log", .on = &options->smooth},
        {"truth", "FILE", "give the errors against true values; a leading % stands for the log without its extension",
         .text = &runs->truth},
        {"report", "FILE.html", "write a page with a verdict and plots", .text = &call->task.page_path},
        {"from", "T", "write and score nothing before this time", .time = &options->from},
        {"to", "T", "stop after this time", .time = &options->to},
        {"every", "N", "write every Nth row", .integer = &options->every, .least = 1},
        {"covariance", NULL, "write the covariance of the state too (HDF5 only)", .on = &options->covariance},
        {"skip-bad-rows", NULL, "skip and count rows that cannot be read (log.bad_rows)", .on = &skip_bad_rows},
        {"backward", "stop|drop|reorder|sort", "what to do where time goes back (log.time.backward)",
         .each = &call->settings, .setting = "log.time.backward"},
        {"restart", NULL, "when the estimate fails, say so and start again", .on = &options->restart},
        {"state", "FILE", "resume from this file if it exists, and save to it now and then and at the end",
         .text = &options->state},
        {"replay", NULL, "the log starts again from its beginning; pass over the rows that the state has used",
         .on = &options->replay},
        {"save-every", "T", "the time between saves of the state, by the clock on the wall (default: 10 s)",
         .time = &options->save_every},
        {"history", "N", "keep N rows, and apply a row that comes late at its own time (filter.history)",
         .each = &call->settings, .setting = "filter.history"},
        {"stall", "T", "say so when a live stream has had no row for this long (default: ten steps, and 1 s at least)",
         .time = &options->stall},
        {"skip-finished", NULL, "leave out a log whose result in the folder is newer than it and the model",
         .on = &runs->skip_finished},
        {"quiet", NULL, "print no summary", 'q', .on = &runs->quiet},
        {0}};
    TRY(read_arguments(call, flags, error));
    options->acknowledge = catch_acknowledgements();
    return skip_bad_rows ? words_add(&call->arena, &call->settings, "log.bad_rows=skip", error) : SHEAVE_OK;
}

static bool is_batch(const Plan *plan) {
    const char *output = plan->options.output;
    struct stat status;
    return plan->task->runs.count > 1 ||
           (output && (output[strlen(output) - 1] == '/' || (stat(output, &status) == 0 && S_ISDIR(status.st_mode))));
}

static const char *conflict(const Runs *runs) {
    const Plan *plan = &runs->plan;
    const RunOptions *options = &plan->options;
    if (options->stall < 0)
        return "--stall is negative; give a time such as 2s";
    if (options->state && is_batch(plan))
        return "--state follows one run; give one log, and a file for -o";
    if (runs->skip_finished && !(is_batch(plan) && options->output))
        return "--skip-finished looks for results in a folder; give -o FOLDER/";
    if (runs->skip_finished && runs->call->required >= 0)
        return "--require cannot judge the logs that --skip-finished leaves out; keep one of them";
    if ((options->format || options->covariance) && !options->output)
        return "--format and --covariance shape an output; give -o too";
    return NULL;
}

static sheave_status choose_format(Plan *plan, sheave_error *error) {
    const char *output = plan->options.output, *format;
    int runs = plan->task->runs.count;
    if (!output)
        return SHEAVE_OK;
    if (runs > 1 && output[strlen(output) - 1] != '/' && result_format(output, NULL, &format, NULL) == SHEAVE_OK)
        return fail(error, SHEAVE_BAD_ARGUMENT,
                    "%d logs are %d runs, which cannot share %s; give -o FOLDER/, or NAME=FILE to merge them into one",
                    runs, runs, output);
    return plan_format(plan, is_batch(plan) ? "any.csv" : output, error);
}

static sheave_status prepare(Runs *runs, sheave_error *error) {
    TRY(read_options(runs, error));
    TRY(open_task(runs->call, 1, error));
    if (conflict(runs))
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s", conflict(runs));
    TRY(choose_format(&runs->plan, error));
    if (runs->truth)
        TRY(truth_for_each_run(runs->plan.task, &(LogFile){.path = runs->truth}, &runs->plan.truths, error));
    return plan_make(&runs->plan, error);
}

static sheave_status run_alone(const Runs *runs, sheave_error *error) {
    const Plan *plan = &runs->plan;
    Run run;
    sheave_status status = run_log(&run, plan, 0, plan->options.output, error);
    progress_clear(&runs->call->progress);
    if (run.tally.rows > 0 && !runs->quiet && (status == SHEAVE_OK || status == SHEAVE_ESTIMATE_FAILED))
        print_summary(&run, status);
    return run_hand_over(&run, status, error);
}

static sheave_status carry_out(const Runs *runs, sheave_error *error) {
    const Plan *plan = &runs->plan;
    interrupt_catch();
    return plan_finish(plan, is_batch(plan) ? run_batch(runs, error) : run_alone(runs, error), error);
}

static sheave_status run_main(Invocation *call, sheave_error *error) {
    Runs runs = {.call = call, .plan.task = &call->task};
    sheave_status status = prepare(&runs, error);
    if (status == SHEAVE_OK)
        status = carry_out(&runs, error);
    plan_free(&runs.plan);
    return conclude_task(call, "estimate", runs.quiet ? NULL : stderr, status, error);
}

const Command run_command = {
    .name = "run",
    .summary = "estimate the motion from a log",
    .usage = "MODEL LOG... [-o OUT]",
    .description =
        "Estimates the motion of MODEL from each LOG, and prints a summary. The output has one row for each time "
        "stamp: t, then every quantity with its standard deviation as NAME_sd.\n"
        "A LOG is a CSV, JSON Lines or HDF5 file, or - for standard input. Several are separate runs, and OUT is then "
        "a folder. "
        "Files given as NAME=FILE belong to one run, and are merged by time. From a stream to a stream, each row is "
        "answered as it arrives.\n"
        "A time T is in seconds, or has a unit: 20ms, 5min.",
    .examples = "sheave run datasets/axle/model.yaml datasets/axle/log.csv -o result.csv\n"
                "sheave run model.yaml log.csv --smooth --truth mocap.csv --report run.html\n"
                "sheave run model.yaml logs/*.csv -o results/ --format h5 --skip-finished\n"
                "sheave run model.yaml - -o - --format jsonl --state rig.state < /dev/ttyUSB0",
    .least_operands = 2,
    .most_operands = -1,
    .shared = TAKES_SET | TAKES_METHODS | TAKES_COLUMNS | TAKES_NATIVE | TAKES_JOBS | TAKES_VERDICT,
    .main = run_main,
};
