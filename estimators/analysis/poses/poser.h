// Poses: the numbers that place a model's drawing at one state, with their uncertainty and their truth.
#ifndef ANALYSIS_POSES_POSER_H
#define ANALYSIS_POSES_POSER_H

#include "model/drawing.h"

#include <sheave/observer.h>

typedef struct Motion Motion;
typedef struct Filter Filter;

// What a pose holds for each of the drawing's pulls.
typedef enum PullField {
    FIELD_TENSION,
    FIELD_TENSION_SD,
    FIELD_SPARE,
    FIELD_MARKS,
    PULL_FIELDS
} PullField;

enum {
    MARK_SLACK = 1,
    MARK_OVERLOADED = 2,
    ROOT_ENTRIES = 6 // of a covariance's lower Cholesky factor, row by row
};

// A pose is `width` numbers, with NaN for what is not known. It begins with the drawing's vectors, [vectors][3].
typedef struct PoseLayout {
    int truth_at; // [vectors][3]: the truth minus the estimate
    int roots_at; // [places that have `sums_at`][ROOT_ENTRIES]
    int pulls_at; // [pulls][PULL_FIELDS]
    int width;
} PoseLayout;

// It moves a copy of the model, so that drawing disturbs no estimate.
typedef struct Poser {
    Arena arena;
    sheave_model *model;
    Drawing drawing;
    PoseLayout layout;
    Motion *motion;
    int columns;     // the original model's
    int memory_size; // of what poser_save() writes
} Poser;

// Free it even if this fails. The names in its drawing last as long as `model`.
sheave_status poser_create(const sheave_model *model, Poser *poser, sheave_error *error);
void poser_free(Poser *poser);

// The poser's state, with its time, inputs and parameters.
void poser_follow(Poser *poser, const sheave_observer *observer);
void poser_save(const Poser *poser, double *memory);
void poser_restore(Poser *poser, const double *memory);

// Fills a pose with the vectors at the present state, and nothing else.
void poser_place(Poser *poser, double *pose);

// Fills all of a pose but its truth, after poser_follow(). `filter` is NULL for the observer's own.
void poser_measure(Poser *poser, const sheave_observer *observer, const Filter *filter, double *pose);

// Adds to a pose's marks those of the present state, or those of another pose.
void poser_mark(Poser *poser, double *pose);
void pose_merge_marks(const PoseLayout *layout, double *pose, const double *other);

// ---- nearest.c. Each moves the state as little as it can, and keeps the joints closed. ----

// Whether a column's true value would say something of where the mechanism is.
bool poser_is_placed_by(const Poser *poser, int column);

// Fills a pose's truth. `errors` [columns] holds the truth minus the estimate, or NaN.
sheave_status poser_place_truth(Poser *poser, const double *errors, double *pose, sheave_error *error);

// Adds `departure` to the coordinates, and then mends what that does to the constraints, taut lines included.
sheave_status poser_displace(Poser *poser, const double *departure, sheave_error *error);

#endif
