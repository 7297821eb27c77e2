// Reading a result.
#include "workbench/interface/call.h"

#include <stdlib.h>

static sheave_status check_result(const sheave_result *result, sheave_error *error) {
    return result ? SHEAVE_OK
                  : fail(error, SHEAVE_BAD_ARGUMENT, "there is no result; the call that was to make it failed");
}

sheave_verdict sheave_result_verdict(const sheave_result *result) {
    static const sheave_verdict verdicts[] = {[VERDICT_SOUND] = SHEAVE_VERDICT_SOUND,
                                              [VERDICT_CARE] = SHEAVE_VERDICT_CARE,
                                              [VERDICT_UNRELIABLE] = SHEAVE_VERDICT_UNRELIABLE};
    return result ? verdicts[findings_verdict(&result->task.findings)] : SHEAVE_VERDICT_UNRELIABLE;
}

int sheave_result_finding_count(const sheave_result *result) {
    return result ? result->task.findings.count : 0;
}

static const char *const *list_of(const Texts *texts) {
    static const char *const none[] = {NULL};
    return texts->count ? texts->items : none;
}

sheave_status sheave_result_finding(const sheave_result *result, int index, sheave_finding *finding,
                                    sheave_error *error) {
    int count = sheave_result_finding_count(result);
    if (index < 0 || index >= count)
        return fail(error, SHEAVE_BAD_ARGUMENT, "there is no finding %d; there are %d, numbered from 0", index, count);
    const Finding *found = &result->task.findings.items[index];
    sheave_finding ours = {.kind = found->kind,
                           .grade = grade_name(found->grade),
                           .text = found->text,
                           .subjects = list_of(&found->subjects),
                           .settings = list_of(&found->settings),
                           .timed = found->timed,
                           .time = found->time};
    return sized_write(finding, &ours, sizeof ours, error);
}

const char *sheave_result_document(const sheave_result *result, sheave_document document) {
    if (!result)
        return NULL;
    const char *const texts[] = {[SHEAVE_DOCUMENT_SUMMARY] = result->task.summary_text,
                                 [SHEAVE_DOCUMENT_REPORT] = result->task.page,
                                 [SHEAVE_DOCUMENT_MODEL] = result->fitted_model};
    return (size_t)document < sizeof texts / sizeof *texts ? texts[document] : NULL;
}

sheave_status sheave_result_rows(const sheave_result *result, sheave_rows *rows, sheave_error *error) {
    TRY(check_result(result, error));
    const KeptRows *kept = &result->task.rows;
    sheave_rows ours = {.count = kept->count,
                        .origin = kept->origin,
                        .times = kept->times,
                        .columns = kept->columns,
                        .names = kept->names,
                        .units = kept->units,
                        .values = kept->values,
                        .is_count = kept->counting,
                        .counts = kept->counts,
                        .states = kept->states,
                        .state_names = kept->state_names,
                        .covariances = kept->covariances};
    return sized_write(rows, &ours, sizeof ours, error);
}

void sheave_result_free(sheave_result *result) {
    if (!result)
        return;
    task_free(&result->task);
    arena_free(&result->arena);
    free(result);
}
