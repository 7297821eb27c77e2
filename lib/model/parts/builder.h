// All that the parts of a model state, gathered for its equations.
#ifndef MODEL_PARTS_BUILDER_H
#define MODEL_PARTS_BUILDER_H

#include "core/name_index.h"
#include "model/parts/part.h"

typedef struct InputVariable {
    const char *name;
    Expr value;  // its `rate` and that one's are variables too
    Expr script; // from simulate.inputs, or NULL
    const Node *script_node;
} InputVariable;

typedef struct ParameterVariable {
    Part *part;
    Parameter parameter;
    Expr setting; // NULL if it is computed from others
    Expr value;   // what its name stands for
    State *state; // or NULL
} ParameterVariable;

typedef struct SensorChannel {
    Part *part;
    const char *name, *unit;
    Sensor sensor;
    Expr value, sd;
    Expr play, side;       // of its backlash, or NULL
    Expr change;           // a variable for the value's rate, if it is delayed and depends on the solution; or NULL
    State *offset, *delay; // or NULL
    sheave_kind kind;
} SensorChannel;

typedef struct Power {
    Expr rate, force;
} Power;

typedef struct Guard {
    Expr margin;
    GuardText text;
} Guard;

// The last five are variables; see LineRecord and bias_at in shape.h.
typedef struct LineVariables {
    Part *part;
    Constraint *constraint;                         // of a rigid line, else NULL
    Expr tension, pull, margin, stretch, stiffness; // all but the first are 1 unless the line is elastic
    Expr bias, doubt, peak, excess, impulse;
} LineVariables;

typedef struct Turn {
    Expr last, present;
} Turn;

typedef struct KnownLevel {
    const Node *node;
    const char *path;
    Expr value, scale; // the latter NULL unless it adapts
} KnownLevel;

typedef struct ScaleVariable {
    const Part *part;
    sheave_kind kind;
    Expr setting;
} ScaleVariable;

// A number in the file that has a tolerance.
typedef struct Dimension {
    const Node *node, *asker, *sd; // the last may be NULL
    int group, place, first;       // its entry of `of`; and its group's first dimension
    double *weights;               // of the errors of its group's dimensions, up to its own
    State *error;                  // or NULL until something needs it
    bool used;
} Dimension;

typedef struct Sketch Sketch;

struct Builder {
    sheave_model *model;
    Arena *arena;
    Graph *graph;
    const Node *root;
    LIST(Part *) parts;
    NameIndex part_names, input_names, level_paths; // of those lists
    Part *whole;
    Body world;
    Vector gravity;
    Expr time;
    int depth; // of parts waiting for other parts
    bool concluded;

    LIST(InputVariable) inputs;
    LIST(ParameterVariable *) parameters;
    Exprs settings, noises, noise_sizes;
    LIST(KnownLevel) levels;
    LIST(ScaleVariable) scales;
    LIST(Dimension) dimensions;
    LIST(Coordinate *) coordinates;
    LIST(State *) extras;
    LIST(Turn) turns;
    LIST(const char *) signal_names;
    LIST(Power) powers;
    LIST(Constraint *) constraints;
    LIST(LineVariables) lines;
    LIST(Guard) guards;
    LIST(SensorChannel *) readings;
    Exprs bounds; // margins in the estimated parameters

    Expr mass, kinetic_energy, potential_energy;
    Vector mass_moment;
    bool has_forces; // or masses: without either the model is kinematic
    bool springy;
    Sketch *sketch; // while the parts draw themselves
};

enum {
    STAGE_BUILD = 1,
    STAGE_LOAD = 2
};

// Makes every part of the file (parts.c).
void build_parts(Builder *builder);
Part *find_part(const Builder *builder, const char *name);

// Brings a part to a stage, unless it is on its way there.
void advance_part(Part *part, int stage, const Node *asker);

// An expression with the model's names in it (names.c).
Expr parse_in_model(Part *part, const Node *node);
const char *full_name(const Part *part, const char *name);
bool is_switched_off(const Builder *builder, const char *name);

// The kinds of part that the file does not choose by a key.
extern const PartType table_type, parameter_type, signal_type, output_type;

// A table's column as a smooth function of its first (tables.c).
Expr table_lookup(Part *table, const char *column, Expr argument, const Node *asker);

// What follows from all forces together: joints' reactions (bodies.c), and the system's quantities (whole.c).
void conclude_bodies(Builder *builder);
void conclude_whole(Builder *builder);

// The sections solver:, filter:, start: and simulate: (methods.c).
void read_methods(Builder *builder);
void read_simulation(Builder *builder);
double read_gate(Part *part, const Node *node, double otherwise);

// The size that a standard normal value stays within with the given probability.
double normal_bound(double probability);

// The state that a map's `walk`, `sd` and `time` describe, or NULL if they leave it at 0 (noise.c).
State *read_wander(Part *part, const Node *map, const char *name, const char *unit, int axis);

// A noise level times its scale, if it adapts; and the model's Scales, once settings have their places (scales.c).
Expr adapted(Part *part, const char *path, sheave_kind kind, Expr level);
void place_scales(const Builder *builder);

// The section tolerances: (tolerances.c). `dimension` may be NULL; `own_sd` serves if its tolerance states none.
void read_tolerances(Builder *builder);
Dimension *dimension_at(const Builder *builder, const Node *node);
Expr with_tolerance(Part *part, Dimension *dimension, Expr value, double own_sd);
void refuse_tolerance(const Builder *builder, const Dimension *dimension);
void conclude_tolerances(const Builder *builder);

// A key's value as it is written, without its tolerance (values.c).
Expr read_stated(Part *part, const Node *node, Level level);

// The types that `joint:` and `type:` choose from, in turn, then NULL (catalogue.c).
const PartType *part_type(ModelSection section, int index);
const char *shared_keys(ModelSection section);

#endif
