// What joints share. A joint takes its body's frame from the parent, moves and turns it, and offers the result.
#ifndef MODEL_JOINTS_JOINT_H
#define MODEL_JOINTS_JOINT_H

#include "model/parts/part.h"

// The frame that `parent`, `at` and `orientation` give.
Body *mount_body(Part *part);

// Both are in the body's present axes.
void move_body(Body *body, Vector offset);
void turn_body(Body *body, Vector axis, Expr angle);

// By [roll, pitch, yaw]: about z, then the new y, then the new x.
void orient_body(Body *body, Vector angles);

// Offers the quantities of every body. Those named in `usual` (between spaces) are default columns.
void offer_body(Part *part, const char *usual);

// Adds `mass`, `centre` and `inertia`, and gives the inertia's trace.
Expr load_body(Part *part);

// Draws the body with its axes and its centre of mass.
void draw_body(Part *part);

// The same, and then its joint as a glyph on the parent, with the key `axis` or else `usual_axis`, unless that is -1.
void draw_jointed_body(Part *part, GlyphKind joint, int usual_axis);

// Three coordinates along the body's present axes, and their starts.
typedef struct Translation {
    State *positions[3], *velocities[3];
    Vector directions[3];
} Translation;
void translate_freely(Part *part, Translation *translation);

#endif
