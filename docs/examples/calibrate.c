// Calibrates a model on a log, runs the calibrated model on it, and prints what each step found.
//
//     cc calibrate.c $(pkg-config --cflags --libs sheave-workbench) -o calibrate
//     ./calibrate MODEL LOG
#include <sheave/workbench.h>

#include <stdio.h>

static void print_findings(const char *title, const sheave_result *result) {
    static const char *const verdicts[] = {"sound", "care", "unreliable"};
    sheave_finding finding = {.size = sizeof finding};
    printf("%s\n", title);
    for (int i = 0; sheave_result_finding(result, i, &finding, NULL) == SHEAVE_OK; i++)
        printf("  %s (%s): %s\n", finding.grade, finding.kind, finding.text);
    printf("Verdict: %s\n\n", verdicts[sheave_result_verdict(result)]);
}

// Each column is followed by its standard deviation.
static void print_last_row(const sheave_result *result) {
    sheave_rows rows = {.size = sizeof rows};
    if (sheave_result_rows(result, &rows, NULL) != SHEAVE_OK || rows.count == 0)
        return;
    const double *last = rows.values + (rows.count - 1) * rows.columns;
    for (int i = 0; i < rows.columns; i += 2)
        printf("%s = %g %s (sd %.2g)\n", rows.names[i], last[i], rows.units[i], last[i + 1]);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: calibrate MODEL LOG\n", stderr);
        return 2;
    }
    sheave_source log = {.size = sizeof log, .path = argv[2]};
    sheave_task task = {.size = sizeof task, .model = argv[1], .logs = &log, .log_count = 1};
    sheave_result *fit = NULL, *run = NULL;
    sheave_error error;

    sheave_status status = sheave_fit(&task, NULL, &fit, &error);
    if (status == SHEAVE_OK) {
        print_findings("The fit", fit);
        task.model_text = sheave_result_document(fit, SHEAVE_DOCUMENT_MODEL);
        status = sheave_run(&task, NULL, &run, &error);
    }
    if (run) { // there is one even if the estimate failed on the way
        print_findings("The calibrated run", run);
        print_last_row(run);
    }
    if (status != SHEAVE_OK)
        fprintf(stderr, "%s\n", error.message);
    sheave_result_free(run);
    sheave_result_free(fit);
    return status != SHEAVE_OK;
}
