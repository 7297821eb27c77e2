// sheave compare
#include "workbench/compare/compare.h"

#include "cli/interrupt.h"
#include "cli/task.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool read_whole(const char **text, int64_t *number) {
    char *end;
    errno = 0;
    bool digit = isdigit((unsigned char)**text);
    *number = strtoll(*text, &end, 10);
    *text = end;
    return digit && !errno;
}

// "8" is the seeds 1 to 8, and "9-16" the next eight.
static sheave_status read_seeds(const char *text, CompareOptions *options, sheave_error *error) {
    const char *rest = text;
    int64_t first = 1, last;
    bool valid = read_whole(&rest, &last);
    if (valid && *rest == '-') {
        first = last;
        rest++;
        valid = read_whole(&rest, &last);
    }
    if (!valid || *rest || last < first || last - first >= MOST_SEEDS)
        return fail(error, SHEAVE_BAD_ARGUMENT,
                    "--seeds cannot be '%s'; give a number from 1 to %d, or a range such as 9-16", text, MOST_SEEDS);
    options->simulating.first_seed = first;
    options->seeds = (int)(last - first + 1);
    return SHEAVE_OK;
}

// `format` is the position in "csv|json", or -1.
static sheave_status settle_output(CompareOptions *options, int format, sheave_error *error) {
    const char *output = options->output;
    if (!output && (format >= 0 || options->each_seed))
        return fail(error, SHEAVE_BAD_ARGUMENT, "--format and --each-seed shape an output; give -o too");
    options->json = format == 1;
    return output && format < 0 ? format_by_extension(options, error) : SHEAVE_OK;
}

static sheave_status name_files(Invocation *call, const char *truth, const Words *results, CompareOptions *options,
                                sheave_error *error) {
    LogFile *files = NEW(&call->arena, LogFile, results->count + 1);
    if (!files)
        return out_of_memory(error);
    for (int i = 0; i < results->count; i++)
        files[i] = split_operand(&call->arena, results->items[i]);
    files[results->count].path = truth;
    options->results = files;
    options->result_count = results->count;
    options->truth = truth ? &files[results->count] : NULL;
    return SHEAVE_OK;
}

static sheave_status read_options(Invocation *call, CompareOptions *options, sheave_error *error) {
    Simulating *simulating = &options->simulating;
    const char *seeds = NULL, *truth = NULL;
    Words results = {0};
    int format = -1;
    const Flag flags[] = {
        {"formulation", "A,B", "the formulations to try (default: all)", .list = &options->methods[AXIS_FORMULATION]},
        {"filter", "A,B", "the filters to try (default: all)", .list = &options->methods[AXIS_FILTER]},
        {"quantization", "A,B", "the quantization updates to try (default: all)",
         .list = &options->methods[AXIS_QUANTIZATION]},
        {"sweep", "PATH=A,B", "try each value for a key of the model file, named as for --set; may be repeated",
         .each = &options->sweeps},
        {"truth", "FILE", "true values for LOG", .text = &truth},
        {"result", "[NAME=]FILE", "score another program's result for LOG too; may be repeated", .each = &results},
        {"seeds", "N|A-B", "without LOG: simulate seeds 1 to N, or A to B (default: 4)", .text = &seeds},
        {"duration", "T", "the length of each simulation (default: 10 s)", .time = &simulating->duration},
        {"step", "T", "the time between its rows (default: 10 ms)", .time = &simulating->step},
        {"mismatch", "K", "draw each true parameter that has an sd at random, with K times that sd",
         .number = &simulating->mismatch},
        {"position", "A,B",
         "a body, or the quantities of the position error; * is a wildcard (default: the first body)",
         .list = &options->vectors[POSITION]},
        {"velocity", "A,B", "likewise for the velocity error (default: the rates of the positions)",
         .list = &options->vectors[VELOCITY]},
        {"from", "T", "score nothing before this time", .time = &options->from},
        {"to", "T", "stop after this time", .time = &options->to},
        {"output", "OUT", "write the figures to a .csv or .json file, or - for standard output", 'o',
         .text = &options->output},
        {"format", "csv|json", "the output's format, where no extension tells it (default: csv)", .choice = &format},
        {"each-seed", NULL, "write a row for each seed in place of their mean and spread", .on = &options->each_seed},
        {"report", "FILE.html", "write a page with the table, charts and the best filter's run",
         .text = &call->task.page_path},
        {0}};
    TRY(read_arguments(call, flags, error));
    TRY(settle_output(options, format, error));
    TRY(name_files(call, truth, &results, options, error));
    return seeds ? read_seeds(seeds, options, error) : SHEAVE_OK;
}

static FILE *stream_for_words(const Invocation *call, const CompareOptions *options) {
    bool taken = is_standard_output(options->output) || is_standard_output(call->task.page_path) ||
                 is_standard_output(call->task.summary_path);
    return taken ? stderr : stdout;
}

static sheave_status carry_out(Invocation *call, Compare *compare, sheave_error *error) {
    TRY(read_options(call, &compare->options, error));
    TRY(open_task(call, 1, error));
    interrupt_catch();
    TRY(compare_find(compare, error));
    progress_clear(&call->progress);
    print_account(&compare->account, stream_for_words(call, &compare->options));
    return compare_save(compare, error);
}

static sheave_status compare_main(Invocation *call, sheave_error *error) {
    Compare compare = {.workbench.task = &call->task, .options = COMPARE_DEFAULTS};
    sheave_status status = carry_out(call, &compare, error);
    compare_free(&compare);
    return conclude_task(call, "comparison", stream_for_words(call, &compare.options), status, error);
}

const Command compare_command = {
    .name = "compare",
    .summary = "set formulations, filters and baselines side by side",
    .usage = "MODEL [LOG]",
    .description =
        "Runs every formulation with every filter and quantization update, and prints a table of their errors, NEES, "
        "constraint errors, failures and times. It runs them on LOG, against --truth; or without a LOG, on seeded "
        "simulations of the true mechanism in MODEL's simulate: section.\n"
        "Two baselines take positions from the readings alone: `differences` differences them, and `tracker` follows "
        "them with an alpha-beta-gamma filter that is tuned against the truth.\n"
        "Only the times depend on --jobs. A time T is in seconds, or has a unit: 20ms, 5min.",
    .examples = "sheave compare datasets/axle/model.yaml datasets/axle/log.csv --truth datasets/axle/log.csv\n"
                "sheave compare model.yaml --seeds 20 --mismatch 1 --filter ekf -o table.csv\n"
                "sheave compare model.yaml --sweep 'sensors.*.counts_per_turn=50,150,500' --report sweep.html",
    .least_operands = 1,
    .most_operands = -1,
    .shared = TAKES_SET | TAKES_NATIVE | TAKES_JOBS | TAKES_VERDICT,
    .main = compare_main,
};
