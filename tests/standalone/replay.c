// Runs a standalone observer, whose names begin with `rig`, over a recorded log, on the host or on a bare processor.
// It reads start.snapshot if there is one, and rows.bin; it writes results.bin and end.snapshot. A row is eight-byte
// words: the time, then each input and sensor as a double, NaN for none. A result is the columns, their sds and the
// alarms' states.
#include "rig.h"

#include "meter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static char memory[RIG_MEMORY_SIZE], snapshot[RIG_SNAPSHOT_SIZE];

static struct {
    int64_t time;
    double cells[RIG_INPUTS + RIG_SENSORS];
} row;

static double result[2 * RIG_COLUMNS + RIG_ALARMS];

static void require(bool done, const char *what) {
    if (!done) {
        printf("cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static bool take_row(rig_observer *observer) {
    bool sound = true;
    for (int i = 0; i < RIG_INPUTS; i++)
        sound &= !rig_feed_input(observer, i, row.cells[i], NULL);
    for (int i = 0; i < RIG_SENSORS; i++) {
        double cell = row.cells[RIG_INPUTS + i];
        sound &= isnan(cell) || !rig_feed_count(observer, i, (int64_t)cell, NULL) ||
                 !rig_feed_value(observer, i, cell, NULL);
    }
    return sound && !rig_step(observer, row.time, NULL);
}

static bool read_result(rig_observer *observer) {
    for (int i = 0; i < RIG_ALARMS; i++) {
        sheave_alarm alarm = {.size = sizeof alarm};
        rig_alarm(observer, i, &alarm, NULL);
        result[2 * RIG_COLUMNS + i] = alarm.state;
    }
    return !rig_read(observer, result, result + RIG_COLUMNS, NULL);
}

int main(void) {
    require(!rig_create(memory, sizeof memory - 1, false), "refuse too little memory");
    rig_observer *observer = rig_create(memory, sizeof memory, false);
    FILE *start = fopen("start.snapshot", "rb"), *rows = fopen("rows.bin", "rb");
    FILE *results = fopen("results.bin", "wb"), *end = fopen("end.snapshot", "wb");
    require(observer && rows && results && end, "begin");
    if (start) {
        require(!rig_restore(observer, snapshot, fread(snapshot, 1, sizeof snapshot, start), NULL), "restore");
        fclose(start);
    }
    while (fread(&row, sizeof row, 1, rows) == 1) {
        meter_start();
        bool sound = take_row(observer);
        meter_lap();
        sound = sound && read_result(observer);
        meter_stop();
        require(sound && fwrite(result, sizeof result, 1, results) == 1, "step");
    }
    require(!rig_save(observer, snapshot, sizeof snapshot, NULL) && fwrite(snapshot, sizeof snapshot, 1, end) == 1,
            "save");
    require(!fclose(rows) && !fclose(results) && !fclose(end), "finish");
    meter_report();
    return EXIT_SUCCESS;
}
