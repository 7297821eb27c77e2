#include "cli/progress.h"

#include "cli/command.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"

enum {
    BAR_WIDTH = 24
};

Progress progress_start(const char *label) {
    double now = seconds_now();
    return (Progress){.label = label, .on_terminal = isatty(STDERR_FILENO), .started = now, .due = now + 0.3};
}

static int terminal_width(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void progress_show(Progress *progress, double done, const char *note) {
    double now = progress->on_terminal ? seconds_now() : 0;
    if (now < progress->due)
        return;
    progress->due = now + 0.1;
    progress->shown = true;

    char bar[80], line[240];
    double spent = now - progress->started;
    if (done > 0) {
        done = fmin(done, 1);
        long left = lround(fmin(spent * (1 - done) / done, 1e9));
        snprintf(bar, sizeof bar, "[%-*.*s] %3.0f%%  %ld:%02ld left", BAR_WIDTH, (int)(done * BAR_WIDTH),
                 "########################", floor(100 * done), left / 60, left % 60);
    } else {
        snprintf(bar, sizeof bar, "%ld:%02ld so far", lround(spent) / 60, lround(spent) % 60);
    }
    snprintf(line, sizeof line, "%.30s  %s  %s", progress->label, bar, note ? note : "");
    fprintf(stderr, WIPE_LINE "%.*s", terminal_width() - 1, line);
}

void progress_clear(Progress *progress) {
    if (progress->shown)
        fputs(WIPE_LINE, stderr);
    progress->shown = false;
}

void warn(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%swarning: %s\n", isatty(STDERR_FILENO) ? WIPE_LINE : "", text);
}
