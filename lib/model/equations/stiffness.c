// Whether a model may need the implicit integrator, whose memory is otherwise not set aside. A model that turns out to
// be stiff without it is still integrated rightly, in more sub-steps, or else refused.
#include "model/equations/equations.h"

// A model may be stiff if the step times a state's own rate of decay or oscillation, at the nominal values, exceeds
// this.
static const double STIFF_REACH = 2;

static bool has_fast_coordinate(const Equations *equations, double step) {
    int n = equations->shape->coordinates;
    double *masses = NEW(equations->arena, double, n);
    FOR_EACH (entry, equations->mass)
        if (entry->row == entry->column)
            masses[entry->row] = nominal_value(entry->value);
    Partials derivatives = jacobian(equations->graph, equations->residuals, n, equations->variables, 2 * n);
    FOR_EACH (entry, derivatives) {
        double limit = entry->column < n ? STIFF_REACH * STIFF_REACH / (step * step) : STIFF_REACH / step;
        if (entry->column % n == entry->row && fabs(nominal_value(entry->value)) > limit * masses[entry->row])
            return true;
    }
    return false;
}

static bool has_fast_extra(const Equations *equations, double step) {
    for (int i = 2 * equations->shape->coordinates; i < equations->shape->moving; i++) {
        Partials own = jacobian(equations->graph, &equations->states[i]->rate, 1, equations->variables + i, 1);
        if (own.count && fabs(nominal_value(own.items[0].value)) * step > STIFF_REACH)
            return true;
    }
    return false;
}

bool may_be_stiff(const Equations *equations) {
    const Methods *methods = &equations->model->methods;
    if (methods->integrator != INTEGRATOR_AUTO)
        return methods->integrator >= INTEGRATOR_IMPLICIT;
    return equations->builder->springy || has_fast_extra(equations, methods->max_step) ||
           has_fast_coordinate(equations, methods->max_step);
}
