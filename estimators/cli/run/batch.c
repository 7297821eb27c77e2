// Many logs. Each is run by a process of its own, since HDF5 may be built without locks; a report gathers its runs in
// one process, so with one they take turns.
#include "cli/run/batch.h"

#include "cli/interrupt.h"
#include "io/output.h"
#include "model/model.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// ---- Naming the results ----

static int by_output(const void *a, const void *b) {
    return strcmp(((const BatchItem *)a)->output, ((const BatchItem *)b)->output);
}

// Two neighbours that share an output, or NULL.
static const BatchItem *find_clash(const Batch *batch, BatchItem *sorted) {
    memcpy(sorted, batch->items, batch->count * sizeof *sorted);
    qsort(sorted, batch->count, sizeof *sorted, by_output);
    for (int i = 0; i + 1 < batch->count; i++)
        if (by_output(&sorted[i], &sorted[i + 1]) == 0)
            return &sorted[i];
    return NULL;
}

static size_t common_folder(const Batch *batch) {
    const char *first = batch->items[0].log;
    size_t length = basename(first) - first;
    for (int i = 1; i < batch->count; i++)
        while (length > 0 && (first[length - 1] != '/' || strncmp(first, batch->items[i].log, length) != 0))
            length--;
    return length;
}

static sheave_status name_outputs(Batch *batch, bool with_folders, sheave_error *error) {
    const Plan *plan = batch->plan;
    const char *folder = plan->options.output, *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    size_t common = common_folder(batch);
    for (int i = 0; i < batch->count; i++) {
        const char *log = batch->items[i].log;
        const char *name = with_folders ? log + common + strspn(log + common, "./") : basename(log);
        char *path =
            arena_print(plan->task->arena, "%s%s%.*s.%s", folder, slash, stem_length(name), name, plan->request.format);
        if (!path)
            return out_of_memory(error);
        for (char *inner = path + strlen(folder) + strlen(slash); (inner = strchr(inner, '/'));)
            *inner = '-';
        batch->items[i].output = path;
    }
    return SHEAVE_OK;
}

// Results have names of their own, so only a link can make one the same file as another.
static sheave_status check_apart(const Batch *batch, int index, sheave_error *error) {
    const char *output = batch->items[index].output;
    TRY(output_check_distinct(output, batch->plan->task->page_path, error));
    TRY(output_check_distinct(output, batch->plan->task->summary_path, error));
    struct stat entry;
    bool linked = !lstat(output, &entry) && (S_ISLNK(entry.st_mode) || entry.st_nlink > 1);
    for (int i = 0; linked && i < batch->count; i++)
        TRY(i == index ? SHEAVE_OK : output_check_distinct(output, batch->items[i].output, error));
    return SHEAVE_OK;
}

// a/run.csv gives run.csv, but beside b/run.csv it gives a-run.csv.
static sheave_status prepare_folder(Batch *batch, sheave_error *error) {
    const char *folder = batch->plan->options.output;
    BatchItem *sorted = NEW(batch->plan->task->arena, BatchItem, batch->count);
    if (!sorted)
        return out_of_memory(error);
    TRY(name_outputs(batch, false, error));
    if (find_clash(batch, sorted))
        TRY(name_outputs(batch, true, error));
    const BatchItem *clash = find_clash(batch, sorted);
    if (clash)
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s and %s would both be written to %s; rename one, or leave it out",
                    clash[0].log, clash[1].log, clash->output);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return fail(error, SHEAVE_IO_FAILED, "%s: cannot make this folder: %s", folder, strerror(errno));
    for (int i = 0; i < batch->count; i++)
        TRY(check_apart(batch, i, error));
    return SHEAVE_OK;
}

// ---- Running ----

static bool is_older(const char *path, const struct stat *than) {
    struct stat status;
    if (stat(path, &status) != 0 || (status.st_dev == than->st_dev && status.st_ino == than->st_ino))
        return false;
    return status.st_mtim.tv_sec != than->st_mtim.tv_sec ? status.st_mtim.tv_sec < than->st_mtim.tv_sec
                                                         : status.st_mtim.tv_nsec <= than->st_mtim.tv_nsec;
}

// A result that exists is complete, since it gets its name only then. It must also be newer than the log and the model.
static bool is_finished(const Plan *plan, int index, const char *output) {
    const RunFiles *run = &plan->task->runs.items[index];
    const Document *document = model_document(plan->model);
    struct stat result;
    bool finished = stat(output, &result) == 0;
    for (int i = 0; finished && i < run->count; i++)
        finished = is_older(run->files[i].path, &result);
    for (int i = 0; finished && i < document->files.count; i++)
        finished = is_older(document->files.items[i].name, &result);
    return finished;
}

static void show_progress(Batch *batch) {
    char note[40];
    snprintf(note, sizeof note, "%d of %d", batch->done, batch->count);
    progress_show(&batch->progress, (double)batch->done / batch->count, note);
}

static void digest_run(const Run *run, Digest *digest) {
    Score total = run_total_score(run);
    digest->rows = run->tally.rows;
    digest->bad_rows = run_bad_rows(run);
    digest->restarts = run->tally.gap_restarts + run->tally.failure_restarts;
    digest->nees = score_nees(&total);
    digest->consistency = NAN;
    for (int i = 0; i < run->plan->feed.sensors; i++) {
        sheave_sensor_health health = run_sensor_health(run, i);
        digest->rejections += health.rejections;
        if (health.updates > 0)
            digest->consistency = fmax(digest->consistency, health.consistency);
    }
}

static void run_item(Batch *batch, int index) {
    Digest *digest = &batch->digests[index];
    Task *task = batch->plan->task;
    Summary whole = task->summary;
    task_start_summary(task);
    Run run;
    digest->status = run_log(&run, batch->plan, index, batch->items[index].output, &digest->error);
    digest->seconds = run.seconds;
    if (run.tally.rows > 0)
        digest_run(&run, digest);
    digest->verdict = digest->status == SHEAVE_OK ? findings_verdict(&run.findings) : VERDICT_UNRELIABLE;
    snprintf(digest->reason, sizeof digest->reason, "%s", run.findings.count ? run.findings.items[0].text : "");
    if (task->summary.root && !task->summary.out_of_memory)
        json_dumpfd(task->summary.root, batch->items[index].handover, JSON_COMPACT); // a failure shows on reading
    summary_free(&task->summary);
    task->summary = whole;
    run_close(&run);
    digest->ended = true;
}

static void end_item(Batch *batch, BatchItem *item) {
    if (item->handover >= 0) {
        item->summary = lseek(item->handover, 0, SEEK_SET) == 0 ? json_loadfd(item->handover, 0, NULL) : NULL;
        close(item->handover);
    }
    batch->done++;
}

static void await_worker(Batch *batch) {
    for (int i = 0; interrupted() && i < batch->count; i++)
        if (batch->items[i].worker > 0)
            kill(batch->items[i].worker, SIGTERM);
    int status = 0;
    vigil_wait(interrupt_vigil(), true); // each worker has a watchdog of its own
    pid_t worker = wait(&status);
    vigil_wait(interrupt_vigil(), false);
    if (worker < 0 && errno != EINTR)
        batch->running = 0;
    for (int i = 0; worker > 0 && i < batch->count; i++) {
        Digest *digest = &batch->digests[i];
        if (batch->items[i].worker != worker)
            continue;
        if (!digest->ended)
            digest->status = fail(&digest->error, SHEAVE_IO_FAILED, "%s: the run was ended: %s", batch->items[i].log,
                                  WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "its process left early");
        digest->verdict = digest->status == SHEAVE_OK ? digest->verdict : VERDICT_UNRELIABLE;
        digest->ended = true;
        batch->items[i].worker = 0;
        batch->running--;
        end_item(batch, &batch->items[i]);
    }
}

static void start_item(Batch *batch, int index) {
    const Plan *plan = batch->plan;
    BatchItem *item = &batch->items[index];
    item->skipped = batch->runs->skip_finished && is_finished(plan, index, item->output);
    item->handover = plan->task->summary_path ? memfd_create("summary", MFD_CLOEXEC) : -1;
    pid_t worker = item->skipped || plan->task->report ? -1 : fork();
    if (worker == 0) {
        interrupt_start_clock();
        run_item(batch, index);
        _exit(EXIT_SUCCESS);
    }
    if (worker > 0) {
        item->worker = worker;
        batch->running++;
        return;
    }
    if (!item->skipped)
        run_item(batch, index);
    end_item(batch, item);
}

static void run_items(Batch *batch) {
    batch->progress = progress_start("logs");
    for (int next = 0; batch->running > 0 || (next < batch->count && !interrupted());) {
        if (next < batch->count && batch->running < batch->plan->task->jobs && !interrupted())
            start_item(batch, next++);
        else
            await_worker(batch);
        show_progress(batch);
    }
    progress_clear(&batch->progress);
}

sheave_status run_batch(const Runs *runs, sheave_error *error) {
    const Plan *plan = &runs->plan;
    plan->task->progress = NULL; // the bar counts logs
    Batch batch = {.runs = runs,
                   .plan = plan,
                   .count = plan->task->runs.count,
                   .items = NEW(plan->task->arena, BatchItem, plan->task->runs.count)};
    if (!batch.items)
        return out_of_memory(error);
    for (int i = 0; i < batch.count; i++) {
        batch.items[i].log = plan->task->runs.items[i].files[0].path;
        if (strcmp(batch.items[i].log, "-") == 0)
            return fail(error, SHEAVE_BAD_ARGUMENT, "standard input is a run by itself; give it alone, and -o a file");
    }
    if (plan->options.output)
        TRY(prepare_folder(&batch, error));
    size_t size = batch.count * sizeof *batch.digests;
    batch.digests = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (batch.digests == MAP_FAILED)
        return out_of_memory(error);
    run_items(&batch);
    sheave_status status = sum_up(&batch, error);
    munmap(batch.digests, size);
    return status;
}
