// The lines' part of the memory and the tapes. Lines are numbered as shape.h says: the one-sided rows, then the rest.
#include "model/equations/places.h"

// A one-sided row of the user's own has no records. A rigid line that cannot go slack has no number.
static void number_lines(Equations *equations) {
    const Builder *builder = equations->builder;
    Shape *shape = equations->shape;
    equations->lines = NEW(equations->arena, const LineVariables *, shape->one_sided_rows + builder->lines.count);
    shape->lines = shape->one_sided_rows;
    FOR_EACH (line, builder->lines) {
        if (!line->constraint)
            equations->lines[shape->lines++] = line;
        for (int row = 0; line->constraint && row < shape->one_sided_rows; row++)
            if (equations->rows[row] == line->constraint)
                equations->lines[row] = line;
    }
}

void place_lines(Equations *equations) {
    Shape *shape = equations->shape;
    number_lines(equations);
    int count = shape->lines;
    shape->record_at = reserve(equations, RECORD_COUNT * count);
    shape->bias_at = reserve(equations, count);
    equations->probed = NEW(equations->arena, Expr, shape->states + UNCERTAIN_RECORDS * count);
    for (int i = 0; i < shape->states; i++)
        equations->probed[i] = equations->variables[i];
    for (int i = 0; i < count; i++) {
        const LineVariables *line = equations->lines[i];
        for (int k = 0; k < UNCERTAIN_RECORDS; k++) {
            Expr record =
                !line ? variable(equations->graph, ON_TURN, 0) : (Expr[]){line->doubt, line->peak, line->impulse}[k];
            equations->probed[shape->states + k * count + i] = record;
            place(equations, record, shape->record_at + (RECORD_DOUBT + k) * count + i);
        }
        if (line) {
            place(equations, line->excess, shape->record_at + RECORD_EXCESS * count + i);
            place(equations, line->bias, shape->bias_at + i);
        }
    }
}

void put_line_motion(Equations *equations) {
    Shape *shape = equations->shape;
    shape->tension_at = reserve(equations, shape->lines);
    shape->margin_at = reserve(equations, shape->lines);
    for (int i = shape->one_sided_rows; i < shape->lines; i++) {
        put(equations, shape->tension_at + i, equations->lines[i]->tension);
        put(equations, shape->margin_at + i, equations->lines[i]->margin);
    }
}

void put_line_track(Equations *equations) {
    Shape *shape = equations->shape;
    shape->stretched_at = reserve(equations, shape->lines);
    for (int i = shape->one_sided_rows; i < shape->lines; i++)
        put(equations, shape->stretched_at + i, apply2(OP_LESS, equations->graph->zero, equations->lines[i]->stretch));
}

const Expr *line_probe_values(const Equations *equations) {
    const Shape *shape = equations->shape;
    Expr *values = NEW(equations->arena, Expr, LINE_VALUES * shape->lines);
    for (int i = 0; i < shape->lines; i++) {
        const LineVariables *line = equations->lines[i];
        Expr zero = equations->graph->zero, stretch = i < shape->one_sided_rows ? zero : line->stretch;
        values[LINE_TENSION * shape->lines + i] =
            i < shape->one_sided_rows ? equations->rows[i]->multiplier : line->tension;
        values[LINE_PULL * shape->lines + i] = i < shape->one_sided_rows ? zero : line->pull;
        values[LINE_STRETCH * shape->lines + i] = stretch;
        values[LINE_STRETCH_RATE * shape->lines + i] = rate_of(stretch);
        values[LINE_STIFFNESS * shape->lines + i] = i < shape->one_sided_rows ? zero : line->stiffness;
    }
    return values;
}
