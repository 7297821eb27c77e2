// The keys under log.time.
#include "core/names.h"
#include "core/units.h"
#include "io/reading/keys.h"

#include <math.h>
#include <string.h>

void binding_set_tick(Binding *time, double seconds) {
    time->scale = time->unit_size = seconds;
    time->unit_stated = true;
    double power = log10(seconds) + 9;
    time->power = power > -0.5 && fabs(power - round(power)) < 1e-13 ? (int)round(power) : -1;
}

static long double tick_nanoseconds(const Binding *time) {
    return time->power >= 0 ? roundl(1e9L * time->scale) : 1e9L * time->scale;
}

bool mapping_stamp(const Mapping *mapping, const Binding *time, const Decimal *number, int64_t *stamp) {
    Epoch epoch = time == mapping->time ? mapping->epoch : (Epoch){0};
    int64_t origin;
    if (time->power >= 0 && decimal_round(number, time->power, stamp) && epoch_nanoseconds(epoch, &origin))
        return !__builtin_add_overflow(*stamp, origin, stamp);
    // Ticks since 1601 or the year 1 fit 64 bits only once the epoch is added.
    long double size = number->digits ? number->digits * powl(10, number->exponent) * tick_nanoseconds(time) : 0;
    long double total = (number->negative ? -size : size) + 1e9L * epoch.seconds + epoch.nanoseconds;
    if (!(fabsl(total) < 9e18L))
        return false;
    *stamp = llroundl(total);
    return true;
}

// A unit, or the length of a tick such as "100 ns" or "1 / 32768".
static double read_tick(Arena *arena, const Node *node) {
    const char *text = node_text(arena, node);
    if (node_is_among(node, "s ms us µs ns min h"))
        return unit_scale(text);
    if (is_name(text))
        node_raise(arena, node,
                   "'%s' is not a unit of time; use s, ms, us, ns, min, h, or a tick's length such as 100 ns", text);
    return key_number(arena, node, 1e-15, 1e6);
}

static Epoch read_epoch(Arena *arena, const Node *node) {
    static const struct {
        const char *name;
        int64_t day; // from 1970
    } NAMED[] = {{"unix", 0},         {"windows", -134774}, {"spreadsheet", -25569}, {"labview", -24107},
                 {"matlab", -719529}, {"ntp", -25567},      {"dotnet", -719162}};
    Spelling spelling = {.wrong = node_text(arena, node)};
    for (size_t i = 0; i < sizeof NAMED / sizeof *NAMED; i++) {
        if (!strcmp(node->text, NAMED[i].name))
            return (Epoch){.seconds = NAMED[i].day * 86400};
        spelling_offer(&spelling, NAMED[i].name);
    }
    Epoch epoch;
    if (!stamp_read_epoch(node->text, &epoch))
        node_raise(arena, node, "'%s' is not an epoch; give a date such as 2000-01-01, or a name (%s)", node->text,
                   spelling_advice(&spelling));
    return epoch;
}

static int count_parts(const Node *node) {
    return node && node->kind == NODE_LIST ? node->count : 1;
}

static const Node *part_of(const Node *node, int part) {
    return node && node->kind == NODE_LIST ? node->items[part] : node;
}

// The first of several columns is the time, which comes last among the bindings, and the others are added to it.
static void read_parts(MappingDraft *draft, const Node *column, const Node *unit, bool rate) {
    Arena *arena = draft->arena;
    Mapping *mapping = draft->mapping;
    int parts = count_parts(column);
    if (parts < 1)
        node_raise(arena, column, "%s is an empty list; name the column of the time", column->path);
    if (unit && !rate && count_parts(unit) != parts)
        node_raise(arena, unit, "the time has %d column%s; give one unit for each, as in [s, ns]", parts,
                   parts == 1 ? "" : "s");
    const char *key = arena_print(arena, "%s.time.column", mapping->section);
    mapping->time_parts = (BindingRange){draft->bindings.count, draft->bindings.count + parts - 1};
    for (int part = parts - 1; part >= 0; part--) {
        int index = draft_add(
            draft, (Binding){.role = ROLE_TIME, .name = "t", .key = key, .required = !rate, .excluded = rate});
        if (column)
            key_source(draft, part_of(column, part), &draft->bindings.items[index]);
        if (unit && part < count_parts(unit))
            binding_set_tick(&draft->bindings.items[index], read_tick(arena, part_of(unit, part)));
    }
}

static void read_stamps(Arena *arena, Settings time, const Binding *binding, Mapping *mapping) {
    const Node *modulus = settings_get(time, "modulus"), *epoch = settings_get(time, "epoch"),
               *steady = settings_get(time, "steady");
    double tick = binding->scale;
    if (modulus)
        mapping->modulus =
            llroundl(key_number(arena, modulus, 2e-9 / tick, LONGEST_SPAN / tick) * tick_nanoseconds(binding));
    mapping->has_epoch = epoch != NULL;
    if (epoch)
        mapping->epoch = read_epoch(arena, epoch);
    mapping->steady = steady ? key_number(arena, steady, 1e-6, 1e8) : 0;
    if (steady && mapping->tagged)
        node_raise(arena, steady, "the rows of a long or tagged table have no one rate; remove %s", steady->path);
}

void read_time_keys(MappingDraft *draft, Settings time) {
    Arena *arena = draft->arena;
    Mapping *mapping = draft->mapping;
    // A file's own choice between a column and a rate overrules the shared one.
    const Node *chosen = node_get(time.own, "column") || node_get(time.own, "rate") ? time.own : time.shared;
    const Node *column = node_get(chosen, "column"), *rate = node_get(chosen, "rate");
    if (column && rate)
        node_raise(arena, rate,
                   "the time has both a column and a rate; keep one, or set it whole, as in time: {rate: 20}");
    read_parts(draft, column, settings_get(time, "unit"), rate != NULL);
    if (rate)
        mapping->rate = key_number(arena, rate, 1e-6, 1e9);
    else
        read_stamps(arena, time, &draft->bindings.items[draft->bindings.count - 1], mapping);
    const Node *window = settings_get(time, "window");
    mapping->backward = (Backward)node_choice(arena, settings_get(time, "backward"), "stop drop reorder sort");
    mapping->window = window ? key_span(arena, window, 0) : NANOSECONDS_PER_SECOND / 10;
    mapping->period = key_span(arena, settings_get(time, "period"), 1e-9);
}
