#include "cli/streams.h"

#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct Standard {
    int descriptor;
    const char *name;
    int failure; // the first
} Standard;

static Standard standards[] = {{STDOUT_FILENO, "standard output", 0}, {STDERR_FILENO, "standard error", 0}};

static ssize_t write_standard(void *cookie, const char *bytes, size_t size) {
    Standard *standard = cookie;
    int failure = write_all(standard->descriptor, bytes, size);
    standard->failure = standard->failure ? standard->failure : failure;
    return failure ? 0 : (ssize_t)size;
}

static FILE *replace(FILE *stream, Standard *standard, int buffering) {
    FILE *waiting = fopencookie(standard, "w", (cookie_io_functions_t){.write = write_standard});
    return waiting && !setvbuf(waiting, NULL, buffering, 0) ? waiting : stream;
}

void streams_open(void) {
    // Closed input or output is reopened the wrong way round, so that using it still fails. A closed standard error
    // just discards.
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", descriptor == STDOUT_FILENO ? O_RDONLY : O_WRONLY) < 0)
            _exit(1);
    stdout = replace(stdout, &standards[0], isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
    stderr = replace(stderr, &standards[1], _IONBF);
}

sheave_status streams_check(sheave_error *error) {
    if (fflush(stdout) != 0 && !standards[0].failure)
        standards[0].failure = errno;
    for (const Standard *standard = standards; standard < standards + 2; standard++)
        if (standard->failure)
            return fail(error, SHEAVE_IO_FAILED, "%s: cannot write: %s", standard->name, strerror(standard->failure));
    return SHEAVE_OK;
}
