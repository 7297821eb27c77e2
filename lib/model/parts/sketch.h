// A drawing while its parts are adding to it, with the expressions behind it.
#ifndef MODEL_PARTS_SKETCH_H
#define MODEL_PARTS_SKETCH_H

#include "model/parts/builder.h"

typedef struct SketchedGlyph {
    Part *part;
    Expr beside; // the value whose part is to be its host, or NULL
    Expr spare;  // or NULL
} SketchedGlyph;

typedef struct Attachment {
    const Body *body;
    int place;
} Attachment;

struct Sketch {
    Drawing *drawing;
    LIST(SketchedGlyph) glyphs; // beside the drawing's
    LIST(Vector) vectors;       // the same
    LIST(Attachment) attachments;
};

// Has every part draw itself.
Sketch *sketch_parts(Builder *builder, Drawing *drawing);

#endif
