// Runs the command as a user would, in a scratch folder.
#ifndef TESTS_SUPPORT_COMMAND_H
#define TESTS_SUPPORT_COMMAND_H

#include "core/error.h"
#include "suite.h"

// Gives every test a folder of its own as its working directory. In it `datasets` is a link to the project's, and
// $XDG_CACHE_HOME is `cache`. The folder of a test that fails is kept. Whatever these functions return lasts until the
// test ends.
void use_scratch_folders(TCase *tests);

typedef struct Outcome {
    int status; // as a shell gives it: 128 and the number for a signal
    const char *out, *err;
} Outcome;

// Runs a line of shell, in which `sheave` is the command under test.
Outcome shell(const char *format, ...) PRINTF_LIKE(1);

// The same, and fails the test unless the status is 0.
Outcome succeed(const char *format, ...) PRINTF_LIKE(1);

// Shell that waits, for at most half a minute, until a condition holds.
#define UNTIL(condition) "i=0; until " condition "; do [ $((i += 1)) -lt 3000 ] || exit 99; sleep 0.01; done; "

#define assert_status(outcome, expected)                                                                               \
    ck_assert_msg((outcome).status == (expected), "status %d, not %d: %.900s", (outcome).status, (expected),           \
                  (outcome).err)

void put_file(const char *path, const char *format, ...) PRINTF_LIKE(2);
const char *file_text(const char *path);
bool file_exists(const char *path);

#define AXLE "datasets/axle/model.yaml"

// Simulates the axle at 100 Hz into truth.csv, and into log.csv as t,tau_left,tau_right,enc_left,enc_right.
void simulate_axle(int seconds);

// A plain CSV file of numbers under a header. An empty cell is NaN.
typedef struct Sheet {
    int rows, columns;
    const char **names;
    double *cells; // [columns][rows]
} Sheet;

Sheet read_sheet(const char *path);
bool sheet_has(const Sheet *sheet, const char *name);

// Fails the test if there is no such column.
const double *sheet_column(const Sheet *sheet, const char *name);

#endif
