// Lays out the memory that shape.h describes, and makes the tapes that fill it.
#include "linalg/simd.h"
#include "model/equations/places.h"

#include <string.h>

static void put_matrix(Equations *equations, int at, int stride, Partials entries) {
    FOR_EACH (entry, entries)
        put(equations, at + entry->row * stride + entry->column, entry->value);
}

// Noise is zero wherever a tape runs: it is in the graph only to be differentiated by.
static void finish_tape(Equations *equations, TapeName name, unsigned zeroed) {
    TapeOutputs outputs = equations->outputs;
    Expr *values = NEW(equations->arena, Expr, outputs.count);
    for (int i = 0; i < outputs.count; i++)
        values[i] = outputs.items[i].value;
    reduce_to_values(equations->graph, values, outputs.count, zeroed | ON_NOISE);
    for (int i = 0; i < outputs.count; i++)
        outputs.items[i].value = values[i];
    equations->model->tapes[name] = tape_build(&equations->memory, outputs, name != TAPE_QUANTITIES);
    equations->outputs = (TapeOutputs){0};
}

static int joint_width(const Shape *shape) {
    return PADDED(shape->coordinates) + PADDED(shape->rows);
}

// Where entry i of [coordinates, rows] stands in a joint vector.
static int joint_index(const Shape *shape, int i) {
    return i < shape->coordinates ? i : i - shape->coordinates + PADDED(shape->coordinates);
}

static void place_inputs(Equations *equations) {
    Shape *shape = equations->shape;
    shape->inputs = equations->builder->inputs.count;
    shape->input_at = reserve(equations, 3 * PADDED(shape->inputs));
    for (int i = 0; i < shape->inputs; i++) {
        Expr derivative = equations->builder->inputs.items[i].value;
        for (int order = 0; order < 3; order++, derivative = derivative->rate)
            place(equations, derivative, shape->input_at + order * PADDED(shape->inputs) + i);
    }
}

static void place_tolerances(Equations *equations) {
    Tolerance *next = equations->model->tolerances = NEW(equations->arena, Tolerance, equations->shape->tolerances);
    FOR_EACH (dimension, equations->builder->dimensions)
        if (dimension->error)
            *next++ = (Tolerance){dimension->group, dimension->error->start->slot};
}

static void place_variables(Equations *equations) {
    const Builder *builder = equations->builder;
    Shape *shape = equations->shape;
    shape->state_at = tape_place(&equations->memory, equations->variables, shape->states);
    shape->time_at = tape_place(&equations->memory, &builder->time, 1);
    place_inputs(equations);
    shape->mode_at = reserve(equations, shape->rows);
    for (int i = 0; i < shape->rows; i++) {
        equations->rows[i]->mode->value = equations->rows[i]->row.taut;
        place(equations, equations->rows[i]->mode, shape->mode_at + i);
    }
    shape->turns = builder->turns.count;
    shape->turn_at = reserve(equations, shape->turns);
    for (int i = 0; i < shape->turns; i++)
        place(equations, builder->turns.items[i].last, shape->turn_at + i);
    place_lines(equations);
    shape->parameter_at = tape_place(&equations->memory, builder->settings.items, builder->settings.count);
    for (int i = 0; i < builder->parameters.count; i++) {
        Expr setting = builder->parameters.items[i]->setting;
        equations->model->parameters[i].value_at = setting ? setting->slot : -1;
    }
    for (int i = 0; i < builder->levels.count; i++)
        equations->model->noise_levels.items[i].value_at = builder->levels.items[i].value->slot;
    place_tolerances(equations);
    place_scales(builder);
    shape->kept = equations->memory.initial.count;
    shape->solution_at = reserve(equations, joint_width(shape));
    for (int i = 0; i < shape->coordinates + shape->rows; i++)
        place(equations, equations->solution[i], shape->solution_at + joint_index(shape, i));
}

static void make_motion(Equations *equations) {
    const Builder *builder = equations->builder;
    Shape *shape = equations->shape;
    int n = shape->coordinates, width = PADDED(n);
    shape->mass_at = reserve(equations, shape->diagonal_mass ? width : n * width);
    put_matrix(equations, shape->mass_at, shape->diagonal_mass ? 0 : width, equations->mass);
    shape->matrix_at = reserve(equations, shape->rows * width);
    put_matrix(equations, shape->matrix_at, width, equations->matrix);
    shape->forcing_at = reserve(equations, joint_width(shape));
    for (int i = 0; i < n + shape->rows; i++)
        put(equations, shape->forcing_at + joint_index(shape, i), equations->residuals[i]);
    shape->extra_rates_at = reserve(equations, shape->moving - 2 * n);
    for (int i = 2 * n; i < shape->moving; i++)
        put(equations, shape->extra_rates_at + i - 2 * n, equations->states[i]->rate);
    shape->guards = builder->guards.count;
    shape->guard_at = reserve(equations, shape->guards);
    equations->model->guards = NEW(equations->arena, GuardText, shape->guards);
    for (int i = 0; i < shape->guards; i++) {
        put(equations, shape->guard_at + i, builder->guards.items[i].margin);
        equations->model->guards[i] = builder->guards.items[i].text;
    }
    put_line_motion(equations);
    finish_tape(equations, TAPE_MOTION, ON_ACCELERATION | ON_MULTIPLIER);
}

static void make_jacobian(Equations *equations) {
    Shape *shape = equations->shape;
    int n = shape->coordinates, columns = shape->states + shape->noises - shape->slips;
    shape->jacobian_at = reserve(equations, joint_width(shape) * shape->stride);
    Partials partials =
        jacobian(equations->graph, equations->residuals, n + shape->rows, equations->variables, columns);
    FOR_EACH (partial, partials)
        partial->row = joint_index(shape, partial->row);
    put_matrix(equations, shape->jacobian_at, shape->stride, partials);

    Expr *rates = NEW(equations->arena, Expr, shape->states);
    for (int i = 0; i < shape->states; i++)
        rates[i] = equations->states[i]->rate;
    shape->rates_at = reserve(equations, shape->states * shape->stride);
    put_matrix(equations, shape->rates_at, shape->stride,
               jacobian(equations->graph, rates, shape->states, equations->variables, columns));
    finish_tape(equations, TAPE_JACOBIAN, 0);
}

// Gives the place of the errors, and sets that of their Jacobian. Its block for the positions, or for the rates, begins
// at the column `known` and is the constraints' matrix A, which is not derived again.
static int put_errors(Equations *equations, const Expr *errors, int count, int known, int *jacobian_at) {
    const Shape *shape = equations->shape;
    int errors_at = reserve(equations, shape->rows), stride = PADDED(shape->states), n = shape->coordinates;
    for (int i = 0; i < count; i++)
        put(equations, errors_at + i, errors[i]);
    *jacobian_at = reserve(equations, shape->rows * stride + 4); // vectors may reach past the last row
    FOR_EACH (entry, equations->matrix)
        if (entry->row < count)
            put(equations, *jacobian_at + entry->row * stride + known + entry->column, entry->value);
    Expr *others = NEW(equations->arena, Expr, shape->states - n);
    for (int i = 0; i < shape->states - n; i++)
        others[i] = equations->variables[i < known ? i : i + n];
    Partials partials = jacobian(equations->graph, errors, count, others, shape->states - n);
    FOR_EACH (entry, partials)
        entry->column += entry->column < known ? 0 : n;
    put_matrix(equations, *jacobian_at, stride, partials);
    return errors_at;
}

static void make_constraints(Equations *equations) {
    Shape *shape = equations->shape;
    Expr *values = NEW(equations->arena, Expr, shape->rows);
    shape->slip_at = reserve(equations, shape->rows);
    for (int i = 0; i < shape->rows; i++) {
        values[i] = equations->rows[i]->value;
        if (i < shape->position_rows && values[i]->kinds & (ON_ESTIMATE | ON_SIGNAL))
            shape->uncertain_rows = shape->position_rows;
        if (equations->rows[i]->row.slips)
            put(equations, shape->slip_at + i, equations->rows[i]->slip);
    }
    shape->position_error_at = put_errors(equations, values, shape->position_rows, 0, &shape->position_jacobian_at);
    shape->velocity_error_at = put_errors(equations, equations->velocity_errors, shape->rows, shape->coordinates,
                                          &shape->velocity_jacobian_at);
    finish_tape(equations, TAPE_CONSTRAINTS, 0);

    shape->tracked_at = reserve(equations, shape->turns);
    for (int i = 0; i < shape->turns; i++)
        put(equations, shape->tracked_at + i, equations->builder->turns.items[i].present);
    put_line_track(equations);
    finish_tape(equations, TAPE_TRACK, 0);
}

static Probe make_probe(Equations *equations, TapeName tape, const Expr *values, int count) {
    const Shape *shape = equations->shape;
    ProbeRow *rows = NEW(equations->arena, ProbeRow, count);
    Probe probe = {tape, count, .rows = rows};
    Partials by_state =
        jacobian(equations->graph, values, count, equations->probed, shape->states + UNCERTAIN_RECORDS * shape->lines);
    int *columns = NEW(equations->arena, int, by_state.count);
    int values_at = reserve(equations, count), jacobian_at = reserve(equations, by_state.count), next = 0;
    for (int i = 0; i < count; i++) {
        bool solved = values[i]->kinds & (ON_ACCELERATION | ON_MULTIPLIER);
        probe.needs_solution |= solved;
        rows[i] = (ProbeRow){values_at + i,
                             0,
                             jacobian_at + next,
                             columns + next,
                             solved ? reserve(equations, joint_width(shape)) : -1,
                             .curved = solved};
        put(equations, values_at + i, values[i]);
        for (; next < by_state.count && by_state.items[next].row == i; next++) {
            bool of_state = by_state.items[next].column < shape->states;
            rows[i].count += of_state;
            rows[i].records += !of_state;
            rows[i].curved |= (by_state.items[next].value->kinds & ~(unsigned)ON_PARAMETER) != 0;
            probe.needs_records |= !of_state;
            columns[next] = by_state.items[next].column;
            put(equations, jacobian_at + next, by_state.items[next].value);
        }
    }
    Partials by_solution =
        jacobian(equations->graph, values, count, equations->solution, shape->coordinates + shape->rows);
    FOR_EACH (partial, by_solution)
        put(equations, rows[partial->row].solution_at + joint_index(shape, partial->column), partial->value);
    finish_tape(equations, tape, 0);
    return probe;
}

static void make_sensors(Equations *equations) {
    const Builder *builder = equations->builder;
    int count = builder->readings.count, sds_at = reserve(equations, count);
    Expr *values = NEW(equations->arena, Expr, 2 * count);
    for (int i = 0; i < count; i++) {
        const SensorChannel *reading = builder->readings.items[i];
        Sensor *sensor = &equations->model->sensors[i];
        sensor->has_rate = (sensor->step != 0 && !sensor->sees_motion) || sensor->delay >= 0;
        sensor->sd_at = sds_at + i;
        put(equations, sensor->sd_at, reading->sd);
        if (reading->play) {
            sensor->backlash.side_at = reading->side->slot;
            put(equations, sensor->backlash.play_at = reserve(equations, 1), reading->play);
        }
        if (reading->change)
            sensor->change_at = tape_place(&equations->memory, &reading->change, 1);
        values[i] = reading->value;
        values[count + i] = sensor->has_rate ? rate_of(reading->value) : equations->graph->zero;
    }
    equations->model->readings = make_probe(equations, TAPE_SENSORS, values, 2 * count);
    for (int i = 0; i < count; i++) {
        equations->shape->curved_readings |= equations->model->readings.rows[i].curved;
        equations->model->readings.needs_changes |= equations->model->sensors[i].change_at != 0;
    }
}

static void make_starts(Equations *equations) {
    sheave_model *model = equations->model;
    Expr *starts = NEW(equations->arena, Expr, model->shape.states);
    model->start_sd_at = reserve(equations, model->shape.states);
    for (int i = 0; i < model->shape.states; i++) {
        starts[i] = equations->states[i]->start;
        put(equations, model->start_sd_at + i, equations->states[i]->sd);
    }
    model->starts = make_probe(equations, TAPE_START, starts, model->shape.states);
    graph_order(equations->graph, starts, model->shape.states);
    for (int i = 0; i < model->shape.inputs; i++)
        model->inputs[i].required |= equations->builder->inputs.items[i].value->visit == equations->graph->visit;
}

// An input follows a curve between rows exactly if something needs its rate.
static void find_smooth_inputs(Equations *equations) {
    sheave_model *model = equations->model;
    Exprs roots = {0};
    for (int i = 0; i < model->shape.coordinates + model->shape.rows; i++)
        *PUSH(equations->arena, roots) = equations->residuals[i];
    FOR_EACH (quantity, equations->quantities)
        *PUSH(equations->arena, roots) = *quantity;
    graph_order(equations->graph, roots.items, roots.count);
    model->inputs = NEW(equations->arena, Input, model->shape.inputs);
    for (int i = 0; i < model->shape.inputs; i++) {
        const InputVariable *input = &equations->builder->inputs.items[i];
        Expr rate = input->value->rate;
        bool smooth = rate->visit == equations->graph->visit || rate->rate->visit == equations->graph->visit;
        model->inputs[i] = (Input){.smooth = smooth, .required = smooth, .scripted = input->script != NULL};
        model->shape.smooth_inputs |= smooth;
    }
}

// All scripts run at once, so one that used another's force would get that of the row before.
static void check_script(const Equations *equations, int index) {
    const InputVariable *inputs = equations->builder->inputs.items, *input = &inputs[index];
    const Input *uses = equations->model->inputs;
    if (uses[index].required && input->script->kinds & ~(unsigned)(LEVEL_PARAMETER | ON_TIME))
        refuse(equations->builder->whole, input->script_node,
               "the input %s places part of the mechanism; give it as an expression of t", input->name);
    for (int i = 0; i < equations->shape->inputs; i++)
        if (uses[i].scripted && !uses[i].smooth && depends_on(input->script, inputs[i].value))
            refuse(equations->builder->whole, input->script_node,
                   "the input %s depends on log.%s, which is worked out at the same moment; write that expression here",
                   input->name, inputs[i].name);
}

static void make_script(Equations *equations) {
    sheave_model *model = equations->model;
    int width = PADDED(model->shape.inputs);
    model->script_at = reserve(equations, 3 * width);
    for (int i = 0; i < model->shape.inputs; i++) {
        Expr script = equations->builder->inputs.items[i].script;
        if (script)
            check_script(equations, i);
        for (int order = 0; script && order < (model->inputs[i].smooth ? 3 : 1); order++)
            put(equations, model->script_at + order * width + i, order ? (script = rate_of(script)) : script);
    }
    finish_tape(equations, TAPE_SCRIPT, 0);
}

// What generated code holds comes first, and the columns last of that, so that other columns leave the rest in place.
void make_tapes(Equations *equations) {
    sheave_model *model = equations->model;
    equations->memory = (TapeMemory){.graph = equations->graph, .settled_kinds = ON_PARAMETER};
    place_variables(equations);
    find_smooth_inputs(equations);
    make_motion(equations);
    make_jacobian(equations);
    make_constraints(equations);
    make_sensors(equations);
    model->columns = make_probe(equations, TAPE_COLUMNS, equations->columns.items, equations->columns.count);
    model->quantities = make_probe(equations, TAPE_QUANTITIES, equations->quantities.items,
                                   equations->columns_alone ? 0 : equations->quantities.count);
    model->alarm_probe = make_probe(equations, TAPE_ALARMS, equations->alarm_rows.items, equations->alarm_rows.count);
    model->bounds =
        make_probe(equations, TAPE_BOUNDS, equations->builder->bounds.items, equations->builder->bounds.count);
    model->lines = make_probe(equations, TAPE_LINES, line_probe_values(equations), LINE_VALUES * model->shape.lines);
    make_starts(equations);
    make_script(equations);
    model->tapes[TAPE_SETUP] = tape_build_setup(&equations->memory);
    model->memory = equations->memory.initial.items;
    model->memory_size = equations->memory.initial.count;
    model->curves = equations->graph->curves.items;
}
