// The section tolerances: dimensions that are uncertain but are not estimated.
//
// A dimension is its stated value plus sd * (L z), where L L' is its group's correlation. Each z is a constant state
// that stays at 0, with no variance in the filter. So every derivative by it is had as by any other state.
#include "core/names.h"
#include "model/parts/builder.h"

#include <string.h>

// Correlations are written to a few digits, which may leave their matrix this far from a possible one.
static const double ROUNDING = 2e-3;

typedef struct Group {
    Builder *builder;
    const Node *node;
    int index, first; // the latter in the builder's dimensions
} Group;

// One entry of `of`.
typedef struct TolerancePattern {
    const Node *node, *sd;
    const char *pattern;
    int place; // among the entries
    bool found;
    Spelling spelling;
} TolerancePattern;

static int count_dots(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += *text == '.';
    return count;
}

static void add_dimensions(const Group *group, const TolerancePattern *wanted, const Node *node) {
    Builder *builder = group->builder;
    if (node->kind == NODE_MAP)
        node_raise(builder->arena, wanted->node, "%s holds keys, not numbers; name one of them, as in %s.%s",
                   node->path, node->path, node->count ? node->keys[node->count - 1]->text : "at");
    for (int i = 0; i < node->count; i++)
        add_dimensions(group, wanted, node->items[i]);
    if (node->kind != NODE_TEXT)
        return;
    FOR_EACH (other, builder->dimensions)
        if (other->node == node)
            node_raise(builder->arena, wanted->node, "%s already has a tolerance, at %s; remove one of the two",
                       node->path, node_place(builder->arena, other->asker));
    *PUSH(builder->arena, builder->dimensions) =
        (Dimension){node, wanted->node, wanted->sd, group->index, wanted->place, .first = group->first};
}

// A wildcard stays within one level of the path.
static void search(const Group *group, TolerancePattern *wanted, const Node *node, int depth) {
    if (depth < 0) {
        spelling_offer(&wanted->spelling, node->path);
        if (!name_matches(wanted->pattern, node->path))
            return;
        bool is_parameter = name_matches("parameters.*", node->path) && count_dots(node->path) == 1;
        add_dimensions(group, wanted, is_parameter && node_get(node, "value") ? node_get(node, "value") : node);
        wanted->found = true;
    }
    for (int i = 0; depth >= 0 && i < node->count; i++)
        search(group, wanted, node->items[i], depth - 1);
}

static bool names_what_is_off(const Builder *builder, const char *pattern) {
    FOR_EACH (path, builder->model->document->switched_off)
        if (!strcmp(*path, pattern) || name_matches(arena_print(builder->arena, "%s.*", *path), pattern))
            return true;
    return false;
}

static void find_dimensions(const Group *group, const Node *node, const Node *sd, int place) {
    Builder *builder = group->builder;
    const char *text = node_text(builder->arena, node);
    bool is_path = strchr(text, '.') || (node_get(builder->root, text) && !find_part(builder, text));
    const char *pattern = is_path ? text : arena_print(builder->arena, "parameters.%s", text);
    TolerancePattern wanted = {node, sd, pattern, place, .spelling.wrong = pattern};
    search(group, &wanted, builder->root, count_dots(pattern));
    if (!wanted.found && !names_what_is_off(builder, pattern))
        node_raise(builder->arena, node, "the model states no %s to have a tolerance; %s", pattern,
                   wanted.spelling.offered ? spelling_advice(&wanted.spelling) : "state it, or mend this path");
}

// One number holds for every pair of dimensions; a matrix has a row for each entry of `of`.
static double correlation_of(Arena *arena, const Node *node, const Dimension *a, const Dimension *b) {
    if (node->kind == NODE_TEXT)
        return a == b ? 1 : node_number(arena, node);
    if (a != b && a->place == b->place)
        node_raise(arena, a->asker, "%s has a row for each number, but '%s' names several; list them one by one",
                   node->path, a->asker->text);
    const Node *entry = node->items[a->place]->items[b->place];
    double value = node_number(arena, entry);
    if (a == b ? value != 1 : value != node_number(arena, node->items[b->place]->items[a->place]))
        node_raise(arena, entry, "%s is no correlation matrix; make it symmetric, with 1 on its diagonal", node->path);
    return value;
}

static void check_square(Arena *arena, const Node *node, int size) {
    bool square = !node || node->kind == NODE_TEXT || (node->kind == NODE_LIST && node->count == size);
    for (int i = 0; square && node && i < node->count; i++)
        square = node->items[i]->kind == NODE_LIST && node->items[i]->count == size;
    if (!square)
        node_raise(arena, node, "%s is not %d rows of %d; give those, or one number for all pairs", node->path, size,
                   size);
}

// Cholesky's method. A dimension that the earlier ones determine gets no error of its own.
static void factor_correlations(const Group *group, const Node *node) {
    Arena *arena = group->builder->arena;
    Dimension *all = group->builder->dimensions.items + group->first;
    for (int i = 0; i < group->builder->dimensions.count - group->first; i++) {
        double *row = all[i].weights = NEW(arena, double, i + 1);
        row[i] = 1;
        for (int j = 0; node && j <= i; j++) {
            double rest = correlation_of(arena, node, &all[i], &all[j]), pivot = all[j].weights[j];
            for (int k = 0; k < j; k++)
                rest -= row[k] * all[j].weights[k];
            if (j == i ? !(rest > -ROUNDING) : pivot == 0 && !(fabs(rest) < sqrt(ROUNDING)))
                node_raise(arena, node, "no errors can have the correlations of %s; make them weaker", node->path);
            row[j] = j == i ? (rest > 1e-8 ? sqrt(rest) : 0) : pivot > 0 ? rest / pivot : 0;
        }
    }
}

static void read_group(const Group *group) {
    Arena *arena = group->builder->arena;
    node_check_keys(arena, group->node, "of sd correlation");
    const Node *of = node_require(arena, group->node, "of"), *sd = node_get(group->node, "sd");
    int count = of->kind == NODE_LIST ? of->count : 1;
    bool several = sd && sd->kind == NODE_LIST;
    if (several && sd->count != count)
        node_raise(arena, sd, "%s has %d entries and 'of' has %d; give one sd, or one for each", sd->path, sd->count,
                   count);
    for (int i = 0; i < count; i++)
        find_dimensions(group, of->kind == NODE_LIST ? of->items[i] : of, several ? sd->items[i] : sd, i);
    check_square(arena, node_get(group->node, "correlation"), count);
    factor_correlations(group, node_get(group->node, "correlation"));
}

// A simulation is the true mechanism, whose dimensions are as stated.
void read_tolerances(Builder *builder) {
    const Node *map = node_get(builder->root, "tolerances");
    if (!map || builder->model->simulation || (map->kind == NODE_TEXT && !*map->text) ||
        node_is_among(map, "off false"))
        return;
    if (map->kind != NODE_MAP)
        node_raise(builder->arena, map, "tolerances is not a map; write each as 'name: {of: PATH, sd: NUMBER}'");
    for (int i = 0; i < map->count; i++) {
        const char *name = map->keys[i]->text;
        if (node_is_among(map->items[i], "off false"))
            continue;
        int index = builder->model->lists[SHEAVE_TOLERANCES].count;
        *PUSH(builder->arena, builder->model->lists[SHEAVE_TOLERANCES]) =
            (Entry){name, "", .part = builder->whole->name, .axis = -1, .integral = -1};
        read_group(&(Group){builder, map->items[i], index, builder->dimensions.count});
    }
}

Dimension *dimension_at(const Builder *builder, const Node *node) {
    FOR_EACH (dimension, builder->dimensions)
        if (dimension->node == node)
            return dimension;
    return NULL;
}

// Its start is a setting, which the observer nudges to see how the assembled start depends on it.
static Expr error_of(Builder *builder, Dimension *dimension) {
    if (!dimension->error) {
        const char *name = arena_print(builder->arena, "tolerance.%s", dimension->node->path);
        dimension->error = add_extra(builder->whole, name, "", ON_ESTIMATE);
        dimension->error->start = add_setting(builder->whole, 0);
        dimension->error->sd = builder->graph->zero;
        dimension->error->firmness = START_STATED;
        dimension->error->is_tolerance = true;
    }
    return dimension->error->variable;
}

// 0 for a setting, 1 for the model's file, and more for the files that it extends.
static int layer_of(const Part *part, const Node *node) {
    const Document *document = part->builder->model->document;
    for (int i = 0; i < document->files.count; i++)
        if (!strcmp(document->files.items[i].name, node->file))
            return i + 1;
    return 0;
}

static double sd_of(Part *part, const Dimension *dimension, Expr value, double own_sd) {
    const Node *node = dimension->sd;
    // A setting, or a file that extends this one, may replace a calibrated parameter by an exact value.
    if (!node && !(own_sd > 0) && layer_of(part, dimension->node) >= layer_of(part, dimension->asker))
        refuse(part, dimension->asker, "%s has no sd of its own; add 'sd' to this tolerance", dimension->node->path);
    if (!node)
        return own_sd;
    double sd = node_number(part->arena, node);
    if (!(sd >= 0 && sd < INFINITY))
        refuse(part, node, "%s is negative or infinite; give 0 or more", node->path);
    if (node->text[strlen(node->text) - 1] != '%')
        return sd;
    if (value->kinds & ~(unsigned)LEVEL_PARAMETER)
        refuse(part, node, "%s changes with time, so it has no fixed share; give the sd in its own unit",
               dimension->node->path);
    return sd * fabs(nominal_value(value));
}

Expr with_tolerance(Part *part, Dimension *dimension, Expr value, double own_sd) {
    if (!dimension)
        return value;
    Dimension *group = part->builder->dimensions.items + dimension->first;
    double sd = sd_of(part, dimension, value, own_sd);
    dimension->used = true;
    for (int j = 0; j <= dimension - group; j++)
        if (sd * dimension->weights[j] != 0)
            value = add(value, times(sd * dimension->weights[j], error_of(part->builder, &group[j])));
    return value;
}

void refuse_tolerance(const Builder *builder, const Dimension *dimension) {
    if (dimension)
        node_raise(builder->arena, dimension->asker,
                   "%s cannot have a tolerance; name a dimension of a part, a parameter or a sensor's offset",
                   dimension->node->path);
}

void conclude_tolerances(const Builder *builder) {
    FOR_EACH (dimension, builder->dimensions)
        if (!dimension->used)
            refuse_tolerance(builder, dimension);
}
