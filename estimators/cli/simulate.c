// sheave simulate
#include "workbench/simulate.h"
#include "cli/interrupt.h"
#include "cli/task.h"

static sheave_status simulate_main(Invocation *call, sheave_error *error) {
    SimulateOptions options = {.duration = NOT_GIVEN, .step = NOT_GIVEN, .seed = 1};
    const Flag flags[] = {
        {"output", "OUT", "a .csv, .h5 or .jsonl file (default: standard output)", 'o', .text = &options.output},
        FORMAT_FLAG(&options.format),
        {"duration", "T", "how long to go on (default: to the end of LOG)", .time = &options.duration},
        {"step", "T", "the time between rows (default: the stamps of LOG, or 10 ms)", .time = &options.step},
        {"seed", "N", "the same seed gives the same noise (default: 1)", .integer = &options.seed},
        {"log-only", NULL, "write the inputs and the readings, but not the truth", .on = &options.log_only},
        {0}};
    TRY(read_arguments(call, flags, error));
    TRY(open_task(call, 1, error));
    options.output = options.output ? options.output : "-";
    interrupt_catch();
    return close_task(call, simulate_task(&call->task, &options, error));
}

const Command simulate_command = {
    .name = "simulate",
    .summary = "move a model, and write a log with its truth",
    .usage = "MODEL [LOG] [--duration T] [-o OUT]",
    .description =
        "Moves the true mechanism of MODEL's simulate: section, and writes t, the inputs, the sensors' quantized and "
        "noisy readings, and every true quantity. The output serves `sheave run` both as LOG and as --truth.\n"
        "Inputs that LOG holds are taken from it, and the rest from the model's simulate.inputs. A time T is in "
        "seconds, or has a unit: 20ms, 5min.",
    .examples = "sheave simulate datasets/axle/model.yaml --duration 20 --step 10ms -o axle.csv\n"
                "sheave run datasets/axle/model.yaml axle.csv --truth axle.csv",
    .least_operands = 1,
    .most_operands = -1,
    .shared = TAKES_SET | TAKES_FORMULATION | TAKES_COLUMNS | TAKES_NATIVE,
    .main = simulate_main,
};
