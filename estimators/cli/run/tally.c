// The end of a batch: its table, its findings and its summary.
#include "cli/run/batch.h"

#include <inttypes.h>

static void add_line(TextTable *table, const BatchItem *item, const Digest *digest, bool scored) {
    table_add(table, "%s\t", item->log);
    if (digest->rows > 0)
        table_add(table, "%" PRId64 "\t%s\t%s\t%s%s", digest->rows, amount_text(digest->seconds, "s").text,
                  ratio_text(digest->consistency).text, scored ? ratio_text(digest->nees).text : "",
                  scored ? "\t" : "");
    else
        table_add(table, "\t\t\t%s", scored ? "\t" : "");
    table_add(table, "%s\t%s", digest->ended ? verdict_name(digest->verdict) : "",
              item->skipped                              ? "finished earlier"
              : !digest->ended                           ? "not started"
              : digest->status == SHEAVE_ESTIMATE_FAILED ? "ESTIMATE FAILED"
              : digest->status != SHEAVE_OK              ? "STOPPED"
              : item->output                             ? item->output
                                                         : "done");
    add_count(table, digest->bad_rows, "bad row");
    add_count(table, digest->rejections, "rejection");
    add_count(table, digest->restarts, "restart");
    table_add(table, "\n");
}

static void print_table(const Batch *batch) {
    bool scored = batch->plan->truths;
    TextTable table = {0};
    table_add(&table, "log\trows\ttime\tconsistency\t%sverdict\tresult\n", scored ? "NEES\t" : "");
    for (int i = 0; i < batch->count; i++)
        add_line(&table, &batch->items[i], &batch->digests[i], scored);
    table_print(&table, stderr);
}

// A log's part of the summary, or just its name and verdict if it left none.
static void gather_summary(Section root, BatchItem *item, const Digest *digest) {
    Section runs = put_list(root, "runs"), warnings = put_list(root, "warnings");
    json_t *run = json_array_get(json_object_get(item->summary, "runs"), 0);
    if (run) {
        put_json(runs, NULL, json_incref(run));
        root.summary->out_of_memory |=
            json_array_extend(warnings.json, json_object_get(item->summary, "warnings")) != 0;
    } else {
        Section bare = put_object(runs, NULL);
        put_text(bare, "log", item->log);
        put_text(bare, "verdict", digest->ended ? verdict_name(digest->verdict) : NULL);
    }
    json_decref(item->summary);
}

// The batch's findings name the logs that are in doubt; each log's own are in its part of the summary and the page.
static void find_doubts(void *context) {
    const Batch *batch = context;
    Task *task = batch->plan->task;
    int skipped = 0;
    for (int i = 0; i < batch->count; i++) {
        const Digest *digest = &batch->digests[i];
        skipped += batch->items[i].skipped;
        if (digest->status == SHEAVE_OK && digest->verdict != VERDICT_SOUND)
            finding_add(task->arena, &task->findings, "doubted_log",
                        digest->verdict == VERDICT_CARE ? GRADE_CARE : GRADE_UNRELIABLE, NULL, "%s: %s",
                        batch->items[i].log, digest->reason);
    }
    if (skipped > 0)
        finding_add(task->arena, &task->findings, "skipped_logs", GRADE_NOTE, NULL,
                    "The verdict leaves out %d log%s that had finished earlier.", skipped, plural(skipped));
}

// The status is that of the first log that failed.
sheave_status sum_up(Batch *batch, sheave_error *error) {
    bool quiet = batch->runs->quiet;
    sheave_status status = SHEAVE_OK;
    int failed = 0;
    Task *task = batch->plan->task;
    for (int i = 0; i < batch->count; i++)
        gather_summary(summary_root(&task->summary), &batch->items[i], &batch->digests[i]);
    TRY(arena_guard(task->arena, find_doubts, batch, error));
    if (!quiet)
        print_table(batch);
    for (const Digest *digest = batch->digests; digest < batch->digests + batch->count; digest++) {
        if (digest->status == SHEAVE_OK)
            continue;
        fprintf(stderr, "%s%s\n", failed || quiet ? "" : "\n", digest->error.message);
        status = failed++ ? status : digest->status;
    }
    TRY(check_interrupt(batch->plan->task, error));
    return failed ? fail(error, status, "%d of %d log%s failed", failed, batch->count, plural(batch->count))
                  : SHEAVE_OK;
}
