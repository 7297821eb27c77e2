// What tools may ask of a model beyond the public interface.
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/document/document.h"

#include <sheave/model.h>

// The part that stands for the mechanism as a whole. Its position is the centroid.
#define WHOLE_PART "system"

static inline bool kind_is_force(sheave_kind kind) {
    return kind == SHEAVE_KIND_FORCE || kind == SHEAVE_KIND_TENSION || kind == SHEAVE_KIND_PEAK_TENSION;
}

// A key of the model file that states a noise level. Copies made by `each` are listed one by one.
typedef struct NoiseLevel {
    const char *path; // as --set names it
    const char *part; // the element, signal, parameter or sensor that it belongs to
    const Node *node; // NULL for a default that the file does not state
    double value;
    int sensor; // the sensor whose reading noise it is, or -1 for process noise
    sheave_kind kind;
    int value_at; // in the memory
    int scale;    // by which it adapts, or -1
} NoiseLevel;

// The file as read. Its log: section is left to the readers of logs.
const Document *model_document(const sheave_model *model);

// In the order of SHEAVE_NOISE_LEVELS.
const NoiseLevel *model_noise_levels(const sheave_model *model, int *count);

// The first this many states are coordinates, and the next as many their rates.
int model_coordinates(const sheave_model *model);

// Whether two models have the same names in a list, in the same order.
bool model_same_list(const sheave_model *a, const sheave_model *b, sheave_list list);

// A part's first entry of a kind, or -1. `axis` picks a vector's component, or is -1 for a scalar.
int model_find_kind(const sheave_model *model, sheave_list list, const char *part, sheave_kind kind, int axis);

// The quantity whose rate this quantity or column is, or -1.
int model_integral(const sheave_model *model, sheave_list list, int index);

// Whether it depends on more than parameters.
bool model_quantity_moves(const sheave_model *model, int quantity);

// A parameter's `min`, or a little above 0 if that is more and it is a mass, a radius or the like.
double model_parameter_least(const sheave_model *model, int parameter);

// A step that is no longer than this many seconds is never taken for a gap to start again after.
double model_shortest_gap(const sheave_model *model);

// filter.history
int model_history(const sheave_model *model);

// Each row of its logs is a pose of its own.
bool model_is_still(const sheave_model *model);

// It has no masses and no forces: its coordinates follow its encoders.
bool model_is_kinematic(const sheave_model *model);

// The value of an expression over literals, units and constants, such as "2^32" or "20 ms". Raises inside a guard.
double node_number(Arena *arena, const Node *node);

#endif
