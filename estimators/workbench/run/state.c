// The file of --state: a header that says where the run stands, then the observer's snapshot. Times are in nanoseconds.
#include "workbench/run/run.h"

#include "core/hash.h"
#include "io/output.h"
#include "io/stamps.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define MAGIC "SHEAVEST"

enum {
    FORMAT_VERSION = 1,
    LARGEST_SNAPSHOT = 1 << 30
};

// The header's words, each of 64 bits with the least byte first.
enum {
    WORD_MAGIC,
    WORD_VERSION,
    WORD_ORIGIN,
    WORD_TIME,
    WORD_ROWS,
    WORD_STAMPS,
    WORD_USUAL_STEP,
    WORD_SNAPSHOT_SIZE,
    WORD_CHECKSUM, // of the words before it; the snapshot has its own
    HEADER_WORDS
};

static uint64_t checksum(const uint64_t *header) {
    return hash_bytes(HASH_START, header, WORD_CHECKSUM * sizeof *header);
}

// The result is flushed first, so that a saved state is never ahead of the rows that are on disk.
static sheave_status save(Run *run, sheave_error *error) {
    const RunOptions *options = &run->plan->options;
    TRY(run->result ? result_sync(run->result, error) : SHEAVE_OK);
    size_t snapshot_size = sheave_observer_snapshot_size(run->observer);
    size_t size = HEADER_WORDS * sizeof(uint64_t) + snapshot_size;
    uint64_t *words = malloc(size);
    if (!words)
        return out_of_memory(error);
    memcpy(&words[WORD_MAGIC], MAGIC, sizeof *words);
    words[WORD_VERSION] = htole64(FORMAT_VERSION);
    words[WORD_ORIGIN] = htole64(run->clock.origin);
    words[WORD_TIME] = htole64(run->clock.time);
    words[WORD_ROWS] = htole64(run->clock.rows);
    words[WORD_STAMPS] = htole64(run->stamps);
    words[WORD_USUAL_STEP] = htole64(diagnosis_usual_step(run->diagnosis));
    words[WORD_SNAPSHOT_SIZE] = htole64(snapshot_size);
    words[WORD_CHECKSUM] = htole64(checksum(words));
    sheave_status status = sheave_observer_save(run->observer, words + HEADER_WORDS, snapshot_size, error);
    if (status == SHEAVE_OK)
        status = output_save_at_once(options->state, run->plan->task->inputs.items, words, size, error);
    free(words);
    run->next_save = seconds_now() + 1e-9 * (double)options->save_every;
    return status;
}

// Saving may take seconds on a slow disk, so the watchdog is told to wait.
sheave_status state_save(Run *run, sheave_error *error) {
    Vigil *vigil = run->plan->task->vigil;
    vigil_wait(vigil, run->live || !run->result || !path_is_stream(run->output_path));
    sheave_status status = save(run, error);
    vigil_wait(vigil, false);
    return status;
}

// Rows from a stream cannot be read again, so even without --state the result is flushed at the same intervals.
sheave_status state_save_if_due(Run *run, sheave_error *error) {
    const RunOptions *options = &run->plan->options;
    bool holds_stream = run->result && !run->live && log_is_stream(run->log);
    if (!(options->state || holds_stream) || run->tally.rows == 0 || run->unanswered || seconds_now() < run->next_save)
        return SHEAVE_OK;
    if (options->state)
        return state_save(run, error);
    bool is_first = run->next_save == 0;
    run->next_save = seconds_now() + 1e-9 * (double)options->save_every;
    return is_first ? SHEAVE_OK : result_sync(run->result, error);
}

sheave_status state_catch_up(Run *run, sheave_error *error) {
    if (!run->plan->options.replay || !run->started)
        return SHEAVE_OK;
    RowSource *source = log_rows(run->log);
    bool more = true;
    for (Row row; more && log_clock(run->log).rows < run->clock.rows && !task_stopped(run->plan->task);)
        TRY(source->next(source, &row, &more, error));
    TRY(check_interrupt(run->plan->task, error));
    LogClock clock = log_clock(run->log);
    if (more && clock.time == run->clock.time && clock.origin == run->clock.origin)
        return SHEAVE_OK;
    return fail(error, SHEAVE_BAD_INPUT,
                "%s: this is not the log of %s, whose row %" PRId64
                " was at t = %s s; give that log from its start, or "
                "leave out --replay",
                run->name, run->plan->options.state, run->clock.rows, stamp_seconds(run->clock.time).text);
}

static sheave_status read_state(Run *run, FILE *file, sheave_error *error) {
    uint64_t words[HEADER_WORDS] = {0};
    bool whole = fread(words, sizeof words, 1, file) == 1;
    if (memcmp(&words[WORD_MAGIC], MAGIC, sizeof *words) != 0)
        return fail(error, SHEAVE_BAD_INPUT, "this is not a saved state; give --state another name");
    if (whole && le64toh(words[WORD_VERSION]) > FORMAT_VERSION)
        return fail(error, SHEAVE_BAD_INPUT, "this state is of a later Sheave; upgrade, or remove it to start afresh");
    uint64_t size = le64toh(words[WORD_SNAPSHOT_SIZE]);
    whole = whole && le64toh(words[WORD_CHECKSUM]) == checksum(words) && size <= LARGEST_SNAPSHOT;
    char *snapshot = NEW(&run->arena, char, whole ? size : 0);
    if (!snapshot)
        return out_of_memory(error);
    if (!whole || fread(snapshot, size, 1, file) != 1)
        return fail(error, SHEAVE_BAD_INPUT, "this state is damaged; remove it to start afresh");
    TRY(sheave_observer_restore(run->observer, snapshot, size, error));

    run->clock = (LogClock){.origin = (int64_t)le64toh(words[WORD_ORIGIN]),
                            .time = (int64_t)le64toh(words[WORD_TIME]),
                            .rows = (int64_t)le64toh(words[WORD_ROWS])};
    run->stamps = (int64_t)le64toh(words[WORD_STAMPS]);
    diagnosis_resume(run->diagnosis, le64toh(words[WORD_USUAL_STEP]));
    run->last.time = run->clock.time;
    run->started = true;
    return SHEAVE_OK;
}

sheave_status state_load(Run *run, sheave_error *error) {
    const char *path = run->plan->options.state;
    FILE *file = fopen(path, "rb");
    if (!file)
        return errno == ENOENT ? SHEAVE_OK
                               : fail(error, SHEAVE_IO_FAILED, "%s: cannot be read: %s", path, strerror(errno));
    sheave_status status = read_state(run, file, error);
    (void)fclose(file);
    if (status != SHEAVE_OK)
        error_prefix(error, "%s: ", path);
    return status;
}
