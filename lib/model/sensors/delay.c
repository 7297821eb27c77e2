// A delayed reading is a Taylor series back from the present, y(t - d) = y - d y' + d^2 y'' / 2, so that the filter
// needs no history and the delay has a derivative. The series ends with the term that holds the accelerations.
#include "model/sensors/delay.h"

#include "core/names.h"
#include "model/parts/builder.h"

#include <string.h>

static const Node *log_files(const Builder *builder) {
    const Node *files = node_get(node_get(builder->root, "log"), "files");
    return files && files->kind == NODE_MAP ? files : NULL;
}

// A delay that is a number is taken off the stamps by whatever reads the file.
static const Node *parameter_delay(const Node *file) {
    const Node *delay = node_get(file, "delay");
    return delay && delay->kind == NODE_TEXT && is_name(delay->text) ? delay : NULL;
}

// A file holds the columns that are listed under it, and the one that it is named after.
static bool file_holds(const Node *files, int file, const char *column) {
    return !strcmp(files->keys[file]->text, column) || node_get(node_get(files->items[file], "columns"), column);
}

static const Node *file_delay(const Builder *builder, const char *column) {
    const Node *files = log_files(builder);
    for (int i = 0; files && i < files->count; i++)
        if (parameter_delay(files->items[i]) && file_holds(files, i, column))
            return parameter_delay(files->items[i]);
    return NULL;
}

static Expr read_delay(Part *part, const char *column) {
    return add(read_value(part, optional(part, "delay"), LEVEL_PARAMETER, 0),
               read_value(part, file_delay(part->builder, full_name(part, column)), LEVEL_PARAMETER, 0));
}

State *estimated_delay(Part *part, const char *column, double *partial) {
    Expr delay = read_delay(part, column);
    FOR_EACH (known, part->builder->parameters) {
        State *state = (*known)->state;
        Partials partials =
            state && delay->kinds & ON_ESTIMATE ? jacobian(part->graph, &delay, 1, &state->variable, 1) : (Partials){0};
        if (partials.count) {
            *partial = nominal_value(partials.items[0].value);
            return state;
        }
    }
    return NULL;
}

static bool is_solved(Expr value) {
    return value->kinds & (ON_ACCELERATION | ON_MULTIPLIER);
}

Expr solved_delay(Part *part, const char *column, Expr value) {
    return is_solved(value) ? read_delay(part, column) : part->graph->zero;
}

Expr delayed(Part *part, const char *column, Expr value) {
    Expr delay = read_delay(part, column);
    if (is_zero(delay) || is_solved(value))
        return value;
    Expr change = rate_of(value);
    if (!(change->kinds & ON_ACCELERATION))
        change = sub(change, mul(times(0.5, delay), rate_of(change)));
    return sub(value, mul(delay, change));
}

// The second term is lost where the acceleration is mere noise.
void describe_delay(Part *part, const char *column, Expr value, Sensor *sensor) {
    Expr delay = read_delay(part, column), bend = part->graph->zero;
    if (is_zero(delay))
        return;
    if (!is_solved(value) && !(rate_of(value)->kinds & ON_ACCELERATION))
        bend = rate_of(rate_of(value));
    zero_variables(part->graph, &bend, 1, ON_NOISE);
    sensor->nominal_delay = nominal_value(delay);
    sensor->delay_terms = is_zero(bend) ? 1 : 2;
}

static bool is_sensor_column(const Builder *builder, const char *column) {
    FOR_EACH (reading, builder->readings)
        if (!strcmp((*reading)->name, column))
            return true;
    return is_switched_off(builder, arena_print(builder->arena, "%.*s", (int)strcspn(column, "."), column));
}

static void check_file_delay(Builder *builder, const Node *name, const Node *file) {
    const Node *delay = parameter_delay(file), *columns = node_get(file, "columns");
    read_value(builder->whole, delay, LEVEL_PARAMETER, 0);
    int listed = columns && columns->kind == NODE_MAP ? columns->count : 0;
    if (!listed && !is_sensor_column(builder, name->text))
        refuse(builder->whole, delay, "%s is a parameter, so list the file's sensors under %s.columns", delay->path,
               file->path);
    for (int i = 0; i < listed; i++)
        if (!is_sensor_column(builder, columns->keys[i]->text))
            refuse(builder->whole, columns->keys[i],
                   "%s is no sensor, and only sensors can be delayed by a parameter; make %s a number",
                   columns->keys[i]->text, delay->path);
}

void check_file_delays(Builder *builder) {
    const Node *files = log_files(builder);
    for (int i = 0; files && i < files->count; i++)
        if (parameter_delay(files->items[i]))
            check_file_delay(builder, files->keys[i], files->items[i]);
}
