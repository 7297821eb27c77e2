// A loaded model, as the dynamics and the observer see it. Nothing in it changes after loading.
#ifndef MODEL_MECHANISM_H
#define MODEL_MECHANISM_H

#include "graph/tape.h"
#include "model/alarm.h"
#include "model/model.h"
#include "model/shape.h"

typedef struct Entry {
    const char *name, *unit;
    bool moves; // for a quantity: it depends on more than parameters
    sheave_kind kind;
    const char *part;
    int axis;     // of a vector's component, or -1
    int integral; // for a quantity or a column: the quantity whose rate it is, or -1
} Entry;
typedef LIST(Entry) Entries;

// What a part advises when it is at fault, as the end of a sentence. NULL leaves the advice to general code.
typedef struct Remedies {
    const char *massless; // nothing determines its coordinate
    const char *misfit;   // its constraint cannot be met, or its readings disagree with the model
    const char *locked;   // its constraints keep a body from turning; NULL if they do not
    const char *reverse,
        *count_key; // of a sensor that counts: the setting that reverses it; the key of a count's size,
    double count_value, count_power; // that key's value, and the power of the size that the value is proportional to
} Remedies;

// One value that a tape computes, with its derivatives. All but `count` and `columns` are places in the memory.
typedef struct ProbeRow {
    int value_at;
    int count, jacobian_at; // by the states in `columns`
    const int *columns;
    int solution_at; // a joint vector of derivatives by the solution, or -1 if it needs none
    int records;     // derivatives by the lines' records, which follow those by the states
    bool curved;     // its derivatives change with the state
} ProbeRow;

typedef struct Probe {
    TapeName tape;
    int count;
    const ProbeRow *rows;
    bool needs_solution, needs_records;
    bool needs_changes; // some sensor has a change_at
} Probe;

typedef struct Input {
    bool smooth;   // it places something, so it has a rate and an acceleration
    bool required; // the start cannot be assembled without it
    bool scripted; // simulate.inputs gives it
} Input;

// A recall is a past reading that the tapes can use: its sensor's latest, or its first. Before there is one, it holds
// this value.
#define NOTHING_RECALLED 1e30

typedef struct Backlash {
    bool present;
    bool drives;          // the sensor is on the driving side
    int play_at, side_at; // in the memory
} Backlash;

typedef struct Sensor {
    bool counts, increments, is_signed;
    bool unknown_zero;
    double step;     // the quantity's change for one count, negative if reversed; 0 if not quantized
    double bias;     // the middle of count c's cell is (c + bias) * step
    int64_t modulus; // or 0
    double period;   // or 0
    double gate;     // the largest innovation that passes, in standard deviations; or 0
    double nominal_sd;
    double interval;  // between simulated readings, or 0 for every step
    int offset;       // the state that is its offset, or -1
    int sd_at;        // in the memory
    bool has_rate;    // the probe has its quantity's rate
    bool sees_motion; // it depends on more than positions
    double size;      // of one unit of the reading, in the unit of its sd: 1, but metres per radian for a latitude
    double largest;   // that a reading can be, either way; or 0
    int recall;       // the recall that holds its reading, or -1
    bool recalls_first;
    int delay;            // the estimated parameter, among the states, that its delay depends on; or -1
    int change_at;        // where a probe leaves the rate of a delayed reading that depends on the solution; or 0
    double delay_partial; // by that state
    double nominal_delay;
    int delay_terms; // of its series, or 0 for a sensor without a delay
    Remedies remedies;
    Backlash backlash;
} Sensor;

typedef struct Parameter {
    sheave_parameter_info info;
    int value_at;       // in the memory, or -1 if it is computed from others
    int state;          // or -1
    const char *amount; // a key that is this parameter and cannot be negative, or NULL
    const char *frozen; // the key that took its value for good while loading, or NULL
} Parameter;

typedef struct Tolerance {
    int group;    // in SHEAVE_TOLERANCES
    int start_at; // in the memory
} Tolerance;

// What filter.adapt multiplies noise levels by. Those of process noise come first, then those of sensors' sds.
typedef struct Scales {
    int count, of_process;
    int *value_at;               // [count] in the memory
    int *of_noises, *of_sensors; // each one's scale, or -1
} Scales;

typedef struct ConstraintRow {
    const char *part, *place;
    bool on_velocity, one_sided;
    bool taut;     // at the start, or for an observer at present
    bool internal; // a quaternion's norm, which the user did not write
    bool slips;
    double scale; // the row is this many times what the user wrote
    Remedies remedies;
} ConstraintRow;

typedef struct GuardText {
    const char *message, *place;
} GuardText;

// How firmly the file gives a state's start. Assembly moves the least firm first.
typedef enum Firmness {
    START_UNSTATED,
    START_GUESSED,
    START_STATED
} Firmness;

typedef struct StateInfo {
    const char *part, *place;
    Firmness firmness;
    bool measured; // an encoder reads this coordinate
    bool is_length;
    bool is_signal, is_signal_rate;
    Remedies remedies;
    // The rest is of positions alone.
    int rate;      // the state that is its rate, or -1
    bool is_angle; // whole turns leave it the same
    bool inert;    // the motion does not depend on it, as with a vehicle's place or a wheel's angle
    bool looped;   // a constraint on positions depends on it
    bool swings;   // it is an angle on which a weight or a spring depends
    bool sensed;   // a sensor depends on it
    bool curved;   // a sensor of positions depends on it, and not linearly
    bool circled;  // it is an angle that readings determine, but only from a near enough guess
} StateInfo;

// A method's name is checked by the code that has the methods.
typedef struct MethodName {
    const char *name, *place; // NULL for the default
} MethodName;

#define USUAL_MAX_STEP 0.01

#define MOST_HYPOTHESES 16

typedef enum IntegratorChoice {
    INTEGRATOR_AUTO,
    INTEGRATOR_EXPLICIT,
    INTEGRATOR_IMPLICIT,
    INTEGRATOR_DAMPED // implicit too
} IntegratorChoice;

typedef struct Methods {
    MethodName formulation, filter;
    double max_step, max_gap;
    double alpha;
    int passes; // 0 for as many as it takes
    IntegratorChoice integrator;
    bool projection, feedback;
    double frequency, damping; // of the feedback; 0 for the default frequency
    bool edge_aware, adapt, robust;
    bool backlash; // some sensor has it
    double gate;
    int history; // the steps that are kept for late readings
    bool equilibrium;
    bool still;     // each row is a pose of its own
    int hypotheses; // the most that are kept; 1 for a model whose start is never ambiguous
    bool disturbances, random_start;
} Methods;

enum {
    LIST_COUNT = SHEAVE_ALARMS + 1
};

struct sheave_model {
    Arena arena;
    const Document *document;
    const char *name;
    bool simulation, kinematic;
    Methods methods;

    Entries lists[LIST_COUNT];
    Input *inputs;
    Sensor *sensors;
    Parameter *parameters;
    StateInfo *states;
    Tolerance *tolerances;
    ConstraintRow *rows;
    GuardText *guards;
    Alarm *alarms;
    LIST(NoiseLevel) noise_levels;
    Scales scales;
    int *noise_sources; // [shape.noises]: the level that each is proportional to, or -1

    Shape shape;
    Tape tapes[TAPE_COUNT];
    const Curve *curves;
    const double *memory; // the initial memory of a new motion
    int memory_size;
    Probe readings; // each sensor's quantity, and then the rates of these
    Probe columns, quantities;
    Probe alarm_probe;
    Probe bounds;    // margins that the estimated parameters must keep from going negative
    Probe lines;     // [LINE_VALUES][lines]
    Probe starts;    // each state's start, which may depend on other states
    int start_chain; // the longest chain of such starts, so the passes that settle them all
    int start_sd_at; // [states]
    int script_at;   // like the inputs
    int recalls;     // the first this many of the shape's `turns` are recalls
};

// A coordinate or a signal's value; and the rate of either.
static inline bool model_is_position(const sheave_model *model, int state) {
    return state < model->shape.coordinates || model->states[state].is_signal;
}

static inline bool model_is_rate(const sheave_model *model, int state) {
    int n = model->shape.coordinates;
    return (state >= n && state < 2 * n) || model->states[state].is_signal_rate;
}

sheave_status model_refuse_index(const sheave_model *model, sheave_list list, int index, sheave_error *error);

static inline sheave_status model_check_index(const sheave_model *model, sheave_list list, int index,
                                              sheave_error *error) {
    return index >= 0 && index < model->lists[list].count ? SHEAVE_OK : model_refuse_index(model, list, index, error);
}

#endif
