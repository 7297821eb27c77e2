/* Follows a rig, and prints each change in the alarms of its model file.
 *
 *     cc monitor.c $(pkg-config --cflags --libs sheave) -o monitor
 *     ./monitor MODEL < LOG
 *
 * Standard input stands in for the hardware: plain CSV in SI units, with t first, then inputs and sensors by name. */
#include <sheave/sheave.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_COLUMNS = 512,
    LONGEST_ROW = 32768
};

static sheave_error error;

static void require(bool condition, const char *message) {
    if (condition)
        return;
    fprintf(stderr, "monitor: %s\n", message);
    exit(EXIT_FAILURE);
}

/* Gives the number of cells in the next row, or 0 at the end. */
static int read_row(char *row, char **cells) {
    if (!fgets(row, LONGEST_ROW, stdin))
        return 0;
    require(strchr(row, '\n'), "a row is too long, or cut short");
    row[strcspn(row, "\r\n")] = '\0';
    int count = 0;
    for (char *cell = row; cell; cell = strchr(cell, ',')) {
        require(count < MOST_COLUMNS, "the log has too many columns");
        if (count)
            *cell++ = '\0';
        cells[count++] = cell;
    }
    return count;
}

static double number(const char *text) {
    char *end;
    double value = strtod(text, &end);
    require(end != text && !*end && value > -9e9 && value < 9e9, "a cell is no number, or too large");
    return value;
}

/* A program in a hurry looks each name up once. */
static sheave_status feed(const sheave_model *model, sheave_observer *observer, const char *name, const char *cell) {
    int index;
    sheave_sensor_info sensor = {.size = sizeof sensor};
    if (!sheave_model_find(model, SHEAVE_INPUTS, name, &index, NULL))
        return sheave_observer_feed_input(observer, index, number(cell), &error);
    if (sheave_model_find(model, SHEAVE_SENSORS, name, &index, NULL) ||
        sheave_model_sensor(model, index, &sensor, NULL))
        return SHEAVE_OK;
    return sensor.counts ? sheave_observer_feed_count(observer, index, (int64_t)number(cell), &error)
                         : sheave_observer_feed_value(observer, index, number(cell), &error);
}

static void print_changes(const sheave_model *model, const sheave_observer *observer, const char *time) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_ALARMS); i++) {
        sheave_alarm alarm = {.size = sizeof alarm};
        if (sheave_observer_alarm(observer, i, &alarm, NULL) || !alarm.changed)
            continue;
        printf("t = %s s: %s %s, %.1f %s (sd %.2g)", time, sheave_model_name(model, SHEAVE_ALARMS, i),
               sheave_alarm_state_text(alarm.state), alarm.value, sheave_model_unit(model, SHEAVE_ALARMS, i), alarm.sd);
        printf(alarm.doubt ? ": %s %s\n" : "\n", alarm.source ? alarm.source : "-", sheave_doubt_text(alarm.doubt));
    }
    fflush(stdout);
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: monitor MODEL < LOG");
    sheave_model *model;
    sheave_observer *observer;
    sheave_observer_options options = {.size = sizeof options, .restart_on_failure = true};
    require(!sheave_model_load(argv[1], NULL, &model, &error), error.message);
    require(!sheave_observer_create(model, &options, &observer, &error), error.message);
    require(sheave_model_count(model, SHEAVE_ALARMS) > 0, "the model has no alarms");

    static char header[LONGEST_ROW], row[LONGEST_ROW];
    char *names[MOST_COLUMNS], *cells[MOST_COLUMNS];
    int width = read_row(header, names);
    require(width > 0 && !strcmp(names[0], "t"), "the log's first column must be t");
    for (int count; (count = read_row(row, cells)) > 0;) {
        require(count == width, "a row is not as wide as the header");
        for (int i = 1; i < width; i++)
            require(!*cells[i] || !feed(model, observer, names[i], cells[i]), error.message);
        sheave_status status = sheave_observer_step(observer, (int64_t)(number(cells[0]) * 1e9 + 0.5), &error);
        print_changes(model, observer, cells[0]); /* after a failure too: none is clear then */
        require(!status, error.message);
    }

    sheave_observer_free(observer);
    sheave_model_free(model);
    return EXIT_SUCCESS;
}
