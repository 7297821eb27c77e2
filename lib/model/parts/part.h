// What joints, elements and sensors are written with. A part states its physics once, as expressions; every derivative
// comes from the graph. Everything here runs inside an arena guard, and raises what is wrong with the file.
#ifndef MODEL_PARTS_PART_H
#define MODEL_PARTS_PART_H

#include "graph/quaternion.h"
#include "model/drawing.h"
#include "model/mechanism.h"

// The kinds of variable.
enum {
    ON_PARAMETER = 1 << 0,
    ON_ESTIMATE = 1 << 1, // a parameter that is a state
    ON_POSITION = 1 << 2,
    ON_SIGNAL = 1 << 3,
    ON_TIME = 1 << 4,
    ON_INPUT = 1 << 5,
    ON_TURN = 1 << 6, // what a motion remembers beside its state, such as an angle's whole turns
    ON_VELOCITY = 1 << 7,
    ON_SIGNAL_RATE = 1 << 8,
    ON_INPUT_RATE = 1 << 9,
    ON_EXTRA = 1 << 10,
    ON_MODE = 1 << 11,
    ON_NOISE = 1 << 12,
    ON_ACCELERATION = 1 << 13,
    ON_MULTIPLIER = 1 << 14
};

// What a key's expression may depend on. Each level holds those before it.
typedef enum Level {
    LEVEL_PARAMETER = ON_POSITION - 1,
    LEVEL_POSITION = ON_VELOCITY - 1,
    LEVEL_VELOCITY = ON_EXTRA - 1,
    LEVEL_FORCE = ON_ACCELERATION - 1,
    LEVEL_ANY = 2 * ON_MULTIPLIER - 1
} Level;

typedef struct Builder Builder;
typedef struct Part Part;
typedef struct Body Body;

// A part is made in two stages, each when another part first needs it: so the order of a file does not matter, and a
// winch's torque may depend on the place of the load that hangs from it.
typedef struct PartType {
    const char *name;
    const char *keys;          // its own, separated by spaces
    void (*build)(Part *part); // coordinates, geometry and constraints
    void (*load)(Part *part);  // forces and starts; may be NULL
    void (*draw)(Part *part);  // its glyphs; called last, and only for a report
} PartType;

// A quantity is offered with its sheave_kind, to which this may be added.
enum {
    USUAL = 1 << 8 // a column of the default output
};

typedef struct Quantity {
    const char *name, *unit; // the name within its part; "" for the part's bare name
    Expr value;
    sheave_kind kind;
    int axis; // of a vector's component, or -1
    bool usual;
} Quantity;

typedef enum ModelSection {
    SECTION_TABLES,
    SECTION_PARAMETERS,
    SECTION_SIGNALS,
    SECTION_BODIES,
    SECTION_ELEMENTS,
    SECTION_SENSORS,
    SECTION_OUTPUTS,
    SECTION_WHOLE // the model itself, named `system`
} ModelSection;

struct Part {
    const PartType *type;
    const char *name;
    const Node *key, *node;
    ModelSection section;
    Builder *builder;
    Arena *arena;
    Graph *graph;
    void *data; // the type's own, from one stage to the next
    Body *body; // if it is one
    LIST(Quantity) quantities;
    Remedies remedies;
    int position;        // among all parts
    int begun, finished; // stages
};

#define PART_DATA(part, Type) ((Type *)((part)->data ? (part)->data : ((part)->data = NEW((part)->arena, Type, 1))))

// ---- Reading keys (values.c). A NULL node gives `otherwise`. ----

const Node *optional(const Part *part, const char *key);
const Node *required(const Part *part, const char *key);
_Noreturn void refuse(const Part *part, const Node *node, const char *format, ...) PRINTF_LIKE(3);

Expr read_value(Part *part, const Node *node, Level level, double otherwise);
Expr read_amount(Part *part, const Node *node, double otherwise); // of parameters, and not negative
Expr read_size(Part *part, const Node *node, double otherwise);   // of parameters, and positive
double read_number(Part *part, const Node *node, double otherwise);
double read_positive(Part *part, const Node *node, double otherwise);
Vector read_vector(Part *part, const Node *node, Level level); // zero if there is none
Vector read_direction(Part *part, const Node *node, Level level, Vector otherwise);

// Has the filter keep a value of the parameters positive, as it does with every amount and size. Gives the value.
Expr kept_positive(Part *part, Expr value);

// Of one number or [x, y, z], what holds for an axis. That is -1 where there are no axes.
const Node *on_axis(const Part *part, const Node *node, int axis);

// The key `unit`, which labels a value and converts nothing. So if the value is `in_si`, the label must be too.
const char *read_unit(Part *part, bool in_si, const char *otherwise);

// Which of `choices` (separated by spaces) a list names, as bits.
unsigned read_subset(Part *part, const Node *node, const char *choices, unsigned otherwise);

// ---- Quantities (names.c) ----

void offer(Part *part, const char *name, const char *unit, Expr value, unsigned kind);
void offer_vector(Part *part, const char *prefix, const char *unit, Vector value, unsigned kind);

// The quantity that is just this expression, or NULL.
const Quantity *quantity_of(Expr value);

// ---- States (states.c) ----

typedef struct State {
    Part *part;
    const char *name, *unit;
    Expr variable;
    Expr rate; // with its noise
    Expr start, sd;
    Firmness firmness;
    bool is_tolerance;
    sheave_kind kind; // unless a quantity of its part is this very state, and has one
} State;

typedef struct Coordinate {
    State position, velocity;
    Expr acceleration;
    bool measured;
} Coordinate;

Coordinate *add_coordinate(Part *part, const char *name, const char *rate_name, const char *unit);
State *add_extra(Part *part, const char *name, const char *unit, unsigned kind);
const char *rate_unit(Arena *arena, const char *unit);

// An angle that atan2() gave, continued through whole turns.
Expr unwrapped(Part *part, Expr angle);

// A value that tapes read from their memory, so that changing it leaves them as they are.
Expr add_setting(Part *part, double value);

// ---- Starts (start.c) ----

// One key under start:, which is a value or {value, sd}.
typedef struct Start {
    const Node *value, *sd;
    Firmness firmness;
} Start;

Start read_start(Part *part, const char *key, bool is_rate);
void set_start(State *state, Start start, Expr value, int axis);

// The starts of one value and its rate.
void start_scalar(Part *part, const char *key, State *value, State *rate);

// The starts `position` and `velocity` of coordinates that run along the given directions.
void start_translation(Part *part, State *const *positions, State *const *velocities, const Vector *directions,
                       int count);

// ---- Noise (noise.c) ----

// A level that `sheave fit --noise` may tune.
Expr read_noise_level(Part *part, const Node *node, sheave_kind kind);
Expr white_noise(Part *part, Expr level);

// What a map {white, walk, sd, time} describes, with a state of that name if it needs one. Where the map gives lists,
// `axis` picks their entry; it is -1 for a scalar.
Expr read_unknown(Part *part, const Node *node, const char *name, const char *unit, int axis);

// The levels of an unknown acceleration that the file does not state: white noise alone, or white noise and a walk.
typedef struct DefaultNoise {
    double alone, white, walk;
} DefaultNoise;

// `path` is where the file would state it.
Expr default_unknown(Part *part, const char *path, const char *name, const char *unit, DefaultNoise levels);

// ---- Signals (signals.c) ----

typedef struct Signal {
    Expr value;
    State *position, *velocity; // NULL where a simulation dictates it
} Signal;

Signal add_signal(Part *part, const char *name, const char *rate_name, const char *unit, const char *key, int axis);

// ---- Bodies (bodies.c) ----

struct Body {
    Part *part;
    Body *parent;
    Vector position;     // of its origin
    Matrix rotation;     // from its axes to the world's
    Vector spin;         // its angular velocity, in its own axes
    Vector angles;       // roll, pitch and yaw, while its turns come in that order; else NULLs
    Quaternion attitude; // while the rotation is `mount` times that of a quaternion; else NULLs
    Matrix mount;
    Vector force, moment; // all that acts on it but its joints, inertia included; about its origin, in world axes
};

typedef struct Point {
    Body *body;
    Vector position;
} Point;

Body *read_body(Part *part, const Node *node); // the world if there is none
Point read_point(Part *part, const Node *node);
Point point_on(Body *body, Vector offset);
Vector gravity_of(const Part *part);
Vector upward(const Part *part);

// ---- Forces and constraints (loads.c) ----

// A force that does work at the given rate.
void add_power(Part *part, Expr rate, Expr force);
void add_force(Part *part, Point point, Vector force);
void add_torque(Part *part, Body *body, Vector torque); // in the body's axes
void require_motion(Part *part, unsigned kinds);        // of the rates that it works at
void add_energy(Part *part, Expr energy);

// A point mass, with its weight. Rotary inertia is given by its angular momentum and velocity in a carrier's axes.
void add_mass(Part *part, Point centre, Expr mass);
void add_rotary_inertia(Part *part, Body *carrier, Vector spin, Vector momentum);

// A force whose work is counted elsewhere, as a constraint's is. It matters to the joints' reactions alone.
void add_reaction(Point point, Vector force);

// The keys `friction`, `unknown` and `effort` ("torque" or "force") of a part that moves at `rate`.
void add_drive(Part *part, Expr rate, const char *effort, const char *unit);

// The resistance that {viscous, dry, smoothing} gives at a rate.
Expr read_friction(Part *part, const Node *map, Expr rate);

typedef struct Constraint {
    ConstraintRow row;
    Expr value;      // held at zero, or above it if one-sided
    Expr multiplier; // the force that raises the value
    Expr mode;
    Expr slip;  // per root second, or NULL
    Expr scale; // a setting that is to give its gradient unit length, or NULL
} Constraint;

Constraint *add_constraint(Part *part, Expr value, bool on_velocity);

// The motion stops with this message unless the margin is positive.
void add_guard(Part *part, Expr margin, const char *message);

// ---- Lines (lines.c). Each offers `peak`, and gives the tension to use. ----

Expr add_rigid_line(Part *part, Constraint *constraint);
Expr add_elastic_line(Part *part, Expr stretch, Expr stiffness, Expr damping);    // it goes slack, with events
Expr add_elastic_segment(Part *part, Expr stretch, Expr stiffness, Expr damping); // the same, with no peak
Expr add_loaded_line(Part *part, Expr tension); // it never does, as under its own weight

// ---- Drawing (sketch.c). drawing.h lists the glyphs. `draw` may read keys again, but must add nothing else. ----

// A point's body is drawn around it, and a point of the world as an anchor. Give the body as NULL for neither.
void draw_at(Part *part, GlyphKind kind, Point point);
void draw_between(Part *part, GlyphKind kind, Point from, Point to);
void draw_path(Part *part, GlyphKind kind, const Point *points, int count);

// For a part with no place: it stands beside the part that has this value, or that moves with it.
void draw_beside(Part *part, GlyphKind kind, Expr value);

// These add to the latest glyph: a direction in the world's axes, and the length by which a slack line is to sag.
void draw_direction(Part *part, Vector direction);
void draw_spare_length(Part *part, Expr length);

// What the part gave to offer_vector().
Vector offered_vector(const Part *part, const char *prefix);

// A whole `draw`, for a part that offers the force `f` at its key `at`.
void draw_force(Part *part);

#endif
