/* Sheave: a mechanism, read from a model file. A model never changes, so any number of observers and simulators on any
 * threads may share one. It must outlive them. */
#ifndef SHEAVE_MODEL_H
#define SHEAVE_MODEL_H

#include <sheave/error.h>

typedef struct sheave_model sheave_model;

/* A model's equations as machine code: the object that the output of sheave_model_compile() defines. */
typedef struct sheave_kernel sheave_kernel;

/* Every struct that begins with `size` is to be zeroed and given its own sizeof, so that later versions can add fields
 * at its end:  sheave_model_options options = {.size = sizeof options};  NULL options are the defaults. */
typedef struct sheave_model_options {
    size_t size;
    const char *const *settings; /* "PATH=VALUE" texts as for --set, applied in order; NULL ends the list */
    const char *const *columns;  /* quantities, with * as a wildcard, in place of the usual columns; NULL ends it */
    bool simulation;             /* build the true mechanism of the file's simulate: section, for a simulator */
} sheave_model_options;

/* The lists that a model holds. Entries are numbered from 0. */
typedef enum sheave_list {
    SHEAVE_INPUTS,     /* what expressions name as log.NAME */
    SHEAVE_SENSORS,    /* the entries under sensors: */
    SHEAVE_PARAMETERS, /* the entries under parameters: */
    SHEAVE_QUANTITIES, /* every NAME.quantity, and the entries under outputs: */
    SHEAVE_COLUMNS,    /* the quantities that make up a result row */
    SHEAVE_STATES, /* coordinates, then their rates, then unknown forces, signals, offsets, parameters, tolerances */
    SHEAVE_NOISE_LEVELS, /* the noise levels that are numbers above 0, stated or by default, named as for --set */
    SHEAVE_TOLERANCES,   /* the entries under tolerances: */
    SHEAVE_ALARMS        /* the entries under alarms:, each with the unit of its quantity */
} sheave_list;

/* What an entry means, as its part declares. Later versions add kinds: take one that you do not know for OTHER. */
typedef enum sheave_kind {
    SHEAVE_KIND_OTHER,
    SHEAVE_KIND_POSITION,      /* a place, a length, or a signal's value */
    SHEAVE_KIND_ANGLE,         /* a heading or other direction, which whole turns leave the same */
    SHEAVE_KIND_ROTATION,      /* an angle whose whole turns count, as a wheel's or a drum's do */
    SHEAVE_KIND_VELOCITY,      /* the rate of any of those three */
    SHEAVE_KIND_ACCELERATION,  /* the rate of a velocity */
    SHEAVE_KIND_FORCE,         /* a force or a torque */
    SHEAVE_KIND_TENSION,       /* the pull in a line, rod, spring or damper */
    SHEAVE_KIND_TAUT,          /* a line's or a stop's mode: 1 while it holds, and 0 while it is slack */
    SHEAVE_KIND_UNKNOWN_FORCE, /* a force, torque or acceleration that an `unknown` key leaves to the filter */
    SHEAVE_KIND_OFFSET,        /* a sensor's offset */
    SHEAVE_KIND_PARAMETER,     /* a parameter's value */
    SHEAVE_KIND_READING,       /* what a sensor should read */
    SHEAVE_KIND_WHITE_NOISE,   /* a noise level: of a force or acceleration that is new at every moment */
    SHEAVE_KIND_WALK_NOISE,    /* a noise level: of something that wanders */
    SHEAVE_KIND_SLIP_NOISE,    /* a noise level: of a wheel's slip */
    SHEAVE_KIND_READING_NOISE, /* a noise level: of a sensor's readings */
    SHEAVE_KIND_PEAK_TENSION,  /* a line's greatest tension since the row before */
    SHEAVE_KIND_IMPULSE        /* what a rigid line took in snapping taut since the row before */
} sheave_kind;

typedef struct sheave_sensor_info {
    size_t size;
    bool counts;   /* its readings are whole counts, not values */
    double step;   /* the size of one count or step in the measured quantity's unit, or 0 if it is not quantized */
    double sd;     /* its Gaussian noise */
    double period; /* readings that differ by this much are the same angle, or 0 */
} sheave_sensor_info;

typedef struct sheave_parameter_info {
    size_t size;
    double value, sd; /* sd is 0 for a known parameter */
    double min, max;  /* infinite where not stated */
    bool estimated;   /* it is a state: it has an sd and is not `fixed` */
} sheave_parameter_info;

typedef struct sheave_noise_level_info {
    size_t size;
    double value;
    int sensor;  /* the sensor whose sd it is, or -1 for process noise */
    bool stated; /* by the file; else it is a default */
} sheave_noise_level_info;

typedef enum sheave_severity {
    SHEAVE_SEVERITY_NOTICE,
    SHEAVE_SEVERITY_WARNING,
    SHEAVE_SEVERITY_CRITICAL
} sheave_severity;

typedef struct sheave_alarm_info {
    size_t size;
    sheave_severity severity;
    bool latches;
    double probability, hysteresis;
    double hold, within; /* the keys `for` and `within`, in seconds */
    const char *message; /* the file's own, or "" */
} sheave_alarm_info;

/* Reads a model file. Numbers are read the same way in every locale. */
SHEAVE_API sheave_status sheave_model_load(const char *path, const sheave_model_options *options, sheave_model **model,
                                           sheave_error *error);

/* Reads a model from text. `name` stands for the file in messages, and `extends` is looked up beside it. */
SHEAVE_API sheave_status sheave_model_parse(const char *text, const char *name, const sheave_model_options *options,
                                            sheave_model **model, sheave_error *error);

/* Frees a model. Like every _free call, it accepts NULL. */
SHEAVE_API void sheave_model_free(sheave_model *model);

/* The length of a list. */
SHEAVE_API int sheave_model_count(const sheave_model *model, sheave_list list);

/* An entry's name, or NULL if there is no such entry. It lives as long as the model. */
SHEAVE_API const char *sheave_model_name(const sheave_model *model, sheave_list list, int index);

/* An entry's SI unit, such as "m/s"; "" where it has none or the model does not say; NULL if there is no such entry. */
SHEAVE_API const char *sheave_model_unit(const sheave_model *model, sheave_list list, int index);

/* What an entry means. A sensor has the kind of what it reads. SHEAVE_KIND_OTHER if there is no such entry. */
SHEAVE_API sheave_kind sheave_model_kind(const sheave_model *model, sheave_list list, int index);

/* A kind's name in lower case, such as "unknown_force". */
SHEAVE_API const char *sheave_kind_text(sheave_kind kind);

/* The name of the part that an entry belongs to, as the file gives it; an input's own name; or NULL if there is no such
 * entry. */
SHEAVE_API const char *sheave_model_part(const sheave_model *model, sheave_list list, int index);

/* Looks an entry up by name. The error offers the nearest spelling. */
SHEAVE_API sheave_status sheave_model_find(const sheave_model *model, sheave_list list, const char *name, int *index,
                                           sheave_error *error);

/* Describes a sensor. */
SHEAVE_API sheave_status sheave_model_sensor(const sheave_model *model, int sensor, sheave_sensor_info *info,
                                             sheave_error *error);

/* Describes a parameter, as the file states it. */
SHEAVE_API sheave_status sheave_model_parameter(const sheave_model *model, int parameter, sheave_parameter_info *info,
                                                sheave_error *error);

/* Describes a noise level, as the file states it. */
SHEAVE_API sheave_status sheave_model_noise_level(const sheave_model *model, int level, sheave_noise_level_info *info,
                                                  sheave_error *error);

/* Describes an alarm, as the file states it. */
SHEAVE_API sheave_status sheave_model_alarm(const sheave_model *model, int alarm, sheave_alarm_info *info,
                                            sheave_error *error);

/* A severity as a model file writes it: "notice", "warning" or "critical". */
SHEAVE_API const char *sheave_severity_text(sheave_severity severity);

/* Prints the model's step as one self-contained C file that defines `const sheave_kernel SYMBOL`. Link it in, declare
 * `extern const sheave_kernel SYMBOL;` and hand its address to an observer. Release the text with free(). */
SHEAVE_API sheave_status sheave_model_compile(const sheave_model *model, const char *symbol, char **text,
                                              sheave_error *error);

#endif
