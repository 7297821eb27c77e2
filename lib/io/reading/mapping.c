#include "io/reading/mapping.h"

#include "core/names.h"
#include "core/units.h"
#include "io/reading/limits.h"
#include "model/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHARED_KEYS "time columns bad_rows separator decimal dataset time_axis"

static const double LONGEST_SPAN = 4e9; // seconds; two of them still fit 64 bits as nanoseconds

// A file's own settings, and those for all files.
typedef struct Scope {
    const Node *own, *shared;
} Scope;

static const Node *scope_get(Scope scope, const char *key) {
    const Node *node = node_get(scope.own, key);
    return node ? node : node_get(scope.shared, key);
}

static Scope scope_enter(Scope scope, const char *key) {
    return (Scope){node_get(scope.own, key), node_get(scope.shared, key)};
}

static bool is_blank(const Node *node) {
    return !node || (node->kind == NODE_TEXT && !*node->text);
}

static void check_keys(Arena *arena, const Node *map, const char *keys) {
    if (!is_blank(map))
        node_check_keys(arena, map, keys);
}

// The entries of a map whose keys are the user's.
static int count_entries(Arena *arena, const Node *map) {
    if (is_blank(map))
        return 0;
    if (map->kind != NODE_MAP)
        node_raise(arena, map, "%s must be a map; write {NAME: ...}", map->path);
    return map->count;
}

static double read_number(Arena *arena, const Node *node, double least, double most) {
    double value = node_number(arena, node);
    if (!(value >= least && value <= most))
        node_raise(arena, node, "%s is %g; give a number from %g to %g", node->path, value, least, most);
    return value;
}

static int64_t read_span(Arena *arena, const Node *node, double least) {
    return node ? llround(1e9 * read_number(arena, node, least, LONGEST_SPAN)) : 0;
}

// ---- Columns ----

static void read_source(Arena *arena, const Node *node, Binding *binding) {
    const char *text = node_text(arena, node);
    if (text[strspn(text, "-0123456789")]) {
        binding->from = text;
        return;
    }
    long position = strtol(text, NULL, 10);
    if (position < 1 || position > MOST_COLUMNS)
        node_raise(arena, node, "there is no column %s; columns are numbered from 1 to %d", text, MOST_COLUMNS);
    binding->position = (int)position;
}

static double read_unit(Arena *arena, const Node *node) {
    const char *text = node_text(arena, node);
    double size = unit_scale(text);
    if (size > 0)
        return size;
    Spelling spelling = {.wrong = text};
    for (int i = 0; unit_name(i); i++)
        spelling_offer(&spelling, unit_name(i));
    node_raise(arena, node, "'%s' is not a unit; %s", text, spelling_advice(&spelling));
}

static void add_missing(Arena *arena, const Node *node, Binding *binding) {
    char *text = arena_print(arena, "%s", node_text(arena, node));
    Decimal number;
    double value = decimal_scan(text, &number) ? decimal_value(&number, text) : NAN;
    *PUSH(arena, binding->missing) = (MissingValue){node->text, value};
}

static void read_conversion(Arena *arena, const Node *entry, Binding *binding) {
    const Node *unit = node_get(entry, "unit"), *scale = node_get(entry, "scale"), *offset = node_get(entry, "offset");
    if (binding->count && (unit || scale || offset))
        node_raise(
            arena, entry,
            "'%s' holds whole counts, which take no unit, scale or offset; say what a count means under sensors.%s",
            binding->name, binding->name);
    double size = unit ? read_unit(arena, unit) : 1;
    binding->unit_stated = unit || scale;
    binding->unit_size = unit ? size : 0;
    binding->scale = size * (scale ? read_number(arena, scale, -1e100, 1e100) : 1);
    binding->offset = size * (offset ? read_number(arena, offset, -1e100, 1e100) : 0);
    if (binding->scale == 0)
        node_raise(arena, entry, "a scale of 0 would erase '%s'; give the factor that turns it into its unit",
                   binding->name);
}

static void read_entry(Arena *arena, const Node *entry, Binding *binding) {
    if (is_blank(entry))
        return;
    if (entry->kind == NODE_TEXT) {
        read_source(arena, entry, binding);
        return;
    }
    node_check_keys(arena, entry, COLUMN_KEYS);
    const Node *from = node_get(entry, "from"), *missing = node_get(entry, "missing");
    if (from)
        read_source(arena, from, binding);
    read_conversion(arena, entry, binding);
    if (missing && missing->kind == NODE_LIST)
        for (int i = 0; i < missing->count; i++)
            add_missing(arena, missing->items[i], binding);
    else if (missing)
        add_missing(arena, missing, binding);
}

static const Node *file_settings(const LogRequest *request, int file) {
    const char *name = request->files[file].name;
    return name ? node_get(node_get(request->section, "files"), name) : NULL;
}

// A file claims the columns listed under it, and the one that it is named after.
static bool claims(const LogRequest *request, int file, const char *column) {
    const char *name = request->files[file].name;
    return (name && !strcmp(name, column)) || node_get(node_get(file_settings(request, file), "columns"), column);
}

static void read_columns(Arena *arena, const LogRequest *request, int file, Scope columns, Mapping *mapping) {
    for (int i = 0; i < request->column_count; i++) {
        const LogColumn *column = &request->columns[i];
        Binding *binding = &mapping->bindings[i];
        *binding = (Binding){.name = column->name, .count = column->count, .scale = 1, .source = -1};
        bool shared = node_get(columns.shared, column->name) && !node_get(columns.own, column->name);
        binding->key = arena_print(arena, "%s.columns.%s", shared ? "log" : mapping->section, column->name);
        read_entry(arena, scope_get(columns, column->name), binding);
        bool ours = claims(request, file, column->name);
        for (int other = 0; other < request->file_count; other++)
            binding->excluded |= !ours && claims(request, other, column->name);
        binding->required = !column->optional && (ours || request->file_count == 1);
    }
}

// ---- Time ----

// A unit, or the length of a tick such as "100 ns" or "1 / 32768".
static void read_time_unit(Arena *arena, const Node *node, Mapping *mapping) {
    static const char *const WORDS[] = {"s", "ms", "us", "µs", "ns", "min", "h"};
    const char *text = node_text(arena, node);
    double seconds = 0;
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
        if (!strcmp(text, WORDS[i]))
            seconds = unit_scale(text);
    if (seconds == 0 && is_name(text))
        node_raise(arena, node,
                   "'%s' is not a unit of time; use s, ms, us, ns, min, h, or a tick's length such as 100 ns", text);
    if (seconds == 0)
        seconds = read_number(arena, node, 1e-15, 1e6);
    mapping->time->scale = mapping->time->unit_size = seconds;
    mapping->time->unit_stated = true;
    double power = log10(seconds) + 9;
    mapping->power = power > -0.5 && fabs(power - round(power)) < 1e-13 ? (int)round(power) : -1;
}

static long double tick_nanoseconds(const Mapping *mapping) {
    return mapping->power >= 0 ? roundl(1e9L * mapping->time->scale) : 1e9L * mapping->time->scale;
}

static void read_time_source(Arena *arena, Scope time, Mapping *mapping) {
    // A file's own choice between a column and a rate overrules the shared one.
    const Node *chosen = node_get(time.own, "column") || node_get(time.own, "rate") ? time.own : time.shared;
    const Node *column = node_get(chosen, "column"), *rate = node_get(chosen, "rate");
    if (column && rate)
        node_raise(arena, rate,
                   "the time has both a column and a rate; keep one, or set it whole, as in time: {rate: 20}");
    if (column)
        read_source(arena, column, mapping->time);
    mapping->rate = rate ? read_number(arena, rate, 1e-6, 1e9) : 0;
    mapping->time->excluded = rate != NULL;
    mapping->time->required = !rate;
}

static void read_time(Arena *arena, Scope time, Mapping *mapping) {
    read_time_source(arena, time, mapping);
    const Node *unit = scope_get(time, "unit"), *modulus = scope_get(time, "modulus");
    if (unit)
        read_time_unit(arena, unit, mapping);
    if (modulus && !mapping->rate) {
        double tick = mapping->time->scale;
        mapping->modulus =
            llroundl(read_number(arena, modulus, 2e-9 / tick, LONGEST_SPAN / tick) * tick_nanoseconds(mapping));
    }
    const Node *backward = scope_get(time, "backward"), *window = scope_get(time, "window");
    mapping->backward = (Backward)node_choice(arena, backward, "stop drop reorder");
    mapping->window = window ? read_span(arena, window, 0) : 100000000;
}

bool mapping_stamp(const Mapping *mapping, const Decimal *number, int64_t *stamp) {
    if (mapping->power >= 0)
        return decimal_round(number, mapping->power, stamp);
    long double size = number->digits ? number->digits * powl(10, number->exponent) * tick_nanoseconds(mapping) : 0;
    if (!(size < 9e18L))
        return false;
    *stamp = llroundl(number->negative ? -size : size);
    return true;
}

// ---- The section ----

// Each character has a name too, since some are awkward to write in YAML.
static char read_character(Arena *arena, const Node *node, const char *names, const char *characters) {
    if (!node)
        return 0;
    if (node->kind == NODE_TEXT && strlen(node->text) == 1 && strchr(characters, *node->text))
        return *node->text;
    return characters[node_choice(arena, node, names)];
}

static void check_scope(Arena *arena, const Node *settings, const char *keys) {
    check_keys(arena, settings, keys);
    check_keys(arena, node_get(settings, "time"), "column unit modulus rate backward window");
    const Node *columns = node_get(settings, "columns");
    for (int i = 0, count = count_entries(arena, columns); i < count; i++)
        read_entry(arena, columns->items[i], &(Binding){.name = columns->keys[i]->text});
}

// A delay that names a parameter is the model's to apply. It knows only of the columns that the file claims.
static void read_delay(Arena *arena, const LogRequest *request, int file, Mapping *mapping) {
    const Node *delay = node_get(file_settings(request, file), "delay");
    bool is_parameter = delay && is_name(node_text(arena, delay));
    mapping->delay = is_parameter ? 0 : read_span(arena, delay, -LONGEST_SPAN);
    for (int i = 0; is_parameter && i < request->column_count; i++)
        if (!claims(request, file, request->columns[i].name))
            mapping->bindings[i].excluded = true;
}

Mapping *mapping_read(Arena *arena, const LogRequest *request, int file) {
    Scope scope = {file_settings(request, file), request->section};
    check_scope(arena, scope.shared, SHARED_KEYS " files");
    count_entries(arena, node_get(scope.shared, "files"));
    check_scope(arena, scope.own, SHARED_KEYS " delay");

    Mapping *mapping = NEW(arena, Mapping, 1);
    mapping->column_count = request->column_count;
    mapping->bindings = NEW(arena, Binding, request->column_count + 1);
    mapping->time = &mapping->bindings[request->column_count];
    const char *name = request->files[file].name;
    mapping->section = name ? arena_print(arena, "log.files.%s", name) : "log";
    *mapping->time = (Binding){.name = "t", .scale = 1, .source = -1};
    mapping->time->key = arena_print(arena, "%s.time.column", mapping->section);
    mapping->power = 9;
    read_columns(arena, request, file, scope_enter(scope, "columns"), mapping);
    read_time(arena, scope_enter(scope, "time"), mapping);

    read_delay(arena, request, file, mapping);
    mapping->skip_bad_rows = node_choice(arena, scope_get(scope, "bad_rows"), "stop skip");
    mapping->separator =
        read_character(arena, scope_get(scope, "separator"), "comma semicolon tab space bar", ",;\t |");
    mapping->decimal = read_character(arena, scope_get(scope, "decimal"), "point comma", ".,");
    const Node *dataset = scope_get(scope, "dataset"), *axis = scope_get(scope, "time_axis");
    mapping->dataset = dataset ? node_text(arena, dataset) : NULL;
    mapping->time_axis = axis ? (TimeAxis)(AXIS_ROWS + node_choice(arena, axis, "rows columns")) : AXIS_UNSTATED;
    return mapping;
}

void mapping_make_plain(Mapping *mapping) {
    for (Binding *b = mapping->bindings; b <= mapping->time; b++)
        *b = (Binding){.name = b->name,
                       .key = b->key,
                       .count = b->count,
                       .required = b->required,
                       .excluded = b->excluded,
                       .scale = 1,
                       .source = -1};
    mapping->time->excluded = false;
    mapping->time->required = true;
    *mapping = (Mapping){.section = mapping->section,
                         .bindings = mapping->bindings,
                         .column_count = mapping->column_count,
                         .time = mapping->time,
                         .power = 9,
                         .window = mapping->window,
                         .backward = mapping->backward,
                         .skip_bad_rows = mapping->skip_bad_rows};
}
