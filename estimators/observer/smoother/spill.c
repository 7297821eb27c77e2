#include "observer/smoother/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *folder(void) {
    const char *chosen = secure_getenv("TMPDIR");
    return chosen && *chosen ? chosen : P_tmpdir;
}

static sheave_status refuse(int reason, sheave_error *error) {
    char buffer[100];
    return fail(error, SHEAVE_IO_FAILED, "%s: cannot keep the smoother's records: %s; make room, or set TMPDIR",
                folder(), strerror_r(reason, buffer, sizeof buffer));
}

sheave_status spill_open(Spill *spill, sheave_error *error) {
    if (spill->descriptor >= 0)
        return SHEAVE_OK;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/sheave-XXXXXX", folder());
    spill->descriptor = mkostemp(path, O_CLOEXEC);
    if (spill->descriptor < 0)
        return refuse(errno, error);
    unlink(path);
    return SHEAVE_OK;
}

static sheave_status transfer(const Spill *spill, int64_t first, int64_t count, char *in, const char *out,
                              sheave_error *error) {
    size_t size = (size_t)count * spill->record;
    for (size_t done = 0; done < size;) {
        off_t place = (off_t)((size_t)first * spill->record + done);
        ssize_t moved = in ? pread(spill->descriptor, in + done, size - done, place)
                           : pwrite(spill->descriptor, out + done, size - done, place);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return refuse(moved ? errno : EIO, error);
        done += moved > 0 ? (size_t)moved : 0;
    }
    return SHEAVE_OK;
}

sheave_status spill_write(Spill *spill, int64_t first, int64_t count, const void *records, sheave_error *error) {
    TRY(spill_open(spill, error));
    return transfer(spill, first, count, NULL, records, error);
}

sheave_status spill_read(const Spill *spill, int64_t first, int64_t count, void *records, sheave_error *error) {
    return transfer(spill, first, count, records, NULL, error);
}

void spill_close(Spill *spill) {
    if (spill->descriptor >= 0)
        close(spill->descriptor);
    spill->descriptor = -1;
}
