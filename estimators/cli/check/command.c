// sheave check
#include "cli/check/present.h"
#include "cli/interrupt.h"
#include "cli/task.h"
#include "model/model.h"
#include "workbench/check/check.h"

#include <inttypes.h>

static void show_mechanism(void *context) {
    const Check *check = context;
    present_mechanism(check->workbench.task->arena, check->workbench.model, check->observer, &check->structure);
    present_stability(check->workbench.task->arena, check);
}

static void show_noise(void *context) {
    const Check *check = context;
    present_noise(check->workbench.model, &check->tuning);
}

// What the findings that follow rest on.
static void show_ground(const Check *check) {
    const Study *study = &check->workbench.study;
    if (check->culprits.found)
        printf("\nOf %d mistakes that were tried on %s:\n", check->culprits.tried, (*study->logs)->name);
    else if (check->stages_done <= CHECK_SIGHT)
        puts(check->feed.sensors ? "\nThere are too few rows to tell what the sensors see."
                                 : "\nWith no sensors, nothing is seen.");
    else if (check->source)
        printf("\nOver %g s of the motion %s (%" PRId64 " rows):\n", (double)(*study->rows - 1) / SIMULATED_RATE,
               node_get(model_document(study->model)->root, "simulate")
                   ? "under simulate:"
                   : "that it makes by itself, with no LOG or simulate: section",
               *study->rows);
    else
        printf("\nOver %" PRId64 " rows of %s%s:\n", *study->rows, (*study->logs)->name,
               check->workbench.cut_short ? " (--duration takes in more)" : "");
}

// Each part shows as soon as it is known, since a model that fails in a later one is in most need of it.
static sheave_status show_stage(Check *check, CheckStage stage, sheave_error *error) {
    if (stage == CHECK_SIGHT)
        return SHEAVE_OK;
    Invocation *call = check->workbench.task->context;
    progress_clear(&call->progress);
    sheave_status status = arena_guard(&call->arena, stage == CHECK_NOISE ? show_noise : show_mechanism, check, error);
    fflush(stdout);
    return status;
}

static sheave_status check_main(Invocation *call, sheave_error *error) {
    Check check = {.workbench.task = &call->task, .duration = NOT_GIVEN, .after_stage = show_stage};
    const Flag flags[] = {
        {"duration", "T", "how much motion to look at (default: 60 s of LOG, or 10 s simulated)",
         .time = &check.duration},
        {"sweep", "PATH=FROM:TO",
         "find where in this range of a key the start is stable; a second --sweep PATH=A,B repeats that for each value",
         .each = &check.sweeps},
        {"report", "FILE.html", "write a page that draws the start and plays its modes", .text = &call->task.page_path},
        {0}};
    TRY(read_arguments(call, flags, error));
    TRY(open_task(call, 1, error));
    const char *clashing = is_standard_output(call->task.summary_path) ? "--summary"
                           : is_standard_output(call->task.page_path)  ? "--report"
                                                                       : NULL;
    if (clashing)
        return close_task(
            call, fail(error, SHEAVE_BAD_ARGUMENT, "standard output holds the check itself; give %s a file", clashing));
    interrupt_catch();
    sheave_status status = check_run(&check, error);
    if (status == SHEAVE_OK)
        show_ground(&check);
    check_free(&check);
    return conclude_task(call, "model", stdout, status, error);
}

const Command check_command = {
    .name = "check",
    .summary = "say what a model is, and what its sensors cannot see",
    .usage = "MODEL [LOG]",
    .description =
        "Gives the degrees of freedom, the redundant constraints, the assembled start with its tensions, and the "
        "natural frequencies and the stability there, at rest or in a steady motion. Then it says which motions and "
        "parameters the sensors cannot see, and where slack "
        "would not show. That depends on the motion, which comes from LOG, or else from the model's simulate: "
        "section.\n"
        "With a LOG it first tries the usual mistakes, such as a reversed sensor, a wrong unit or a delay, names the "
        "one that explains the log, and gives the --set that mends it. If there is none, it says which noise levels "
        "the innovations contradict.",
    .examples = "sheave check datasets/crowfoot/model.yaml --report crowfoot.html\n"
                "sheave check datasets/axle/model.yaml datasets/axle/log.csv\n"
                "sheave check datasets/bicycle/model.yaml --sweep speed=0:10",
    .least_operands = 1,
    .most_operands = -1,
    .shared = TAKES_SET | TAKES_FORMULATION | TAKES_GATE | TAKES_JOBS | TAKES_VERDICT,
    .main = check_main,
};
