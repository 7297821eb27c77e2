// From what the parts state to the tapes that a step runs.
#ifndef MODEL_EQUATIONS_EQUATIONS_H
#define MODEL_EQUATIONS_EQUATIONS_H

#include "model/parts/builder.h"

typedef struct Equations {
    Builder *builder;
    sheave_model *model;
    Arena *arena;
    Graph *graph;
    Shape *shape;
    State **states;              // in the state's order
    Constraint **rows;           // in the rows' order
    Expr *variables;             // states, then white noises
    Expr *solution;              // accelerations, then multipliers
    Expr *residuals;             // Q - M a + A' lambda, then the constraints' accelerations
    Expr *velocity_errors;       // [rows]
    const LineVariables **lines; // NULL for a one-sided row that is no line
    Expr *probed;                // what probes are differentiated by: the states, then the lines' uncertain records
    Partials mass, matrix;
    Exprs quantities, columns, alarm_rows;
    NameIndex column_names;
    bool columns_alone; // the other quantities get no tape
    TapeMemory memory;
    TapeOutputs outputs; // of the tape being made
} Equations;

// Reads the section alarms: (alarms.c).
void read_alarms(Equations *equations);

// Orders the states and rows, and derives the equations of motion (derive.c).
void derive_equations(Equations *equations);

// After that: whether the implicit integrator may be needed (stiffness.c).
bool may_be_stiff(const Equations *equations);

// Gives every state its start as its nominal value, and counts the longest chain of starts (starts.c).
void resolve_starts(Equations *equations);

// Fills the model's lists. `patterns` choose the columns, if not NULL (lists.c).
void list_names(Equations *equations, const char *const *patterns);

// After that: notes how the motion and the sensors depend on each position (traits.c).
void describe_states(Equations *equations);

// After that, and only for a report: has the parts draw themselves, and changes the probes to suit (drawing.c).
void make_drawing(Equations *equations, Drawing *drawing);

// Lays out the memory and makes the tapes (tapes.c).
void make_tapes(Equations *equations);

#endif
