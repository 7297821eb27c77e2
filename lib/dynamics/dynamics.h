// Sets a model in motion, and reads quantities and their derivatives from it. Only creation allocates.
#ifndef DYNAMICS_DYNAMICS_H
#define DYNAMICS_DYNAMICS_H

#include "dynamics/step/motion.h"
#include "model/mechanism.h"

extern const StepKernels step_kernels_narrow, step_kernels_wide;

// `kernel` may be NULL.
RAISES Motion *motion_create(Arena *arena, const sheave_model *model, const sheave_kernel *kernel);

// After a parameter has changed in the memory.
void motion_refresh(Motion *motion);

static inline double *motion_state(const Motion *motion) {
    return motion->memory + motion->shape.state_at;
}

static inline double *motion_modes(const Motion *motion) {
    return motion->memory + motion->shape.mode_at;
}

// After a solve: fills the Jacobian of the state's rates, in the memory.
static inline void motion_linearize(Motion *motion) {
    motion->kernels->linearize(motion);
    if (motion->sparse_jacobian)
        motion->sparse_kernels->form_jacobian(motion);
}

// Fills the motion's `transition`, if that has been deferred.
static inline void motion_form_transition(Motion *motion) {
    if (motion->deferred)
        motion->sparse_kernels->form_transition(motion);
    motion->deferred = false;
}

// Makes F = I and G = 0.
void motion_clear_transition(Motion *motion);

// Solves at the present state, releasing any line that would push or that the others leave too long (stepping/slack.c).
bool motion_solve(Motion *motion);

// After a solve: whether a rigid line carries nothing.
static inline bool motion_any_unloaded(const Motion *motion) {
    const double *tensions = motion->memory + motion->shape.solution_at + PADDED(motion->shape.coordinates);
    for (int i = 0; i < motion->shape.one_sided_rows; i++)
        if (tensions[i] <= 0)
            return true;
    return false;
}

// Describes the last fault.
sheave_status motion_report(const Motion *motion, sheave_error *error);

// Says that a quantity, a reading or an input has no finite value.
sheave_status motion_report_undefined(const Motion *motion, const char *name, sheave_error *error);

// Computes a probe's rows at the present state. If `solved`, lines that would push count as slack, yet stay taut.
bool motion_probe(Motion *motion, const Probe *probe, bool solved, bool with_gradients);

// The same, solved and with derivatives, but every taut line holds even if it would push.
bool motion_probe_held(Motion *motion, const Probe *probe);

// A moving state's rate, after a solve.
double motion_state_rate(const Motion *motion, int state);

const double *motion_solved_gradient(Motion *motion, const ProbeRow *row);

// A row's derivatives by the states. One that depends on the solution holds until the next such.
static inline SparseRow motion_row(Motion *motion, const ProbeRow *row) {
    if (row->solution_at < 0)
        return (SparseRow){row->count, row->columns, motion->memory + row->jacobian_at};
    return (SparseRow){motion->shape.states, motion->all_states, motion_solved_gradient(motion, row)};
}

// The largest violation of a row that holds, in its own unit.
double motion_constraint_error(Motion *motion);

// Gives the motion its workspaces, but for the formulation's (workspace.c).
RAISES void allocate_workspace(Arena *arena, Motion *motion);

// Notes which derivatives of the constraints are always zero (pattern.c).
RAISES void find_patterns(Arena *arena, Motion *motion);

// For a motion whose formulation is uk: the first gives it the sparse kernels where they cost less, and the second in
// any case (sparse/plan.c).
RAISES void consider_sparse_kernels(Arena *arena, Motion *motion);
RAISES void use_sparse_kernels(Arena *arena, Motion *motion);

// What identifies the code that sheave_model_compile() prints (compile.c).
uint64_t kernel_fingerprint(const sheave_model *model);
uint64_t columns_fingerprint(const sheave_model *model);

#endif
