// A million rows from a DataFrame, against the command with HDF5 both in and out. dataframe.py does the timing.
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

void bench_python(Bench *bench) {
    char line[100] = "", *rest;
    FILE *script = popen("\"${PYTHON:-python3}\" -B bench/dataframe.py", "r"); // NOLINT(cert-env33-c): a fixed line
    bool answered = script && fgets(line, sizeof line, script);
    if (!script || pclose(script) != 0 || !answered)
        arena_raise(&bench->arena, SHEAVE_IO_FAILED, "bench/dataframe.py failed; it needs pandas and h5py");
    double command = strtod(line, &rest), python = strtod(rest, NULL);
    printf("| Work | A row, µs | Time against the command |\n|---|---|---|\n"
           "| `sheave run MODEL log.h5 -o out.h5 --summary FILE` | %.2f | |\n"
           "| `sheave.run(model, frame)` | %.2f | %s |\n",
           command, python, at_most(bench, python / command, 1.2));
}
