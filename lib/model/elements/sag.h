// The elastic catenary: a line of unstretched length L and stiffness EA, at rest under a uniform load W in all.
//
// Its tension is a vector that changes linearly along it, and has the part H across the load. With V its part against
// the load, let 2 u be the change of asinh(V / H) from end to end, and e = |W| / 2 EA. Eliminating H and V from the
// usual two equations for the span, x across the load and z against it, leaves one for u:
//
//     (x / L)^2 (sinh u / (u + e))^2 + (z / L)^2 (tanh u / (tanh u + e))^2 = 1
//
// and then H = EA (x / L) e / (u + e), and half way along V = EA (z / L) e / (tanh u + e). This holds from a line that
// hangs doubled to one that is straight, where u tends to 0 and e / u to the strain.
#ifndef MODEL_ELEMENTS_SAG_H
#define MODEL_ELEMENTS_SAG_H

#include "model/parts/part.h"

typedef struct Sag {
    Expr length, ea;
    Vector up;     // the unit vector along which the load acts
    Expr weight;   // W, against `up`; negative if the line floats
    Expr u, e;     // as above
    Vector across; // H
    Expr vertical; // V, half way along
} Sag;

// `span` leads from the line's first end to its last.
Sag sag_between(Vector span, Expr length, Expr ea, Vector up, Expr weight);

// The tension, towards the last end, at a share of the length from the first.
Vector sag_tension(const Sag *sag, double share);

// The way from the first end to there.
Vector sag_place(const Sag *sag, double share);

// The energy of its stretch, and of its weight from the first end's height.
Expr sag_energy(const Sag *sag, Vector span);

#endif
