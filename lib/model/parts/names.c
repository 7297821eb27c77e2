// The one namespace: what parts offer, and what a name in an expression means.
#include "core/names.h"
#include "graph/parser.h"
#include "model/parts/builder.h"

#include <string.h>

typedef struct Asker {
    Part *part;
    const Node *node;
} Asker;

// A term's note: the quantity that is just that term.
typedef struct Offered {
    const Part *part;
    int index;
} Offered;

const Quantity *quantity_of(Expr value) {
    const Offered *note = value->note;
    return note ? &note->part->quantities.items[note->index] : NULL;
}

// Of several, it is the last angle in the file, or else the first quantity.
static void note_quantity(Part *part, const Quantity *quantity) {
    const Quantity *known = quantity_of(quantity->value);
    bool later = known && part->position >= ((const Offered *)quantity->value->note)->part->position;
    bool is_angle = quantity->kind == SHEAVE_KIND_ANGLE, was_angle = known && known->kind == SHEAVE_KIND_ANGLE;
    if (is_constant(quantity->value) || (known && (is_angle == was_angle ? later != is_angle : was_angle)))
        return;
    Offered *note = quantity->value->note = NEW(part->arena, Offered, 1);
    *note = (Offered){part, part->quantities.count - 1};
}

void offer(Part *part, const char *name, const char *unit, Expr value, unsigned kind) {
    zero_variables(part->graph, &value, 1, ON_NOISE);
    Quantity *quantity = PUSH(part->arena, part->quantities);
    *quantity = (Quantity){name, unit, value, kind & ~(unsigned)USUAL, -1, kind & USUAL};
    note_quantity(part, quantity);
}

void offer_vector(Part *part, const char *prefix, const char *unit, Vector value, unsigned kind) {
    for (int axis = 0; axis < 3; axis++) {
        offer(part, arena_print(part->arena, "%s%c", prefix, 'x' + axis), unit, value.at[axis], kind);
        part->quantities.items[part->quantities.count - 1].axis = axis;
    }
}

const char *full_name(const Part *part, const char *name) {
    return *name ? arena_print(part->arena, "%s.%s", part->name, name) : part->name;
}

bool is_switched_off(const Builder *builder, const char *name) {
    FOR_EACH (path, builder->model->document->switched_off) {
        const char *dot = strchr(*path, '.');
        if (dot && !strcmp(dot + 1, name))
            return true;
    }
    return false;
}

static Expr input_named(const Asker *asker, const char *name) {
    Builder *builder = asker->part->builder;
    if (!*name || !strcmp(name, "t"))
        refuse(asker->part, asker->node, "'log' needs a column, as in log.torque; the time is plain t");
    int known = name_index_find(&builder->input_names, name);
    if (known >= 0)
        return builder->inputs.items[known].value;
    name_index_add(builder->arena, &builder->input_names, name);
    Expr value = variable(builder->graph, ON_INPUT, 0);
    value->rate = variable(builder->graph, ON_INPUT_RATE, 0);
    value->rate->rate = variable(builder->graph, ON_INPUT_RATE, 0);
    *PUSH(builder->arena, builder->inputs) = (InputVariable){.name = name, .value = value};
    return value;
}

static _Noreturn void unknown_part(const Asker *asker, const char *name, bool called) {
    const Builder *builder = asker->part->builder;
    if (is_switched_off(builder, name))
        refuse(asker->part, asker->node, "'%s' is switched off; switch this off too, or name another", name);
    Spelling spelling = {.wrong = name};
    for (int i = 0; called && function_name(i); i++)
        spelling_offer(&spelling, function_name(i));
    FOR_EACH (part, builder->parts)
        if (called == ((*part)->section == SECTION_TABLES))
            spelling_offer(&spelling, (*part)->name);
    if (!called)
        spelling_offer(&spelling, "log");
    refuse(asker->part, asker->node, "unknown %s '%s'; %s", called ? "function" : "name", name,
           spelling_advice(&spelling));
}

static Expr offered(const Part *part, const char *name) {
    bool is_value = !*name && part->section <= SECTION_SIGNALS;
    FOR_EACH (quantity, part->quantities)
        if (!strcmp(quantity->name, is_value ? "value" : name))
            return quantity->value;
    return NULL;
}

static _Noreturn void unknown_quantity(const Asker *asker, const Part *part, const char *name) {
    const char *wanted = full_name(part, name);
    Spelling spelling = {.wrong = name};
    FOR_EACH (quantity, part->quantities)
        spelling_offer(&spelling, *quantity->name ? quantity->name : part->name);
    bool needs_all_forces = part->section == SECTION_WHOLE || (part->body && !strncmp(name, "reaction_", 9));
    if (needs_all_forces && !part->builder->concluded)
        refuse(asker->part, asker->node, "%s follows from all the forces; use it in sensors and outputs alone", wanted);
    if (part->begun > part->finished)
        refuse(asker->part, asker->node, "%s depends on itself through %s, or is misspelt; break the circle%s%s",
               wanted, asker->node->path, spelling.offered ? ", or " : "",
               spelling.offered ? spelling_advice(&spelling) : "");
    if (!*name)
        refuse(asker->part, asker->node, "'%s' is not a number; add a quantity, as in %s", wanted,
               full_name(part, part->quantities.count ? part->quantities.items[0].name : "x"));
    refuse(asker->part, asker->node, "%s has no quantity '%s'; %s", part->name, name, spelling_advice(&spelling));
}

static Expr resolve(void *context, const char *name, Expr argument) {
    const Asker *asker = context;
    Builder *builder = asker->part->builder;
    size_t length = strcspn(name, ".");
    const char *head = arena_print(builder->arena, "%.*s", (int)length, name), *rest = name + length + !!name[length];
    if (!argument && !strcmp(name, "t"))
        return builder->time;
    if (!argument && !strcmp(head, "log"))
        return input_named(asker, rest);
    Part *part = find_part(builder, head);
    if (!part || (argument && part->section != SECTION_TABLES))
        unknown_part(asker, head, argument != NULL);
    if (part->section == SECTION_TABLES)
        return table_lookup(part, rest, argument, asker->node);
    for (int stage = STAGE_BUILD; stage <= STAGE_LOAD && !offered(part, rest); stage++)
        advance_part(part, stage, asker->node);
    if (!offered(part, rest))
        unknown_quantity(asker, part, rest);
    return offered(part, rest);
}

static bool defines(void *context, const char *name) {
    const Part *part = find_part(((const Asker *)context)->part->builder, name);
    return part && (offered(part, "") || part->section <= SECTION_SIGNALS || part->section == SECTION_OUTPUTS);
}

Expr parse_in_model(Part *part, const Node *node) {
    Asker asker = {part, node};
    Scope scope = {part->graph, node_place(part->arena, node), &asker, resolve, defines};
    return parse_expression(&scope, node_text(part->arena, node));
}
