// Logs of text, in any shape or encoding, packed or not: the first line is the model's log: section, and the rest is
// the file.
#include "io/reading/table.h"
#include "logs.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const uint8_t *end = memchr(bytes, '\n', size);
    if (!end)
        return -1;
    size_t length = size - (size_t)(end + 1 - bytes);
    int file = memfd_create("log", 0);
    REQUIRE(write(file, end + 1, length) == (ssize_t)length);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    LogFile named = {.name = "wheels", .path = path};
    if (!hdf5_source.recognises(&named)) // the bytes of an HDF5 file are parsed by its own library
        try_log(&named, bytes, end);
    close(file);
    return 0;
}
