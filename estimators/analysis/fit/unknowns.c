#include "analysis/fit/unknowns.h"

#include "analysis/fit/transcript.h"

#include <math.h>
#include <string.h>

const Node *parameter_entry(const sheave_model *model, int parameter) {
    const Node *parameters = node_get(model_document(model)->root, "parameters");
    return node_get(parameters, sheave_model_name(model, SHEAVE_PARAMETERS, parameter));
}

bool parameter_walks(const sheave_model *model, int parameter) {
    return node_get(parameter_entry(model, parameter), "walk") != NULL;
}

FittedList list_parameters(Arena *arena, const sheave_model *model, bool as_in_run) {
    FittedList list = {0};
    for (int i = 0; i < sheave_model_count(model, SHEAVE_PARAMETERS); i++) {
        sheave_parameter_info info = {.size = sizeof info};
        if (sheave_model_parameter(model, i, &info, NULL) != SHEAVE_OK || info.sd <= 0 ||
            (as_in_run && (!info.estimated || parameter_walks(model, i))))
            continue;
        const Node *prior = node_get(parameter_entry(model, i), "prior");
        Fitted *unknown = PUSH(arena, list);
        *unknown = (Fitted){.name = sheave_model_name(model, SHEAVE_PARAMETERS, i),
                            .unit = sheave_model_unit(model, SHEAVE_PARAMETERS, i),
                            .parameter = i,
                            .sensor = -1,
                            .stated = prior ? node_number(arena, node_get(prior, "value")) : info.value,
                            .stated_sd = prior ? node_number(arena, node_get(prior, "sd")) : info.sd,
                            .min = model_parameter_least(model, i),
                            .max = info.max,
                            .former = info.value};
        *PUSH(arena, unknown->paths) = arena_print(arena, "parameters.%s.value", unknown->name);
    }
    return list;
}

bool same_origin(const Node *a, const Node *b) {
    return a && b && !strcmp(a->file, b->file) && a->start == b->start;
}

// The key of the entry that a level belongs to, or NULL.
static const Node *key_of(const sheave_model *model, const NoiseLevel *level) {
    const Node *root = model_document(model)->root;
    for (int i = 0; i < root->count; i++)
        for (int j = 0; root->items[i]->kind == NODE_MAP && j < root->items[i]->count; j++) {
            const char *path = root->items[i]->items[j]->path;
            if (!strncmp(level->path, path, strlen(path)) && level->path[strlen(path)] == '.')
                return root->items[i]->keys[j];
        }
    return NULL;
}

// Copies that a table or a wildcard made of one number stay one number. So do the defaults of entries that it made.
static bool is_copy(const sheave_model *model, const NoiseLevel *a, const NoiseLevel *b) {
    if (a->value != b->value || a->kind != b->kind)
        return false;
    return a->node || b->node ? same_origin(a->node, b->node) : same_origin(key_of(model, a), key_of(model, b));
}

const char *common_name(Arena *arena, const Fitted *unknown) {
    const char *first = unknown->paths.items[0];
    size_t length = strlen(first), head = length, tail = length;
    FOR_EACH (path, unknown->paths) {
        size_t other = strlen(*path), same = 0;
        while (same < head && first[same] == (*path)[same])
            same++;
        head = same;
        for (same = 0; same < tail && same < other && first[length - 1 - same] == (*path)[other - 1 - same];)
            same++;
        tail = same;
    }
    const char *rest = first + (head > length - tail ? head : length - tail);
    return head == length ? first : arena_print(arena, "%.*s*%s", (int)head, first, rest + strcspn(rest, "."));
}

Fitted new_noise_level(const sheave_model *model, double value, int sensor) {
    double least = sensor < 0 ? 0 : LEAST_SD_IN_STEPS * fabs(model->sensors[sensor].step), stated = fmax(value, least);
    return (Fitted){.unit = "",
                    .parameter = -1,
                    .sensor = sensor,
                    .stated = stated,
                    .stated_sd = NOISE_LOG_SD,
                    .min = fmax(stated / NOISE_RANGE, least),
                    .max = stated * NOISE_RANGE,
                    .former = stated};
}

FittedList list_noise_levels(Arena *arena, const sheave_model *model, Texts *zero_levels) {
    int count;
    const NoiseLevel *levels = model_noise_levels(model, &count);
    bool *taken = NEW(arena, bool, count);
    FittedList list = {0};
    for (int i = 0; i < count; i++) {
        if (levels[i].value == 0 && levels[i].node)
            texts_add(arena, zero_levels, levels[i].path);
        if (taken[i] || !(levels[i].value > 0))
            continue;
        Fitted *unknown = PUSH(arena, list);
        *unknown = new_noise_level(model, levels[i].value, levels[i].sensor);
        unknown->text = levels[i].node ? levels[i].node->text : NULL;
        for (int j = i; j < count; j++)
            if (j == i || is_copy(model, &levels[i], &levels[j])) {
                taken[j] = true;
                *PUSH(arena, unknown->paths) = levels[j].path;
            }
        unknown->name = common_name(arena, unknown);
    }
    return list;
}

double unknown_value(const Fitted *unknown, double x) {
    double shift = x * unknown->stated_sd;
    double value = unknown->parameter < 0 ? unknown->stated * exp(shift) : unknown->stated + shift;
    return fmin(fmax(value, unknown->min), unknown->max);
}

double unknown_position(const Fitted *unknown, double value) {
    return (unknown->parameter < 0 ? log(value / unknown->stated) : value - unknown->stated) / unknown->stated_sd;
}

// ---- Verdicts ----

// Whether an sd, in stated sds, is worth having. For a noise level that is a factor of e.
static bool is_narrow(const Fitted *unknown, double sd) {
    return unknown->parameter < 0 ? sd * unknown->stated_sd < 1 : sd < 1;
}

static bool is_determined(const Fitted *unknown, const Interval *interval) {
    return interval->prior_share < 0.5 && is_narrow(unknown, interval->sd);
}

// Undetermined, although it would not be if the others were known.
static bool is_entangled(const Fitted *unknown, const Interval *interval) {
    return !is_determined(unknown, interval) && is_narrow(unknown, 2 * interval->alone_sd);
}

static const char *partners_of(Arena *arena, const Fit *fit, const Interval *intervals, int unknown) {
    Texts names = {0};
    for (int j = 0; j < fit->values.count; j++) {
        const Fitted *other = &fit->values.items[j];
        if (j != unknown && is_entangled(other, &intervals[j]) &&
            fabs(intervals[unknown].partial_correlations[j]) > 0.2)
            texts_add(arena, &names, other->name);
    }
    return names.count ? texts_in_words(arena, &names) : NULL;
}

// The 95% bound of a noise level that is nearly hidden by the others. There the cost is a parabola in the level's
// square, not in its logarithm.
static double upper_bound(const Fitted *level, const Interval *interval) {
    double from_logs = 1 - interval->prior_share;
    if (!(from_logs > 0))
        return INFINITY;
    return level->value * sqrt(1 + 4 * level->sd / sqrt(from_logs));
}

static FitVerdict verdict_of(const Fitted *unknown, const Interval *interval, double x) {
    bool at_bound =
        x <= unknown_position(unknown, unknown->min) + 1e-9 || x >= unknown_position(unknown, unknown->max) - 1e-9;
    if (unknown->needed > 0)
        return FIT_KEPT;
    if (unknown->parameter < 0 && !unknown->added && !is_determined(unknown, interval) &&
        upper_bound(unknown, interval) < unknown->stated / 2)
        return FIT_NEGLIGIBLE;
    if (unknown->added)
        return FIT_DETERMINED;
    if (unknown->partners)
        return FIT_CONFOUNDED;
    // The logs determine it if they moved it far, or constrain it tightly, however much they scatter.
    if (is_determined(unknown, interval) || is_narrow(unknown, 2 * interval->alone_sd) ||
        fabs(x) > interval->half_width)
        return at_bound ? FIT_AT_BOUND : FIT_DETERMINED;
    // Going back to the stated value would spoil the others' fit, unless it has next to no effect.
    bool matters = unknown->parameter < 0 ? unknown->value > 2 * unknown->stated : interval->alone_sd < 0.9;
    return matters ? FIT_WEAK : FIT_UNDETERMINED;
}

void judge_unknowns(Arena *arena, Fit *fit, const double *x, const Interval *intervals) {
    for (int i = 0; i < fit->values.count; i++) {
        Fitted *unknown = &fit->values.items[i];
        const Interval *interval = &intervals[i];
        unknown->value = unknown_value(unknown, x[i]);
        unknown->sd = interval->sd * unknown->stated_sd;
        unknown->alone_sd = interval->alone_sd * unknown->stated_sd;
        unknown->low = unknown_value(unknown, x[i] - interval->half_width);
        unknown->high = unknown_value(unknown, x[i] + interval->half_width);
        unknown->logs_differ = interval->logs_differ;
        unknown->partners = is_entangled(unknown, interval) ? partners_of(arena, fit, intervals, i) : NULL;
        unknown->verdict = fit->held_out.worse ? FIT_UNDETERMINED : verdict_of(unknown, interval, x[i]);
        if (unknown->verdict == FIT_NEGLIGIBLE)
            unknown->value = upper_bound(unknown, interval);
        if (unknown->verdict == FIT_UNDETERMINED) {
            unknown->value = unknown->former;
            unknown->sd = unknown->stated_sd;
        }
        if (unknown->verdict == FIT_UNDETERMINED || unknown->verdict == FIT_NEGLIGIBLE)
            unknown->low = unknown->high = NAN;
        if (unknown->verdict == FIT_KEPT) {
            unknown->low = unknown->needed;
            unknown->high = NAN;
        }
    }
}

// A noise level within a factor of two does no harm, however sure the logs are.
bool fit_contradicts(const Fitted *fitted) {
    if (fitted->verdict == FIT_UNDETERMINED || fitted->verdict == FIT_CONFOUNDED)
        return false;
    if (fitted->parameter >= 0)
        return fabs(fitted->value - fitted->stated) > 3 * hypot(fitted->stated_sd, fitted->sd);
    double shift = fabs(log(fitted->value / fitted->stated));
    return shift > log(2) && (fitted->verdict == FIT_NEGLIGIBLE || shift > 3 * fitted->sd);
}
