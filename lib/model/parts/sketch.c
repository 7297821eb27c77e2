// What parts draw themselves with.
#include "model/parts/sketch.h"

#include <string.h>

// Equal expressions are the same pointer, so a point that several parts use is computed once.
static int vector_index(Part *part, Vector value, bool is_place) {
    Sketch *sketch = part->builder->sketch;
    for (int i = 0; i < sketch->vectors.count; i++) {
        const Vector *known = &sketch->vectors.items[i];
        if (known->x == value.x && known->y == value.y && known->z == value.z &&
            sketch->drawing->vectors.items[i].is_place == is_place)
            return i;
    }
    *PUSH(part->arena, sketch->vectors) = value;
    *PUSH(part->arena, sketch->drawing->vectors) = (DrawnVector){is_place, .sums_at = -1};
    return sketch->vectors.count - 1;
}

static Glyph *latest_glyph(const Part *part) {
    const Drawing *drawing = part->builder->sketch->drawing;
    return &drawing->glyphs.items[drawing->glyphs.count - 1];
}

static SketchedGlyph *latest_source(const Part *part) {
    const Sketch *sketch = part->builder->sketch;
    return &sketch->glyphs.items[sketch->glyphs.count - 1];
}

void draw_path(Part *part, GlyphKind kind, const Point *points, int count) {
    Sketch *sketch = part->builder->sketch;
    Glyph glyph = {kind, part->name, .host = -1, .pull = -1};
    for (int i = 0; i < count; i++) {
        int place = vector_index(part, points[i].position, true);
        *PUSH(part->arena, glyph.places) = place;
        if (points[i].body)
            *PUSH(part->arena, sketch->attachments) = (Attachment){points[i].body, place};
    }
    *PUSH(part->arena, sketch->drawing->glyphs) = glyph;
    *PUSH(part->arena, sketch->glyphs) = (SketchedGlyph){.part = part};
}

void draw_at(Part *part, GlyphKind kind, Point point) {
    draw_path(part, kind, &point, 1);
}

void draw_between(Part *part, GlyphKind kind, Point from, Point to) {
    draw_path(part, kind, (Point[]){from, to}, 2);
}

void draw_beside(Part *part, GlyphKind kind, Expr value) {
    draw_path(part, kind, NULL, 0);
    latest_source(part)->beside = value;
}

void draw_direction(Part *part, Vector direction) {
    int index = vector_index(part, direction, false);
    *PUSH(part->arena, latest_glyph(part)->directions) = index;
}

void draw_spare_length(Part *part, Expr length) {
    latest_source(part)->spare = length;
}

Vector offered_vector(const Part *part, const char *prefix) {
    Vector value = vector_zero(part->graph);
    size_t length = strlen(prefix);
    FOR_EACH (quantity, part->quantities)
        if (quantity->axis >= 0 && strlen(quantity->name) == length + 1 && !strncmp(quantity->name, prefix, length))
            value.at[quantity->axis] = quantity->value;
    return value;
}

void draw_force(Part *part) {
    draw_at(part, GLYPH_FORCE, read_point(part, required(part, "at")));
    draw_direction(part, offered_vector(part, "f"));
}

Sketch *sketch_parts(Builder *builder, Drawing *drawing) {
    Sketch *sketch = builder->sketch = NEW(builder->arena, Sketch, 1);
    sketch->drawing = drawing;
    FOR_EACH (part, builder->parts)
        if ((*part)->type->draw)
            (*part)->type->draw(*part);
    return sketch;
}
