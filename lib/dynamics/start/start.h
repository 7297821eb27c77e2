// Assembles a start that meets the constraints, from what the file states and what the sensors first read.
#ifndef DYNAMICS_START_START_H
#define DYNAMICS_START_START_H

#include "dynamics/dynamics.h"

typedef struct Assembler Assembler;

RAISES Assembler *assembler_create(Arena *arena, Motion *motion);

// What is known of one state before assembly.
typedef struct Prior {
    double value, sd; // NaN for the file's own
    Firmness firmness;
    bool kept; // it goes on from an earlier estimate, whose error it keeps
} Prior;

static inline Prior stated_prior(const sheave_model *model, int state) {
    if (model->methods.still && model_is_rate(model, state))
        return (Prior){0, 0, START_STATED, false};
    return (Prior){NAN, NAN, model->states[state].firmness, false};
}

typedef struct StartRequest {
    const double *readings; // [sensors], NaN where there is none to go by; may be NULL
    const Prior *priors;    // [states], or NULL for what the file states
    bool under_way;         // the motion has begun: it is not at rest, and its angles keep their whole turns
    bool restarted;         // and was lost from sight, so the priors are those of a restart
} StartRequest;

// Sets the motion's state and modes, at its present time and inputs. Leaves in its transition matrix a square F, whose
// column k is the state's change for one sd of prior k; so F F' is the state's covariance.
sheave_status assemble(Assembler *assembler, StartRequest request, sheave_error *error);

// The same for a simulation's next still pose, in which the parameters and offsets stay exactly as they are.
sheave_status assemble_next_pose(Assembler *assembler, sheave_error *error);

// A state's prior in the last assembly, with numbers in place of NaN.
Prior assembled_prior(const Assembler *assembler, int state);

// Kinematics alone: moves the positions to where the readings put them, with wheels rolling on the way. Gives whether
// the readings determine every position.
bool follow_readings(Assembler *assembler, const double *readings);

#endif
