// sheave fit
#include "cli/interrupt.h"
#include "cli/task.h"
#include "workbench/fit/calibrate.h"

#include <string.h>

static sheave_status calibrate(Invocation *call, Calibration *calibration, sheave_error *error) {
    LogFile truth = {0};
    const Flag flags[] = {
        {"output", "FITTED.yaml", "where the fitted model goes (default: only the summary)", 'o',
         .text = &calibration->output},
        {"noise", NULL, "choose the kinds of noise and their levels, and leave the parameters",
         .on = &calibration->noise},
        {"truth", "FILE", "fit to true values too; a leading % stands for the log without its extension",
         .text = &truth.path},
        {"report", "FILE.html", "write a page with the result and the fitted runs", .text = &call->task.page_path},
        {0}};
    TRY(read_arguments(call, flags, error));
    TRY(open_task(call, 1, error));
    calibration->truth = truth.path ? &truth : NULL;
    interrupt_catch();
    TRY(calibration_find(calibration, error));
    progress_clear(&call->progress);
    print_account(&calibration->account, stderr);
    TRY(calibration_save(calibration, error));
    if (calibration->output && strcmp(calibration->output, "-") != 0)
        fprintf(stderr, "Wrote %s\n", calibration->output);
    return SHEAVE_OK;
}

static sheave_status fit_main(Invocation *call, sheave_error *error) {
    Calibration calibration = {.workbench.task = &call->task};
    sheave_status status = calibrate(call, &calibration, error);
    calibration_close(&calibration);
    return conclude_task(call, "fit", stderr, status, error);
}

const Command fit_command = {
    .name = "fit",
    .summary = "calibrate a model's parameters, or tune its noise levels",
    .usage = "MODEL LOG... [-o FITTED.yaml]",
    .description =
        "Calibrates every parameter that has an sd, over all the logs together, within its min and max. It gives 95% "
        "intervals, and says which parameters the logs cannot determine or cannot tell apart. With --noise it tunes "
        "the noise levels instead. Neither needs a truth.\n"
        "FITTED.yaml is MODEL with the new values and whatever --set changed. Comments and layout are kept.",
    .examples = "sheave fit datasets/differential-drive/model.yaml datasets/differential-drive/log.csv -o fitted.yaml\n"
                "sheave fit fitted.yaml datasets/differential-drive/log.csv --noise -o tuned.yaml",
    .least_operands = 2,
    .most_operands = -1,
    .shared = TAKES_SET | TAKES_FORMULATION | TAKES_FILTER | TAKES_GATE | TAKES_NATIVE | TAKES_JOBS | TAKES_VERDICT,
    .main = fit_main,
};
