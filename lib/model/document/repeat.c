// Entries whose names hold $column, written out once for each row of a table.
#include "core/names.h"
#include "model/document/tree.h"

#include <string.h>

typedef struct Reference {
    const char *start, *end; // "$name" or "$(name)" within a text
    const char *column;      // NULL for "$$", which stands for a dollar sign
    const Node *node;
} Reference;

typedef LIST(Reference) References;

// Finds the first reference at or after `from` in the node's text.
static bool next_reference(Arena *arena, const Node *node, const char *from, Reference *reference) {
    const char *start = strchr(from, '$');
    if (!start)
        return false;
    *reference = (Reference){.start = start, .end = start + 2, .node = node};
    if (start[1] == '$')
        return true;
    bool enclosed = start[1] == '(';
    const char *name = start + 1 + enclosed, *end = name;
    while (is_name_part(*end))
        end++;
    if (end == name || (enclosed && *end != ')'))
        node_raise(arena, node, "a $ in '%s' names no column; write $column or $(column), or $$ for the sign itself",
                   node->text);
    reference->column = arena_print(arena, "%.*s", (int)(end - name), name);
    reference->end = end + enclosed;
    return true;
}

static void collect_references(Tree *tree, const Node *node, References *references) {
    Reference reference;
    for (const char *at = node->text; next_reference(tree->arena, node, at, &reference); at = reference.end) {
        tree_charge(tree, node, 4 * sizeof reference);
        if (reference.column)
            *PUSH(tree->arena, *references) = reference;
    }
    for (int i = 0; i < node->count; i++) {
        if (node->keys)
            collect_references(tree, node->keys[i], references);
        collect_references(tree, node->items[i], references);
    }
}

// ---- Tables ----

static int column_index(const Node *table, const char *column) {
    const Node *header = table->items[0];
    for (int i = 0; i < header->count; i++)
        if (!strcmp(header->items[i]->text, column))
            return i;
    return -1;
}

static void check_table(Arena *arena, const char *name, const Node *table) {
    if (table->kind != NODE_LIST || table->count < 2 || table->items[0]->kind != NODE_LIST)
        node_raise(arena, table,
                   "'%s' is not a table; write a list of rows, the column names first: [[i, x], [1, 0.5]]", name);
    const Node *header = table->items[0];
    for (int i = 0; i < header->count; i++) {
        const Node *column = header->items[i];
        if (!is_name(column->text))
            node_raise(arena, column, "'%s' cannot name a column; begin the table with a row of names", column->text);
        if (column_index(table, column->text) != i)
            node_raise(arena, column, "the column '%s' is repeated; rename one of the two", column->text);
    }
    for (int i = 1; i < table->count; i++)
        if (table->items[i]->kind != NODE_LIST || table->items[i]->count != header->count)
            node_raise(arena, table->items[i], "this row of '%s' is not a list of %d cells; give one for each column",
                       name, header->count);
}

static const Reference *first_lacking(const Node *table, References *references) {
    FOR_EACH (reference, *references)
        if (column_index(table, reference->column) < 0)
            return reference;
    return NULL;
}

// Raises unless one of the `count` tables has the column.
static void check_column(Arena *arena, const Reference *reference, Node *const *tables, int count) {
    Spelling spelling = {.wrong = reference->column};
    for (int i = 0; i < count; i++) {
        if (column_index(tables[i], reference->column) >= 0)
            return;
        for (int j = 0; j < tables[i]->items[0]->count; j++)
            spelling_offer(&spelling, tables[i]->items[0]->items[j]->text);
    }
    node_raise(arena, reference->node, "there is no column '%s' (to end a name early, write $(name)); %s",
               reference->column, spelling_advice(&spelling));
}

static const Node *named_table(Arena *arena, const Node *tables, const Node *each, References *references) {
    int index = tree_find(tables, each->text);
    if (index < 0)
        node_raise_missing(arena, each, tables, "tables", each->text);
    FOR_EACH (reference, *references)
        check_column(arena, reference, &tables->items[index], 1);
    return tables->items[index];
}

static const Node *implied_table(Arena *arena, const Node *tables, const Node *key, References *references) {
    int found = -1;
    for (int i = 0; i < tables->count; i++) {
        if (first_lacking(tables->items[i], references))
            continue;
        if (found >= 0)
            node_raise(arena, key, "'%s' fits the tables '%s' and '%s'; choose with each: TABLE, or rename a column",
                       key->text, tables->keys[found]->text, tables->keys[i]->text);
        found = i;
    }
    if (found >= 0)
        return tables->items[found];
    FOR_EACH (reference, *references)
        check_column(arena, reference, tables->items, tables->count);
    node_raise(arena, key, "'%s' uses columns of several tables; put them in one", key->text);
}

// Takes `each` out of the entry.
static const Node *choose_table(Tree *tree, const Node *tables, const Node *key, Node *entry) {
    if (!tables || !tables->count)
        node_raise(tree->arena, key, "'%s' is to be repeated, but there is no table; add one under tables:", key->text);
    const Node *each = node_get(entry, "each");
    if (each)
        tree_remove(entry, tree_find(entry, "each"));
    References references = {0};
    collect_references(tree, key, &references);
    collect_references(tree, entry, &references);
    return each ? named_table(tree->arena, tables, each, &references)
                : implied_table(tree->arena, tables, key, &references);
}

// ---- Filling in one row ----

typedef struct Filling {
    Tree *tree;
    const Node *table, *row;
} Filling;

static const Node *cell_of(const Filling *filling, const Reference *reference) {
    int index = reference->column ? column_index(filling->table, reference->column) : -1;
    return index < 0 ? NULL : filling->row->items[index];
}

// Parentheses keep `2 * $x` right when the cell is `a + b`, and `$x^2` when it is -1.
static const char *cell_in_text(Arena *arena, const Node *cell, const Reference *reference) {
    if (cell->kind != NODE_TEXT || !*cell->text)
        node_raise(arena, reference->node, "$%s is not a single value, so it cannot be part of '%s'; use it alone",
                   reference->column, reference->node->text);
    bool bare = is_name(cell->text) || !cell->text[strspn(cell->text, "0123456789")];
    return bare ? cell->text : arena_print(arena, "(%s)", cell->text);
}

static const char *filled_text(const Filling *filling, const Node *node) {
    Arena *arena = filling->tree->arena;
    const char *text = "", *rest = node->text;
    for (Reference reference; next_reference(arena, node, rest, &reference); rest = reference.end) {
        const Node *cell = cell_of(filling, &reference);
        text = arena_print(arena, "%s%.*s%s", text, (int)(reference.start - rest), rest,
                           cell ? cell_in_text(arena, cell, &reference) : "$");
        tree_charge(filling->tree, node, strlen(text));
    }
    return rest == node->text ? rest : arena_print(arena, "%s%s", text, rest);
}

// Changes a copy of an entry in place, or gives what replaces it.
static Node *fill(const Filling *filling, Node *node) {
    Reference reference;
    if (*node->text == '$' && next_reference(filling->tree->arena, node, node->text, &reference) && !*reference.end &&
        cell_of(filling, &reference))
        return tree_copy(filling->tree, cell_of(filling, &reference));
    node->text = filled_text(filling, node);
    if (node->covered && node->covered->kind == NODE_TEXT)
        node->covered = fill(filling, node->covered);
    for (int i = 0; i < node->count; i++) {
        if (node->keys)
            node->keys[i]->text = filled_text(filling, node->keys[i]);
        node->items[i] = fill(filling, node->items[i]);
    }
    return node;
}

// ---- Sections ----

static bool is_repeated(const Node *key) {
    return strchr(key->text, '$') != NULL;
}

static void generate(Tree *tree, const Node *table, const Node *key, const Node *entry, Node *generated,
                     NameIndex *names) {
    for (int i = 1; i < table->count; i++) {
        Filling filling = {tree, table, table->items[i]};
        Node *name = fill(&filling, tree_copy(tree, key));
        if (name->kind != NODE_TEXT || !*name->text)
            node_raise(tree->arena, name, "this cell cannot name an entry; give a single word");
        if (tree_look_up(tree, generated, names, name->text) >= 0)
            node_raise(tree->arena, filling.row,
                       "with this row, '%s' gives the name '%s' a second time; make it differ", key->text, name->text);
        Node *copy = fill(&filling, tree_copy(tree, entry));
        if (node_is_off(copy))
            copy->covered = tree_node(tree, NODE_MAP, copy); // a cell may switch its own entry off
        tree_append(tree, generated, name, copy);
    }
}

static void repeat_section(Tree *tree, const Node *tables, Node *section, const char *path) {
    // Generate first, keeping a place for each explicit entry, since that may stand before or after what it changes.
    Node *generated = tree_node(tree, NODE_MAP, section), *result = tree_node(tree, NODE_MAP, section);
    NameIndex generated_names = {0}, written_names = {0};
    int *generated_by = NEW(tree->arena, int, section->count);
    for (int i = 0; i < section->count; i++) {
        const Node *key = section->keys[i];
        Node *entry = section->items[i];
        if (is_repeated(key) && !node_is_off(entry))
            generate(tree, choose_table(tree, tables, key, entry), key, entry, generated, &generated_names);
        else if (node_get(entry, "each"))
            node_raise(tree->arena, key, "'%s' has `each` but only one name; put a column in it, as in %s$i", key->text,
                       key->text);
        generated_by[i] = generated->count;
    }
    for (int i = 0, next = 0; i < section->count; i++) {
        Node *key = section->keys[i], *entry = section->items[i];
        if (is_repeated(key) ? node_is_off(entry) : tree_look_up(tree, generated, &generated_names, key->text) < 0)
            tree_append(tree, result, key, entry);
        for (; next < generated_by[i]; next++) {
            const char *name = generated->keys[next]->text;
            int over = is_repeated(generated->keys[next]) ? -1 : tree_look_up(tree, section, &written_names, name);
            entry = generated->items[next];
            tree_append(tree, result, generated->keys[next],
                        over < 0 ? entry : merge(tree, entry, section->items[over], path, name));
        }
    }
    *section = *result;
}

void repeat_entries(Tree *tree, Node *root) {
    const Node *tables = node_get(root, "tables");
    if (tables && tables->kind != NODE_MAP && !node_is_empty(tables) && !tables->covered)
        node_raise(tree->arena, tables, "tables is not a map; give each table a name");
    for (int i = 0; tables && i < tables->count; i++)
        check_table(tree->arena, tables->keys[i]->text, tables->items[i]);
    for (const char *const *path = NAMED_SECTIONS; *path; path++) {
        Node *section = tree_section(root, *path);
        if (section && section != tables)
            repeat_section(tree, tables, section, *path);
    }
}
