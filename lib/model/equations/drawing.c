// Completes what the parts have drawn, and puts its expressions into the probes.
#include "model/equations/equations.h"
#include "model/parts/sketch.h"

// ---- Bodies and anchors ----

static void include_place(Arena *arena, Glyph *glyph, int place) {
    FOR_EACH (known, glyph->places)
        if (*known == place)
            return;
    *PUSH(arena, glyph->places) = place;
}

// A body has no shape of its own: it is drawn around all that is attached to it.
static void attach_places(const Equations *equations, const Sketch *sketch) {
    Drawing *drawing = sketch->drawing;
    FOR_EACH (attachment, sketch->attachments) {
        drawing->vectors.items[attachment->place].anchor |= attachment->body == &equations->builder->world;
        for (int i = 0; i < drawing->glyphs.count; i++)
            if (drawing->glyphs.items[i].kind == GLYPH_BODY && sketch->glyphs.items[i].part->body == attachment->body)
                include_place(equations->arena, &drawing->glyphs.items[i], attachment->place);
    }
}

// ---- Hosts, for glyphs with no place ----

// The glyph whose part has the quantity that makes up most of `value`, or -1.
static int glyph_read_by(const Sketch *sketch, Expr value) {
    int found = -1, latest = -1;
    graph_order(value->graph, &value, 1);
    for (int i = 0; i < sketch->glyphs.count; i++) {
        if (!sketch->drawing->glyphs.items[i].places.count)
            continue;
        FOR_EACH (quantity, sketch->glyphs.items[i].part->quantities) {
            Expr term = quantity->value;
            if (term->visit == value->graph->visit && term->kinds & ~(unsigned)ON_PARAMETER && term->id > latest) {
                found = i;
                latest = term->id;
            }
        }
    }
    return found;
}

// The first glyph whose part has a place or a length that depends on the first position in `value`, or -1.
static int glyph_moved_by(const Sketch *sketch, Expr value) {
    Expr position = NULL;
    Exprs terms = graph_order(value->graph, &value, 1);
    FOR_EACH (term, terms)
        if (!position && (*term)->kinds & (ON_POSITION | ON_SIGNAL))
            position = *term;
    for (int i = 0; position && i < sketch->glyphs.count; i++) {
        if (!sketch->drawing->glyphs.items[i].places.count)
            continue;
        FOR_EACH (quantity, sketch->glyphs.items[i].part->quantities)
            if (quantity->kind == SHEAVE_KIND_POSITION && depends_on(quantity->value, position))
                return i;
    }
    return -1;
}

static void find_hosts(const Sketch *sketch) {
    for (int i = 0; i < sketch->glyphs.count; i++) {
        Expr value = sketch->glyphs.items[i].beside;
        int host = value ? glyph_read_by(sketch, value) : -1;
        sketch->drawing->glyphs.items[i].host = value && host < 0 ? glyph_moved_by(sketch, value) : host;
    }
}

// ---- Uncertainty ----

static bool is_attached(const Sketch *sketch, const Body *body, int place) {
    FOR_EACH (attachment, sketch->attachments)
        if (attachment->body == body && attachment->place == place)
            return true;
    return false;
}

static bool is_welded(const Sketch *sketch, const Part *part) {
    for (int i = 0; i < sketch->glyphs.count; i++)
        if (sketch->glyphs.items[i].part == part && sketch->drawing->glyphs.items[i].kind == GLYPH_WELD)
            return true;
    return false;
}

// The origin, unless that is held on the parent: then the place farthest from it, where a turn shows most.
static int telling_place(const Sketch *sketch, const Glyph *glyph, const Body *body) {
    int origin = glyph->places.items[0], found = origin;
    double farthest = 0;
    for (int i = 1; i < glyph->places.count && is_attached(sketch, body->parent, origin); i++) {
        double distance =
            nominal_value(norm(vector_sub(sketch->vectors.items[glyph->places.items[i]], body->position)));
        if (distance > farthest) {
            found = glyph->places.items[i];
            farthest = distance;
        }
    }
    return found;
}

// The variances of x, y and z and of their sums in pairs give the whole covariance.
static void show_uncertainty(Equations *equations, const Sketch *sketch, int place) {
    DrawnVector *drawn = &sketch->drawing->vectors.items[place];
    Vector at = sketch->vectors.items[place];
    if (drawn->sums_at >= 0 || !(vector_kinds(at) & (ON_POSITION | ON_SIGNAL | ON_ESTIMATE)))
        return;
    drawn->sums_at = equations->columns.count;
    for (int axis = 0; axis < 3; axis++)
        *PUSH(equations->arena, equations->columns) = add(at.at[(axis + 1) % 3], at.at[(axis + 2) % 3]);
}

// One place of each body that has a joint, the middle of each line that has coordinates, and anchors that are not
// exact.
static void show_uncertainties(Equations *equations, const Sketch *sketch) {
    const Drawing *drawing = sketch->drawing;
    for (int i = 0; i < drawing->glyphs.count; i++) {
        const Glyph *glyph = &drawing->glyphs.items[i];
        int middle = glyph->places.count > 2 ? glyph->places.items[glyph->places.count / 2] : -1;
        const Part *part = sketch->glyphs.items[i].part;
        if (glyph->kind == GLYPH_BODY && !is_welded(sketch, part))
            show_uncertainty(equations, sketch, telling_place(sketch, glyph, part->body));
        else if (glyph->kind == GLYPH_LINE && middle >= 0 && !sketch->vectors.items[middle].x->operands[0])
            show_uncertainty(equations, sketch, middle);
    }
    for (int i = 0; i < drawing->vectors.count; i++)
        if (drawing->vectors.items[i].anchor)
            show_uncertainty(equations, sketch, i);
}

// ---- Tensions ----

static Expr quantity_of_kind(const Part *part, sheave_kind kind) {
    FOR_EACH (quantity, part->quantities)
        if (quantity->kind == kind)
            return quantity->value;
    return NULL;
}

static bool is_load_of(const Part *part, Expr value) {
    FOR_EACH (quantity, part->quantities)
        if (quantity->value == value && quantity->axis < 0)
            return kind_is_force(quantity->kind);
    return false;
}

// Adds to `count` 1 for each comparison that holds, raises the alarm by itself, and reads "a load of the part > limit".
static Expr count_overloads(const Equations *equations, const Part *part, const Alarm *alarm, int index, Expr count) {
    const Clause *clause = &alarm->clauses[index];
    if (clause->kind == CLAUSE_OR)
        return count_overloads(equations, part, alarm, clause->right,
                               count_overloads(equations, part, alarm, clause->left, count));
    Expr margin = clause->kind == CLAUSE_AND ? NULL : equations->alarm_rows.items[clause->row];
    if (margin && margin->operation == OP_NEG && margin->operands[0]->operation == OP_SUB) // as >= leaves it
        margin = sub(margin->operands[0]->operands[1], margin->operands[0]->operands[0]);
    if (!margin || margin->operation != OP_SUB || !is_load_of(part, margin->operands[0]))
        return count;
    return add(count, apply2(OP_LESS, equations->graph->zero, margin));
}

// Without masses there are no forces, and so no tension to show.
static void add_pull(Equations *equations, Drawing *drawing, Glyph *glyph, const SketchedGlyph *source) {
    Expr zero = equations->graph->zero, one = equations->graph->one, overloads = zero;
    Expr tension = quantity_of_kind(source->part, SHEAVE_KIND_TENSION);
    Expr taut = quantity_of_kind(source->part, SHEAVE_KIND_TAUT);
    if (!tension || equations->model->kinematic || glyph->places.count < 2)
        return;
    for (int i = 0; i < equations->model->lists[SHEAVE_ALARMS].count; i++) {
        const Alarm *alarm = &equations->model->alarms[i];
        overloads = count_overloads(equations, source->part, alarm, alarm->root, overloads);
    }
    const Expr values[PULL_VALUES] = {[PULL_TENSION] = tension,
                                      [PULL_SPARE] = source->spare ? source->spare : zero,
                                      [PULL_SLACK] = taut ? sub(one, mul(taut, apply2(OP_LESS, zero, tension))) : zero,
                                      [PULL_OVERLOADED] = apply2(OP_LESS, zero, overloads)};
    glyph->pull = drawing->pulls++;
    for (int i = 0; i < PULL_VALUES; i++)
        *PUSH(equations->arena, equations->quantities) = values[i];
}

void make_drawing(Equations *equations, Drawing *drawing) {
    const Sketch *sketch = sketch_parts(equations->builder, drawing);
    attach_places(equations, sketch);
    find_hosts(sketch);
    drawing->vectors_at = equations->columns.count;
    FOR_EACH (value, sketch->vectors)
        for (int axis = 0; axis < 3; axis++)
            *PUSH(equations->arena, equations->columns) = value->at[axis];
    show_uncertainties(equations, sketch);
    equations->quantities.count = 0;
    for (int i = 0; i < drawing->glyphs.count; i++)
        add_pull(equations, drawing, &drawing->glyphs.items[i], &sketch->glyphs.items[i]);
    Vector up = upward(equations->builder->whole);
    for (int axis = 0; axis < 3; axis++)
        drawing->up[axis] = nominal_value(up.at[axis]);
}
