// A progress bar with the time left, on standard error. In a pipe, or for quick work, nothing shows.
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

typedef struct Progress {
    const char *label;
    bool on_terminal, shown;
    double started, due;
} Progress;

Progress progress_start(const char *label);

// Redraws at most ten times a second. Where the share done (0 to 1) is not known, pass NaN. The note may be NULL.
void progress_show(Progress *progress, double done, const char *note);

// Wipes the bar off. It returns with the next progress_show().
void progress_clear(Progress *progress);

#endif
