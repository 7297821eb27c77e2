// Reads a log and tells what came of it, as text that a test can compare.
#ifndef TESTS_SUPPORT_LOGS_H
#define TESTS_SUPPORT_LOGS_H

#include "io/log.h"

typedef struct Trial {
    Arena arena;
    LogRequest request;
    Log *log;
    sheave_status status;
    sheave_error error;
    char rows[4096];     // "TIME_NS CELL CELL; ...", with - for no value; cut if it does not fit
    char warnings[4096]; // one a line
    LogCounts counts;
    LogClock clock;
} Trial;

// `section` is the log: section as YAML, or NULL. `columns` is names between spaces, with # before a count, + before
// increments and ? before an optional one. `files` is PATH or NAME=PATH, between spaces.
void trial_prepare(Trial *trial, const char *section, const char *columns, const char *files);

// Opens the log unless it is open, and reads the rest of it into `rows`. Asserts nothing, and allocates nothing itself.
void trial_read(Trial *trial);

// Releases the log and the request. The texts and numbers stay.
void trial_end(Trial *trial);

// Prepares, reads and ends a trial.
Trial read_log(const char *section, const char *columns, const char *files);

void assert_rows(const Trial *trial, const char *rows);
void assert_refused(const Trial *trial, const char *message_part);

#endif
