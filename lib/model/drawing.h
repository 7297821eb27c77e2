// How a mechanism is drawn: the glyphs that its parts declare, and where a model computes their coordinates.
#ifndef MODEL_DRAWING_H
#define MODEL_DRAWING_H

#include "core/arena.h"

#include <sheave/model.h>

// Each kind of glyph, its name in the report's script, and what its places and directions are.
#define GLYPH_KINDS(X)                                                                                                 \
    X(BODY, "body")   /* its origin, then all that is attached to it; its x and z axes */                              \
    X(MASS, "mass")   /* a centre of mass */                                                                           \
    X(WELD, "weld")   /* where a body is fixed to another */                                                           \
    X(PIVOT, "pivot") /* a hinge with its axis, or the points that a pin joins */                                      \
    X(RAIL, "rail")   /* where a slide is mounted, and where it is; its axis */                                        \
    X(LINE, "line")   /* a path that can only pull */                                                                  \
    X(ROD, "rod")     /* its two ends, as for the next three */                                                        \
    X(SPRING, "spring")                                                                                                \
    X(DAMPER, "damper")                                                                                                \
    X(RANGE, "range")   /* a distance that is measured */                                                              \
    X(DISC, "disc")     /* its centre; its axle, and a spoke as long as its radius */                                  \
    X(GROUND, "ground") /* a point of contact; the ground's normal */                                                  \
    X(FORCE, "force")   /* where it acts; its vector, as for the next */                                               \
    X(TORQUE, "torque")                                                                                                \
    X(SENSOR, "sensor") /* its place, or none if it stands beside a host, as the next two do */                        \
    X(DRUM, "drum")                                                                                                    \
    X(EFFECT, "effect") /* a force or a constraint on some quantity */

#define GLYPH_ENUMERATOR(kind, name) GLYPH_##kind,
typedef enum GlyphKind {
    GLYPH_KINDS(GLYPH_ENUMERATOR)
} GlyphKind;

typedef LIST(int) VectorIndices;

typedef struct Glyph {
    GlyphKind kind;
    const char *part;
    VectorIndices places, directions; // among the drawing's vectors
    int host;                         // the glyph beside which it stands if it has no place, or else -1
    int pull;                         // among the drawing's pulls, or -1
} Glyph;

// In the world's axes.
typedef struct DrawnVector {
    bool is_place;
    bool anchor; // it is fixed to the world, and holds something
    int sums_at; // for a place whose uncertainty is shown, the columns y + z, x + z and x + y; else -1
} DrawnVector;

// What is computed for each glyph that has a tension.
typedef enum PullValue {
    PULL_TENSION,
    PULL_SPARE,      // the length that it has beyond the straight way between its last two places
    PULL_SLACK,      // 1 or 0
    PULL_OVERLOADED, // 1 if it is above the limit of an alarm, or else 0
    PULL_VALUES
} PullValue;

typedef struct Drawing {
    LIST(Glyph) glyphs;
    LIST(DrawnVector) vectors;
    int vectors_at; // the probe of the columns holds the model's own, and from here on [vectors][3]
    int pulls;      // the probe of the quantities holds [pulls][PULL_VALUES], and nothing else
    double up[3];   // against gravity
} Drawing;

// The same model again, with probes as `drawing` describes them. What lasts from step to step lies at the same places
// in both memories, so it can be copied across. The drawing belongs to the new model, and the names in both to `whole`.
sheave_status model_with_drawing(const sheave_model *whole, sheave_model **model, Drawing *drawing,
                                 sheave_error *error);

#endif
