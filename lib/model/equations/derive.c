// The equations of motion, M a = Q + A' lambda and A a = b, from the parts' powers and constraints.
#include "linalg/simd.h"
#include "model/equations/equations.h"

// In a model without masses, the coordinates that encoders read get unit mass, and all others this much. So the rest
// follow the encoders, and the filter cannot infer the geometry from invented dynamics.
static const double FOLLOWER_MASS = 1e-4;

// The acceleration noise of a model that states none.
static const DefaultNoise KINEMATIC_NOISE = {.alone = 3, .white = 1, .walk = 10};
static const DefaultNoise DYNAMIC_NOISE = {.alone = 0.1, .white = 0.01, .walk = 0.3};

enum {
    MOST_STATES = 2000
};

static bool states_force_noise(const Builder *builder) {
    FOR_EACH (power, builder->powers)
        if (power->force->kinds & (ON_NOISE | ON_EXTRA))
            return true;
    return false;
}

static Expr *unknown_accelerations(Builder *builder) {
    Part *whole = builder->whole;
    const Node *node = optional(whole, "unknown");
    Expr *unknowns = NEW(builder->arena, Expr, builder->coordinates.count);
    bool stated = node || states_force_noise(builder);
    DefaultNoise usual = builder->has_forces ? DYNAMIC_NOISE : KINEMATIC_NOISE;
    for (int i = 0; i < builder->coordinates.count; i++) {
        const State *rate = &builder->coordinates.items[i]->velocity;
        const char *name = arena_print(builder->arena, "unknown_%s_%s", rate->part->name, rate->name);
        const char *unit = rate_unit(builder->arena, rate->unit);
        unknowns[i] =
            stated ? read_unknown(whole, node, name, unit, -1) : default_unknown(whole, "unknown", name, unit, usual);
    }
    return unknowns;
}

static bool moves(const State *state) {
    Expr rate = state->rate;
    zero_variables(rate->graph, &rate, 1, ON_NOISE);
    return !is_zero(rate);
}

static void order_states(Equations *equations) {
    Builder *builder = equations->builder;
    Shape *shape = equations->shape;
    int n = shape->coordinates = builder->coordinates.count, count = 2 * n;
    shape->states = 2 * n + builder->extras.count;
    if (!shape->states && !builder->signal_names.count)
        node_raise(builder->arena, builder->root, "nothing in this model can move; add a body with a joint");
    if (shape->states > MOST_STATES || builder->constraints.count > MOST_STATES)
        node_raise(builder->arena, builder->root, "the model has over %d states or constraints; split it", MOST_STATES);
    State **states = equations->states = NEW(builder->arena, State *, shape->states);
    for (int i = 0; i < n; i++) {
        states[i] = &builder->coordinates.items[i]->position;
        states[n + i] = &builder->coordinates.items[i]->velocity;
    }
    FOR_EACH (extra, builder->extras)
        if (moves(*extra))
            states[count++] = *extra;
    shape->moving = count;
    FOR_EACH (extra, builder->extras)
        if (!moves(*extra) && !(*extra)->is_tolerance)
            states[count++] = *extra;
    shape->tolerances = shape->states - count;
    FOR_EACH (dimension, builder->dimensions)
        if (dimension->error)
            states[count++] = dimension->error;

    equations->variables = NEW(builder->arena, Expr, shape->states + builder->noises.count);
    for (int i = 0; i < shape->states + builder->noises.count; i++)
        equations->variables[i] = i < shape->states ? states[i]->variable : builder->noises.items[i - shape->states];
}

static void order_rows(Equations *equations) {
    Builder *builder = equations->builder;
    Shape *shape = equations->shape;
    equations->rows = NEW(builder->arena, Constraint *, builder->constraints.count);
    // Without forces nothing could tell when a line goes slack.
    FOR_EACH (constraint, builder->constraints)
        if (equations->model->kinematic && (*constraint)->row.taut)
            (*constraint)->row.one_sided = false;
    for (int group = 0; group < 3; group++) {
        FOR_EACH (constraint, builder->constraints) {
            const ConstraintRow *row = &(*constraint)->row;
            if (group != (row->one_sided ? 0 : row->on_velocity ? 2 : 1))
                continue;
            equations->rows[shape->rows++] = *constraint;
            shape->one_sided_rows += group == 0;
            shape->position_rows += group <= 1;
            shape->slips += row->slips;
        }
    }
    shape->noises = builder->noises.count + shape->slips;
    shape->stride = PADDED(shape->states + (shape->noises ? shape->noises : 1));
}

// One tolerance decides the rank of all rows, so a user's own must not be large or small merely by its unit.
static void scale_rows(Equations *equations) {
    double *squares = NEW(equations->arena, double, equations->shape->rows);
    FOR_EACH (entry, equations->matrix)
        if (equations->rows[entry->row]->scale)
            squares[entry->row] += pow(nominal_value(entry->value), 2);
    for (int i = 0; i < equations->shape->rows; i++)
        if (isnormal(squares[i]) && squares[i] > 1e-24)
            equations->rows[i]->row.scale = equations->rows[i]->scale->value = 1 / sqrt(squares[i]);
}

// Stiff feedback releases taut lines falsely, so with lines it is softer.
static Expr feedback(const Equations *equations, int row) {
    const Methods *methods = &equations->model->methods;
    if (!methods->feedback)
        return equations->graph->zero;
    double usual = (equations->shape->one_sided_rows ? 0.1 : 0.5) / methods->max_step;
    double frequency = methods->frequency > 0 ? methods->frequency : usual;
    Expr on_rate = times(2 * methods->damping * frequency, equations->velocity_errors[row]);
    const Constraint *constraint = equations->rows[row];
    return constraint->row.on_velocity ? on_rate : add(on_rate, times(frequency * frequency, constraint->value));
}

static void derive_constraints(Equations *equations) {
    int n = equations->shape->coordinates, m = equations->shape->rows;
    Expr *errors = equations->velocity_errors = NEW(equations->arena, Expr, m);
    for (int i = 0; i < m; i++) {
        const Constraint *constraint = equations->rows[i];
        errors[i] = constraint->row.on_velocity ? constraint->value : rate_of(constraint->value);
        equations->residuals[n + i] = add(rate_of(errors[i]), feedback(equations, i));
        equations->solution[n + i] = constraint->multiplier;
    }
    equations->matrix = jacobian(equations->graph, errors, m, equations->variables + n, n);
    scale_rows(equations);
}

// By virtual power: the sum of each force times the derivative of its rate by a coordinate's.
static void add_generalised_forces(Equations *equations, const Expr *rates, const Expr *forces, int count) {
    int n = equations->shape->coordinates;
    Partials sums = weighted_gradient(equations->graph, rates, forces, count, equations->variables + n, n);
    FOR_EACH (sum, sums)
        equations->residuals[sum->column] = add(equations->residuals[sum->column], sum->value);
}

// It is symmetric, though the two triangles come out as different expressions. One of them serves for both.
static Partials mass_matrix(Equations *equations) {
    int n = equations->shape->coordinates;
    Partials both = jacobian(equations->graph, equations->residuals, n, equations->solution, n), mass = {0};
    FOR_EACH (entry, both) {
        if (entry->row >= entry->column)
            *PUSH(equations->arena, mass) = (Partial){entry->row, entry->column, neg(entry->value)};
        if (entry->row > entry->column)
            *PUSH(equations->arena, mass) = (Partial){entry->column, entry->row, neg(entry->value)};
    }
    return mass;
}

static void derive_forces(Equations *equations) {
    Builder *builder = equations->builder;
    int n = equations->shape->coordinates;
    Expr *rates = NEW(equations->arena, Expr, builder->powers.count);
    Expr *forces = NEW(equations->arena, Expr, builder->powers.count);
    for (int i = 0; i < n; i++) {
        const Coordinate *coordinate = builder->coordinates.items[i];
        equations->solution[i] = coordinate->acceleration;
        double mass = !equations->model->kinematic ? 0 : coordinate->measured ? 1 : FOLLOWER_MASS;
        equations->residuals[i] = times(-mass, coordinate->acceleration);
    }
    for (int i = 0; i < builder->powers.count; i++) {
        rates[i] = builder->powers.items[i].rate;
        forces[i] = builder->powers.items[i].force;
    }
    add_generalised_forces(equations, rates, forces, builder->powers.count);

    equations->mass = mass_matrix(equations);
    equations->shape->diagonal_mass = equations->shape->settled_mass = true;
    FOR_EACH (entry, equations->mass) {
        equations->shape->diagonal_mass &= entry->row == entry->column;
        equations->shape->settled_mass &= !(entry->value->kinds & ~(unsigned)ON_PARAMETER);
    }
}

void derive_equations(Equations *equations) {
    Builder *builder = equations->builder;
    const Expr *unknowns = unknown_accelerations(builder);
    order_states(equations);
    resolve_starts(equations);
    order_rows(equations);
    int n = equations->shape->coordinates, m = equations->shape->rows;
    Expr *residuals = equations->residuals = NEW(equations->arena, Expr, n + m);
    equations->solution = NEW(equations->arena, Expr, n + m);
    derive_forces(equations);
    derive_constraints(equations);
    FOR_EACH (entry, equations->mass)
        residuals[entry->row] = add(residuals[entry->row], mul(entry->value, unknowns[entry->column]));
    add_generalised_forces(equations, equations->velocity_errors, equations->solution + n, m);
    // Feedback and springs make fast motions, which two terms of the series would follow badly.
    equations->shape->order = equations->model->methods.feedback || builder->springy ? 4 : 2;
    equations->shape->stiff = may_be_stiff(equations);
}
