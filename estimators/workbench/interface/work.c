// The public calls: each turns its options into those of the work that the command does too.
#include "workbench/interface/call.h"

#include "workbench/check/check.h"
#include "workbench/compare/compare.h"
#include "workbench/fit/calibrate.h"
#include "workbench/run/run.h"
#include "workbench/simulate.h"

static int64_t time_or(const int64_t *time, int64_t fallback) {
    return time ? *time : fallback;
}

// ---- Running ----

static sheave_status run_alone(Plan *plan, sheave_error *error) {
    const RunOptions *options = &plan->options;
    if (options->output)
        TRY(plan_format(plan, options->output, error));
    TRY(plan_make(plan, error));
    Run run;
    sheave_status status = run_log(&run, plan, 0, options->output, error);
    return plan_finish(plan, run_hand_over(&run, status, error), error);
}

static sheave_status run_work(sheave_result *call, const void *theirs, sheave_error *error) {
    sheave_run_options options = {0};
    TRY(sized_read(&options, sizeof options, theirs, error));
    if (call->task.runs.count != 1)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there are %d logs; give one, or sources that join",
                    call->task.runs.count);
    if (options.every < 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--every is negative; give 1 or more");
    Plan plan = {.task = &call->task,
                 .truths = call->truth,
                 .options = {.output = call->asked.output,
                             .every = options.every ? options.every : 1,
                             .from = time_or(options.from, INT64_MIN),
                             .to = time_or(options.to, INT64_MAX),
                             .smooth = options.smooth,
                             .covariance = options.covariance,
                             .restart = options.restart}};
    call->task.keeps_rows = !call->asked.output;
    sheave_status status = run_alone(&plan, error);
    plan_free(&plan);
    return status;
}

sheave_status sheave_run(const sheave_task *task, const sheave_run_options *options, sheave_result **result,
                         sheave_error *error) {
    static const CallType type = {"run", USES_COLUMNS | USES_TRUTH | USES_OUTPUT | USES_REPORT, run_work};
    return call_perform(&type, task, options, result, error);
}

// ---- Simulating ----

static sheave_status simulate_work(sheave_result *call, const void *theirs, sheave_error *error) {
    sheave_simulate_options options = {0};
    TRY(sized_read(&options, sizeof options, theirs, error));
    SimulateOptions ours = {.output = call->asked.output,
                            .duration = time_or(options.duration, NOT_GIVEN),
                            .step = time_or(options.step, NOT_GIVEN),
                            .seed = options.seed,
                            .log_only = options.log_only};
    call->task.keeps_rows = !ours.output;
    TRY(task_reserve(&call->task, ours.output, error));
    return simulate_task(&call->task, &ours, error);
}

sheave_status sheave_simulate(const sheave_task *task, const sheave_simulate_options *options, sheave_result **result,
                              sheave_error *error) {
    static const CallType type = {"simulate", USES_COLUMNS | USES_OUTPUT, simulate_work};
    return call_perform(&type, task, options, result, error);
}

// ---- Checking ----

static sheave_status check_work(sheave_result *call, const void *theirs, sheave_error *error) {
    sheave_check_options options = {0};
    TRY(sized_read(&options, sizeof options, theirs, error));
    Check check = {.workbench.task = &call->task, .duration = time_or(options.duration, NOT_GIVEN)};
    TRY(read_words(call->task.arena, options.sweeps, &check.sweeps, error));
    sheave_status status = check_run(&check, error);
    check_free(&check);
    return status;
}

sheave_status sheave_check(const sheave_task *task, const sheave_check_options *options, sheave_result **result,
                           sheave_error *error) {
    static const CallType type = {"check", USES_REPORT, check_work};
    return call_perform(&type, task, options, result, error);
}

// ---- Fitting ----

static sheave_status fit_work(sheave_result *call, const void *theirs, sheave_error *error) {
    sheave_fit_options options = {0};
    TRY(sized_read(&options, sizeof options, theirs, error));
    if (call->task.runs.count == 0)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there is nothing to fit to; give a log");
    Calibration calibration = {.workbench.task = &call->task,
                               .output = call->asked.output,
                               .truth = call->truth,
                               .noise = options.noise,
                               .keeps_text = true};
    sheave_status status = calibration_find(&calibration, error);
    if (status == SHEAVE_OK)
        status = calibration_save(&calibration, error);
    call->fitted_model = calibration.text;
    calibration_close(&calibration);
    return status;
}

sheave_status sheave_fit(const sheave_task *task, const sheave_fit_options *options, sheave_result **result,
                         sheave_error *error) {
    static const CallType type = {"fit", USES_TRUTH | USES_OUTPUT | USES_REPORT, fit_work};
    return call_perform(&type, task, options, result, error);
}

// ---- Comparing ----

static sheave_status read_lists(Arena *arena, const sheave_compare_options *theirs, CompareOptions *ours,
                                sheave_error *error) {
    TRY(read_words(arena, theirs->formulations, &ours->methods[AXIS_FORMULATION], error));
    TRY(read_words(arena, theirs->filters, &ours->methods[AXIS_FILTER], error));
    TRY(read_words(arena, theirs->quantizations, &ours->methods[AXIS_QUANTIZATION], error));
    TRY(read_words(arena, theirs->sweeps, &ours->sweeps, error));
    TRY(read_words(arena, theirs->position, &ours->vectors[POSITION], error));
    TRY(read_words(arena, theirs->velocity, &ours->vectors[VELOCITY], error));
    ours->result_count = theirs->rival_count;
    return read_sources(arena, theirs->rivals, theirs->rival_count, "rival", &ours->results, error);
}

static sheave_status compare_work(sheave_result *call, const void *theirs, sheave_error *error) {
    sheave_compare_options options = {0};
    TRY(sized_read(&options, sizeof options, theirs, error));
    if (options.seeds < 0 || options.seeds > MOST_SEEDS || options.first_seed < 0 ||
        options.first_seed > INT64_MAX - MOST_SEEDS)
        return fail(error, SHEAVE_BAD_ARGUMENT, "--seeds is out of range; give 1 to %d seeds, none negative",
                    MOST_SEEDS);
    Compare compare = {
        .workbench.task = &call->task,
        .options = {.output = call->asked.output,
                    .truth = call->truth,
                    .each_seed = options.each_seed,
                    .from = time_or(options.from, INT64_MIN),
                    .to = time_or(options.to, INT64_MAX),
                    .seeds = options.seeds,
                    .simulating = {options.seeds ? options.first_seed : 1, time_or(options.duration, NOT_GIVEN),
                                   time_or(options.step, NOT_GIVEN), options.mismatch ? *options.mismatch : NAN}}};
    TRY(read_lists(&call->arena, &options, &compare.options, error));
    if (call->asked.output)
        TRY(format_by_extension(&compare.options, error));
    sheave_status status = compare_find(&compare, error);
    if (status == SHEAVE_OK)
        status = compare_save(&compare, error);
    compare_free(&compare);
    return status;
}

sheave_status sheave_compare(const sheave_task *task, const sheave_compare_options *options, sheave_result **result,
                             sheave_error *error) {
    static const CallType type = {"compare", USES_TRUTH | USES_OUTPUT | USES_REPORT, compare_work};
    return call_perform(&type, task, options, result, error);
}

// ---- Headings ----

typedef struct HeadingVisit {
    int source;
    void (*visit)(void *context, const char *heading);
    void *context;
} HeadingVisit;

static sheave_status listing_work(sheave_result *call, const void *options, sheave_error *error) {
    const HeadingVisit *listing = options;
    if (listing->source < -1 || listing->source >= call->asked.log_count || !listing->visit)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there is no source %d, or no function to call; give both",
                    listing->source);
    sheave_model *model;
    TRY(load_model(&call->task, false, &model, error));
    sheave_status status = list_headings(model, listing->source < 0 ? NULL : &call->sources[listing->source],
                                         listing->visit, listing->context, error);
    sheave_model_free(model);
    return status;
}

sheave_status sheave_list_headings(const sheave_task *task, int source,
                                   void (*visit)(void *context, const char *heading), void *context,
                                   sheave_error *error) {
    static const CallType type = {"list_headings", ~0U, listing_work};
    sheave_result *result;
    sheave_status status = call_perform(&type, task, &(HeadingVisit){source, visit, context}, &result, error);
    sheave_result_free(result);
    return status;
}
