// A model's sizes, and where its tapes keep things in their memory. Generated code holds all of these as constants.
//
// The state is [coordinates, their rates, extras]. Constraint rows come in the order one-sided, others on positions, on
// velocities. A "joint" vector is [PADDED(coordinates) | PADDED(rows)]: forces or accelerations, then one entry a row.
//
// The memory is one array of doubles. Each `_at` below is an index into it, and the tapes' own temporaries lie between
// the areas.
//
//      lasts from step to step: undone, saved in snapshots    `kept`   worked out anew
//     +-------+------+--------+-------+-------+---------+------------+----------+--------+----------+--------+--------+
//     | state | time | inputs | modes | turns | records | parameters | solution | motion | Jacobian | errors | probes |
//     +-------+------+--------+-------+-------+---------+------------+----------+--------+----------+--------+--------+
//
// One sub-step goes through them like this. What stands in brackets is in the Motion's workspace (step/motion.h).
//
//     state -- TAPE_MOTION --> mass, matrix, forcing -- factor, solve --> solution -- integrate --> state
//     state, solution -- TAPE_JACOBIAN --> jacobian -- times [response] --> rates -- series --> [transition]
//     state -- TAPE_CONSTRAINTS --> errors, their Jacobians -- times [gain] --> state, [transition]
//
// The filter then takes the transition, which is laid out as
//
//                      states    white noises  slips
//                    +---------+-------------+-------+
//     coordinates    |         |             |       |
//     their rates    |    F    |          G          |
//     moving extras  |         |             |       |
//     - - `moving` - + - - - - + - - - - - - + - - - +
//     other extras   |   0  I  |      G      |   0   |
//                    +---------+-------------+-------+
#ifndef MODEL_SHAPE_H
#define MODEL_SHAPE_H

#define SHAPE_FIELDS(X)                                                                                                \
    X(coordinates)                                                                                                     \
    X(rows)                                                                                                            \
    X(position_rows)                                                                                                   \
    X(one_sided_rows)                                                                                                  \
    X(lines)           /* the one-sided rows, then the lines that have no row */                                       \
    X(uncertain_rows)  /* the rows on positions, if they depend on more states than the coordinates; else 0 */         \
    X(stiff)           /* the implicit integrator may be needed */                                                     \
    X(curved_readings) /* some sensor is not linear in the states */                                                   \
    X(states)                                                                                                          \
    X(moving)     /* later states change by noise alone */                                                             \
    X(tolerances) /* the last states: errors of dimensions, which are not estimated */                                 \
    X(noises)     /* white noises, then slips */                                                                       \
    X(slips)                                                                                                           \
    X(stride) /* PADDED(states + noises), with room for one noise at least */                                          \
    X(inputs)                                                                                                          \
    X(guards)                                                                                                          \
    X(turns)                                                                                                           \
    X(diagonal_mass)                                                                                                   \
    X(settled_mass)  /* it changes only with a parameter */                                                            \
    X(smooth_inputs) /* some input follows a curve between rows */                                                     \
    X(order)         /* the least of the transition matrix's series */                                                 \
    X(state_at)                                                                                                        \
    X(time_at)                                                                                                         \
    X(input_at)  /* values, rates and accelerations, each PADDED(inputs) */                                            \
    X(mode_at)   /* 1 for each row that holds, 0 for a slack one */                                                    \
    X(turn_at)   /* where each unwrapped angle last was */                                                             \
    X(record_at) /* [RECORD_COUNT][lines] */                                                                           \
    X(bias_at)   /* [lines]: added to the margins, to keep elastic lines slack or taut; 0 between steps */             \
    X(parameter_at)                                                                                                    \
    X(kept)                 /* the memory up to here is all that lasts from step to step */                            \
    X(solution_at)          /* joint: accelerations and multipliers */                                                 \
    X(mass_at)              /* [coordinates][PADDED(coordinates)], or its diagonal alone */                            \
    X(matrix_at)            /* A: [rows][PADDED(coordinates)] */                                                       \
    X(forcing_at)           /* joint: Q, and the constraints' accelerations if the coordinates had none */             \
    X(extra_rates_at)       /* of the moving extras */                                                                 \
    X(guard_at)             /* margins that must stay positive */                                                      \
    X(tension_at)           /* [lines], of those that have no row */                                                   \
    X(margin_at)            /* the same: above 0 while the line pulls, in metres */                                    \
    X(stretched_at)         /* the same: 1 while it is longer than its length */                                       \
    X(jacobian_at)          /* [joint][stride]: the residuals' derivatives by states and noises */                     \
    X(rates_at)             /* [states][stride]: those of the state's rate, less the accelerations' rows */            \
    X(position_error_at)    /* [rows] */                                                                               \
    X(velocity_error_at)    /* [rows] */                                                                               \
    X(position_jacobian_at) /* [rows][PADDED(states)] */                                                               \
    X(velocity_jacobian_at) /* [rows][PADDED(states)] */                                                               \
    X(slip_at)              /* [rows]: each row's slip per root second */                                              \
    X(tracked_at)           /* [turns] */

#define SHAPE_MEMBER(name) int name;
typedef struct Shape {
    SHAPE_FIELDS(SHAPE_MEMBER)
} Shape;

// What is on record for each line (dynamics/stepping/records.c). The first three are the variances of the next three.
typedef enum LineRecord {
    RECORD_DOUBT_VARIANCE, // worked out anew for each reading of the estimate
    RECORD_PEAK_VARIANCE,
    RECORD_IMPULSE_VARIANCE,
    UNCERTAIN_RECORDS,
    RECORD_DOUBT = UNCERTAIN_RECORDS, // 0, added to the tension to carry that variance
    RECORD_PEAK,
    RECORD_IMPULSE,
    RECORD_EXCESS, // of the peak in the last sub-step over the tension at its end
    RECORD_COUNT
} LineRecord;

// What the probe of the lines holds. All but the first are of elastic lines.
typedef enum LineValue {
    LINE_TENSION,
    LINE_PULL, // what the tension would be if the line could push
    LINE_STRETCH,
    LINE_STRETCH_RATE,
    LINE_STIFFNESS,
    LINE_VALUES
} LineValue;

// The tapes that a step runs come first: generated code replaces these.
typedef enum TapeName {
    TAPE_MOTION,      // mass, matrix, forcing, extra rates, guards
    TAPE_JACOBIAN,    // the Jacobian and the rates, at the solution
    TAPE_CONSTRAINTS, // errors, their Jacobians, slips
    TAPE_TRACK,
    TAPE_SENSORS,
    TAPE_COLUMNS,
    COMPILED_TAPES,
    TAPE_QUANTITIES = COMPILED_TAPES,
    TAPE_ALARMS,
    TAPE_BOUNDS,
    TAPE_LINES,
    TAPE_START,
    TAPE_SCRIPT, // a simulation's own inputs
    TAPE_SETUP,
    TAPE_COUNT
} TapeName;

#endif
