// The keys that say where each column is and what its cells mean: log.columns, log.long and log.logged.
#include "core/names.h"
#include "core/units.h"
#include "graph/parser.h"
#include "io/reading/keys.h"

#include <math.h>
#include <string.h>

#define OPERAND_KEYS "from unit scale offset missing where logged"
#define LOGGED_WORDS "each changes held"

// What holds for every column of a file.
typedef struct Columns {
    MappingDraft *draft;
    const Node *name, *value; // the two columns of a long table, or NULL
    Logged logged;
} Columns;

static Binding *binding_at(const Columns *columns, int index) {
    return &columns->draft->bindings.items[index];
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

static MissingValue word_or_number(Arena *arena, const char *word) {
    char *text = arena_print(arena, "%s", word);
    Decimal number;
    return (MissingValue){word, decimal_scan(text, &number) ? decimal_value(&number, text) : NAN};
}

static void read_missing(Arena *arena, const Node *missing, Binding *binding) {
    bool list = missing->kind == NODE_LIST;
    for (int i = 0; i < (list ? missing->count : 1); i++) {
        const Node *item = list ? missing->items[i] : missing;
        if (!key_is_blank(item)) // as `null` is, which means no value anyway
            *PUSH(arena, binding->missing) = word_or_number(arena, node_text(arena, item));
    }
}

static void read_conversion(Arena *arena, const Node *entry, Binding *binding) {
    const Node *unit = node_get(entry, "unit"), *scale = node_get(entry, "scale"), *offset = node_get(entry, "offset");
    if (binding->count && (unit || offset || (scale && !binding->increments)))
        node_raise(arena, entry,
                   "'%s' holds whole counts, which take no unit or offset, and a scale only as increments; say what a "
                   "count means under sensors.%s",
                   binding->name, binding->name);
    double size = unit ? read_unit(arena, unit) : 1;
    binding->unit_stated |= unit || scale;
    binding->unit_size = unit ? size : 0;
    binding->scale = size * (scale ? key_number(arena, scale, -1e100, 1e100) : 1);
    binding->offset = size * (offset ? key_number(arena, offset, -1e100, 1e100) : 0);
    if (binding->scale == 0)
        node_raise(arena, entry, "a scale of 0 would erase '%s'; give the factor that turns it into its unit",
                   binding->name);
}

// ---- Tags ----

static void add_tag(const Columns *columns, int owner, const Node *column, const char *text) {
    const Binding *cell = binding_at(columns, owner);
    Binding tag = {.role = ROLE_TAG, .name = cell->name, .key = column->path, .required = cell->required};
    tag.tag = word_or_number(columns->draft->arena, text);
    key_source(columns->draft, column, &tag);
    draft_add(columns->draft, tag);
    columns->draft->mapping->tagged = true;
}

// In a long table, `from` is what the column of names says, and the value is in the column of values.
static void read_place(const Columns *columns, int index, const Node *from, const Node *where) {
    MappingDraft *draft = columns->draft;
    int first = draft->bindings.count;
    if (columns->name)
        add_tag(columns, index, columns->name, from ? node_text(draft->arena, from) : binding_at(columns, index)->name);
    for (int i = 0, count = key_entries(draft->arena, where); where && i < count; i++)
        add_tag(columns, index, where->keys[i], node_text(draft->arena, where->items[i]));
    Binding *binding = binding_at(columns, index);
    binding->tags = (BindingRange){first, draft->bindings.count};
    if (columns->value || from)
        key_source(draft, columns->value ? columns->value : from, binding);
}

// `where` is the default, for an entry that has none of its own.
static void read_entry(const Columns *columns, int index, const Node *entry, const Node *where) {
    Arena *arena = columns->draft->arena;
    Binding *binding = binding_at(columns, index);
    const Node *missing = node_get(entry, "missing"), *logged = node_get(entry, "logged");
    read_conversion(arena, entry, binding);
    if (missing)
        read_missing(arena, missing, binding);
    binding->logged = logged ? (Logged)node_choice(arena, logged, LOGGED_WORDS) : columns->logged;
    const Node *from = entry && entry->kind == NODE_TEXT && *entry->text ? entry : node_get(entry, "from");
    read_place(columns, index, from, node_get(entry, "where") ? node_get(entry, "where") : where);
}

// ---- Formulas ----

typedef struct Formula {
    const Columns *columns;
    int index;
    const Node *entry;
    Graph *graph;
} Formula;

// A name is an entry under `with`, or else a heading.
static Expr resolve(void *context, const char *name, Expr argument) {
    Formula *formula = context;
    const Columns *columns = formula->columns;
    MappingDraft *draft = columns->draft;
    const Binding *owner = binding_at(columns, formula->index);
    if (argument)
        node_raise(draft->arena, node_get(formula->entry, "formula"), "there is no function '%s'; check its name",
                   name);
    for (const Binding *b = binding_at(columns, 0) + owner->operands.first;
         b < binding_at(columns, 0) + draft->bindings.count; b++)
        if (b->variable && !strcmp(b->name, name))
            return b->variable;
    Binding operand = {.name = arena_print(draft->arena, "%s", name),
                       .key = arena_print(draft->arena, "%s.with.%s", owner->key, name),
                       .required = owner->required,
                       .variable = variable(formula->graph, 1, 0)};
    const Node *entry = node_get(node_get(formula->entry, "with"), name);
    if (entry && entry->kind != NODE_TEXT)
        node_check_keys(draft->arena, entry, OPERAND_KEYS);
    double unit_size = owner->unit_size;
    int index = draft_add(draft, operand);
    read_entry(columns, index, entry, node_get(formula->entry, "where"));
    if (!binding_at(columns, index)->unit_stated) // a unit in its heading is checked against the result's
        binding_at(columns, index)->unit_size = unit_size;
    return operand.variable;
}

static void read_formula(const Columns *columns, int index, const Node *entry) {
    MappingDraft *draft = columns->draft;
    Arena *arena = draft->arena;
    const Node *text = node_get(entry, "formula"), *with = node_get(entry, "with");
    if (node_get(entry, "from") || node_get(entry, "missing"))
        node_raise(arena, text, "a formula has no `from` or `missing` of its own; give them to its names under `with`");
    key_entries(arena, with);
    Binding *binding = binding_at(columns, index);
    read_conversion(arena, entry, binding);
    binding->logged = (Logged)node_choice(arena, node_get(entry, "logged"), LOGGED_WORDS);
    binding->operands.first = draft->bindings.count;
    Formula formula = {columns, index, entry, graph_create(arena, text->file)};
    Scope scope = {.graph = formula.graph, .place = node_place(arena, text), .context = &formula, .resolve = resolve};
    Expr root = parse_expression(&scope, node_text(arena, text));
    (void)nominal_value(root); // makes the room that working it out needs, so that no row allocates

    binding = binding_at(columns, index);
    binding->formula = root;
    binding->operands.end = draft->bindings.count;
    binding->excluded = true;
    if (binding->operands.first == binding->operands.end)
        node_raise(arena, text, "the formula of '%s' names no column; a constant belongs in the model", binding->name);
}

static void read_column(const Columns *columns, int index, const Node *entry) {
    Arena *arena = columns->draft->arena;
    if (entry && entry->kind != NODE_TEXT)
        node_check_keys(arena, entry, COLUMN_KEYS);
    binding_at(columns, index)->delay = key_span(arena, node_get(entry, "delay"), -LONGEST_SPAN);
    if (node_get(entry, "formula"))
        read_formula(columns, index, entry);
    else if (node_get(entry, "with"))
        node_raise(arena, entry, "`with` names the columns of a formula; add `formula`, or use `from`");
    else
        read_entry(columns, index, entry, NULL);
}

// ---- A file's columns ----

// A file claims the columns listed under it, and the one that it is named after.
static bool claims(const LogRequest *request, int file, const char *column) {
    const char *name = request->files[file].name;
    return (name && !strcmp(name, column)) || node_get(node_get(file_settings(request, file), "columns"), column);
}

static void add_wanted(MappingDraft *draft, const LogRequest *request, int file, Settings entries,
                       const LogColumn *column) {
    Binding binding = {.name = column->name, .count = column->count, .increments = column->increments};
    bool shared = node_get(entries.shared, column->name) && !node_get(entries.own, column->name);
    binding.key = arena_print(draft->arena, "%s.columns.%s", shared ? "log" : draft->mapping->section, column->name);
    bool ours = claims(request, file, column->name);
    for (int other = 0; other < request->file_count; other++)
        binding.excluded |= !ours && claims(request, other, column->name);
    binding.excluded |= !ours && is_delay_a_parameter(draft->arena, file_settings(request, file));
    binding.required = !column->optional && (ours || request->file_count == 1);
    draft_add(draft, binding);
}

void read_column_keys(MappingDraft *draft, const LogRequest *request, int file, Settings settings) {
    Arena *arena = draft->arena;
    const Node *table = settings_get(settings, "long");
    Columns columns = {.draft = draft,
                       .name = table ? node_require(arena, table, "name") : NULL,
                       .value = table ? node_require(arena, table, "value") : NULL,
                       .logged = (Logged)node_choice(arena, settings_get(settings, "logged"), LOGGED_WORDS)};
    Settings entries = settings_enter(settings, "columns");
    for (int i = 0; i < request->column_count; i++)
        add_wanted(draft, request, file, entries, &request->columns[i]);
    for (int i = 0; i < request->column_count; i++)
        if (!draft->bindings.items[i].excluded)
            read_column(&columns, i, settings_get(entries, request->columns[i].name));
}

void check_column_keys(Arena *arena, const Node *entries) {
    MappingDraft draft = {.arena = arena, .mapping = &(Mapping){0}};
    for (int i = 0, count = key_entries(arena, entries); i < count; i++) {
        int index = draft_add(&draft, (Binding){.name = entries->keys[i]->text, .key = entries->items[i]->path});
        read_column(&(Columns){.draft = &draft}, index, entries->items[i]);
    }
}
