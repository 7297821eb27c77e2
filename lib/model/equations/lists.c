// The names and descriptions that a model keeps of its states, quantities, sensors, parameters and inputs.
#include "core/names.h"
#include "model/equations/equations.h"

#include <string.h>

static Entry *list(Equations *equations, sheave_list which, const char *part, const char *name, const char *unit,
                   sheave_kind kind) {
    Entry *entry = PUSH(equations->arena, equations->model->lists[which]);
    *entry = (Entry){name, unit, .kind = kind, .part = part, .axis = -1, .integral = -1};
    return entry;
}

static int state_index(const Equations *equations, const State *state) {
    for (int i = 0; state && i < equations->shape->states; i++)
        if (equations->states[i] == state)
            return i;
    return -1;
}

// A joint's coordinate is not the body's quantity of the same name once the joint is moved or turned.
static const char *state_name(const State *state) {
    FOR_EACH (quantity, state->part->quantities)
        if (!strcmp(quantity->name, state->name) && quantity->value != state->variable &&
            state->variable->kinds != ON_EXTRA)
            return full_name(state->part, arena_print(state->part->arena, "joint_%s", state->name));
    return full_name(state->part, state->name);
}

static sheave_kind state_kind(const State *state) {
    FOR_EACH (quantity, state->part->quantities)
        if (quantity->value == state->variable && quantity->kind && state->kind <= SHEAVE_KIND_ACCELERATION)
            return quantity->kind;
    return state->kind;
}

static void list_states(Equations *equations) {
    sheave_model *model = equations->model;
    const Builder *builder = equations->builder;
    model->states = NEW(equations->arena, StateInfo, model->shape.states);
    for (int i = 0; i < model->shape.states; i++) {
        const State *state = equations->states[i];
        list(equations, SHEAVE_STATES, state->part->name, state_name(state), state->unit, state_kind(state));
        model->states[i] =
            (StateInfo){state->part->name,
                        node_place(equations->arena, state->part->key),
                        state->firmness,
                        .measured = i < model->shape.coordinates && builder->coordinates.items[i]->measured,
                        .is_length = !strcmp(state->unit, "m"),
                        .is_signal = state->variable->kinds == ON_SIGNAL,
                        .is_signal_rate = state->variable->kinds == ON_SIGNAL_RATE,
                        .remedies = state->part->remedies};
    }
    model->rows = NEW(equations->arena, ConstraintRow, model->shape.rows);
    for (int i = 0; i < model->shape.rows; i++) {
        model->rows[i] = equations->rows[i]->row;
        model->rows[i].remedies = find_part(builder, model->rows[i].part)->remedies;
    }
}

static void refuse_without_forces(const Equations *equations, const Part *part, Expr value) {
    if (equations->model->kinematic && value->kinds & ON_MULTIPLIER)
        refuse(part, NULL, "%s depends on a force, but the model has no masses or forces; give it those", part->name);
}

static bool is_meaningless(const Equations *equations, const Part *part, const Quantity *quantity) {
    if (part->section == SECTION_SENSORS || part->section == SECTION_OUTPUTS)
        refuse_without_forces(equations, part, quantity->value);
    bool mechanical =
        part->section == SECTION_BODIES || part->section == SECTION_ELEMENTS || part->section == SECTION_WHOLE;
    bool is_force = *quantity->unit == 'N' || *quantity->unit == 'J' || quantity->value->kinds & ON_MULTIPLIER;
    return equations->model->kinematic && mechanical && is_force;
}

static void add_column(Equations *equations, int quantity) {
    Entry entry = equations->model->lists[SHEAVE_QUANTITIES].items[quantity];
    if (name_index_find(&equations->column_names, entry.name) >= 0)
        return;
    name_index_add(equations->arena, &equations->column_names, entry.name);
    *PUSH(equations->arena, equations->model->lists[SHEAVE_COLUMNS]) = entry;
    *PUSH(equations->arena, equations->columns) = equations->quantities.items[quantity];
}

// Among the quantities from `first` on. Constants all have the same rate, so those are paired by their axis.
static int find_integral(const Equations *equations, int first, const Quantity *rate) {
    const Entries *entries = &equations->model->lists[SHEAVE_QUANTITIES];
    for (int i = first; rate->kind == SHEAVE_KIND_VELOCITY && i < equations->quantities.count; i++) {
        const Entry *entry = &entries->items[i];
        bool is_place = entry->kind >= SHEAVE_KIND_POSITION && entry->kind <= SHEAVE_KIND_ROTATION;
        if (is_place && entry->axis == rate->axis && !strcmp(rate_unit(equations->arena, entry->unit), rate->unit) &&
            (entry->axis >= 0 || equations->quantities.items[i]->rate == rate->value))
            return i;
    }
    return -1;
}

static void list_part(Equations *equations, const Part *part, bool usual_columns) {
    int first = equations->quantities.count;
    FOR_EACH (quantity, part->quantities) {
        if (is_meaningless(equations, part, quantity))
            continue;
        Entry *entry = list(equations, SHEAVE_QUANTITIES, part->name, full_name(part, quantity->name), quantity->unit,
                            quantity->kind);
        entry->axis = quantity->axis;
        entry->integral = find_integral(equations, first, quantity);
        entry->moves = quantity->value->kinds & ~(ON_PARAMETER | ON_ESTIMATE);
        *PUSH(equations->arena, equations->quantities) = quantity->value;
        if (usual_columns && quantity->usual &&
            !(equations->model->methods.still && quantity->kind == SHEAVE_KIND_VELOCITY))
            add_column(equations, equations->quantities.count - 1);
    }
}

static void list_quantities(Equations *equations, bool usual_columns) {
    static const ModelSection ORDER[] = {SECTION_BODIES,  SECTION_ELEMENTS, SECTION_SIGNALS, SECTION_PARAMETERS,
                                         SECTION_SENSORS, SECTION_OUTPUTS,  SECTION_WHOLE};
    for (size_t i = 0; i < sizeof ORDER / sizeof *ORDER; i++)
        FOR_EACH (part, equations->builder->parts)
            if ((*part)->section == ORDER[i])
                list_part(equations, *part, usual_columns);
}

static void choose_columns(Equations *equations, const NameIndex *names, const char *pattern) {
    const Entries *quantities = &equations->model->lists[SHEAVE_QUANTITIES];
    int exact = name_index_find(names, pattern);
    bool found = exact >= 0;
    if (found)
        add_column(equations, exact);
    for (int i = 0; exact < 0 && i < quantities->count; i++)
        if (name_matches(pattern, quantities->items[i].name)) {
            add_column(equations, i);
            found = true;
        }
    if (found)
        return;
    Spelling spelling = {.wrong = pattern};
    FOR_EACH (quantity, *quantities)
        spelling_offer(&spelling, quantity->name);
    arena_raise(equations->arena, SHEAVE_BAD_INPUT, "%s: there is no quantity '%s' to make a column of; %s",
                equations->model->name, pattern, spelling_advice(&spelling));
}

static void list_sensors(Equations *equations) {
    const Builder *builder = equations->builder;
    Sensor *sensors = equations->model->sensors = NEW(equations->arena, Sensor, builder->readings.count);
    for (int i = 0; i < builder->readings.count; i++) {
        const SensorChannel *reading = builder->readings.items[i];
        list(equations, SHEAVE_SENSORS, reading->part->name, reading->name, reading->unit, reading->kind);
        sensors[i] = reading->sensor;
        sensors[i].remedies = reading->part->remedies;
        sensors[i].offset = state_index(equations, reading->offset);
        sensors[i].delay = state_index(equations, reading->delay);
        sensors[i].nominal_sd = nominal_value(reading->sd);
    }
}

static void list_parameters(Equations *equations) {
    const Builder *builder = equations->builder;
    Parameter *parameters = equations->model->parameters = NEW(equations->arena, Parameter, builder->parameters.count);
    for (int i = 0; i < builder->parameters.count; i++) {
        const ParameterVariable *known = builder->parameters.items[i];
        list(equations, SHEAVE_PARAMETERS, known->part->name, known->part->name, known->part->quantities.items[0].unit,
             SHEAVE_KIND_PARAMETER);
        parameters[i] = known->parameter;
        parameters[i].state = state_index(equations, known->state);
    }
}

static int level_in(const Builder *builder, Expr size) {
    graph_order(builder->graph, &size, 1);
    for (int i = 0; i < builder->levels.count; i++)
        if (builder->levels.items[i].value->visit == builder->graph->visit)
            return i;
    return -1;
}

static void list_noise(Equations *equations) {
    sheave_model *model = equations->model;
    FOR_EACH (level, model->noise_levels)
        list(equations, SHEAVE_NOISE_LEVELS, level->part, level->path, "", level->kind);
    for (int i = 0; i < model->shape.rows; i++)
        if (equations->rows[i]->row.slips)
            *PUSH(equations->arena, equations->builder->noise_sizes) = equations->rows[i]->slip;
    model->noise_sources = NEW(equations->arena, int, model->shape.noises);
    for (int i = 0; i < model->shape.noises; i++)
        model->noise_sources[i] = level_in(equations->builder, equations->builder->noise_sizes.items[i]);
}

void list_names(Equations *equations, const char *const *patterns) {
    list_states(equations);
    list_sensors(equations);
    list_parameters(equations);
    FOR_EACH (input, equations->builder->inputs)
        list(equations, SHEAVE_INPUTS, input->name, input->name, "", SHEAVE_KIND_OTHER);
    list_noise(equations);
    list_quantities(equations, !patterns);
    NameIndex names = {0};
    for (int i = 0; patterns && i < equations->quantities.count; i++)
        name_index_add(equations->arena, &names, equations->model->lists[SHEAVE_QUANTITIES].items[i].name);
    for (; patterns && *patterns; patterns++)
        choose_columns(equations, &names, *patterns);
}
