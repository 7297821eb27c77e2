// Tables as functions: `table.column(x)` is a spline through that column, against the first.
#include "core/names.h"
#include "graph/spline.h"
#include "model/parts/builder.h"

#include <string.h>

static void check(Part *part) {
    const Node *table = part->node;
    if (table->kind != NODE_LIST || !table->count)
        refuse(part, table, "the table %s is not a list of rows; write the columns' names as its first", part->name);
    for (int i = 0; i < table->count; i++)
        if (table->items[i]->kind != NODE_LIST || table->items[i]->count != table->items[0]->count ||
            !table->items[i]->count)
            refuse(part, table->items[i],
                   "this row of %s is not like its first; write [a, b, ...], one for each column", part->name);
    part->data = NEW(part->arena, int, table->items[0]->count); // each column's curve, plus one
}

static int column_named(Part *table, const char *name, const Node *asker) {
    const Node *header = table->node->items[0];
    if (!*name && header->count == 2)
        return 1;
    Spelling spelling = {.wrong = name};
    for (int i = 0; i < header->count; i++) {
        if (!strcmp(node_text(table->arena, header->items[i]), name))
            return i;
        spelling_offer(&spelling, header->items[i]->text);
    }
    refuse(table, asker, "the table %s has no column '%s'; %s", table->name, name, spelling_advice(&spelling));
}

static int column_curve(Part *table, int column) {
    int count = table->node->count - 1;
    if (count < 2)
        refuse(table, table->node, "%s has too few rows to interpolate; give it two or more", table->name);
    double *x = NEW(table->arena, double, count), *y = NEW(table->arena, double, count);
    for (int i = 0; i < count; i++) {
        const Node *row = table->node->items[i + 1];
        x[i] = node_number(table->arena, row->items[0]);
        y[i] = node_number(table->arena, row->items[column]);
        if (i && x[i] <= x[i - 1])
            refuse(table, row, "the first column of %s does not rise here; sort the rows, each value once",
                   table->name);
    }
    return spline_create(table->graph, x, y, count);
}

Expr table_lookup(Part *table, const char *column, Expr argument, const Node *asker) {
    advance_part(table, STAGE_BUILD, asker);
    int index = column_named(table, column, asker), *curves = table->data;
    if (!argument)
        refuse(table, asker, "a table is looked up at a value; write %s(x)", full_name(table, column));
    if (!curves[index])
        curves[index] = column_curve(table, index) + 1;
    return along_curve(curves[index] - 1, argument);
}

const PartType table_type = {"table", "", check, NULL, NULL};
