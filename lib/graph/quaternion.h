// Quaternions of expressions.
#ifndef GRAPH_QUATERNION_H
#define GRAPH_QUATERNION_H

#include "graph/vector.h"

typedef struct Quaternion {
    Expr scalar;
    Vector vector;
} Quaternion;

Expr quaternion_component(Quaternion a, int index); // the scalar is 0
Quaternion quaternion_product(Quaternion a, Quaternion b);
Expr quaternion_dot(Quaternion a, Quaternion b);
Quaternion quaternion_rate(Quaternion a);

// Of a unit quaternion: its matrix; that matrix times a vector; and its angular velocity in its own axes.
Matrix quaternion_rotation(Quaternion a);
Vector quaternion_turn(Quaternion a, Vector v);
Vector quaternion_spin(Quaternion a);

#endif
