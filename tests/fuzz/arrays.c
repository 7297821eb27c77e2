// Logs of numbers, as arrays and HDF5 give them: the first line is the model's log: section. Then comes a byte for each
// column's type, and then the columns' items.
#include "logs.h"

enum {
    ARRAYS = 5
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const NAMES[ARRAYS] = {"t", "tau", "enc", "step", "a"};
    const uint8_t *end = memchr(bytes, '\n', size);
    if (!end || bytes + size - end <= ARRAYS)
        return -1;
    const uint8_t *types = end + 1, *given = types + ARRAYS;
    size_t rows = (size_t)(bytes + size - given) / (ARRAYS * sizeof(int64_t));
    int64_t *items = calloc(ARRAYS * rows + 1, sizeof *items);
    REQUIRE(items);
    memcpy(items, given, ARRAYS * rows * sizeof *items);
    LogArray arrays[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++)
        arrays[i] = (LogArray){.name = NAMES[i], .type = (ArrayType)(types[i] % ARRAY_TEXT), .items = items + i * rows};
    LogArrays whole = {.arrays = arrays, .count = ARRAYS, .rows = (int64_t)rows};
    try_log(&(LogFile){.name = "wheels", .path = "frame", .arrays = &whole}, bytes, end);
    free(items);
    return 0;
}
