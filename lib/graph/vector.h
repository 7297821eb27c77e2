// Vectors and rotations of expressions, so that elements read like their formulas.
#ifndef GRAPH_VECTOR_H
#define GRAPH_VECTOR_H

#include "graph/derivative.h"

typedef union Vector {
    struct {
        Expr x, y, z;
    };
    Expr at[3];
} Vector;

typedef struct Matrix {
    Vector rows[3];
} Matrix;

Vector vector(Expr x, Expr y, Expr z);
Vector vector_zero(Graph *graph);
Vector vector_axis(Graph *graph, int axis);
Vector vector_add(Vector a, Vector b);
Vector vector_sub(Vector a, Vector b);
Vector vector_neg(Vector a);
Vector vector_scale(Expr factor, Vector a);
Vector vector_rate(Vector a);
Vector primitive_vector(Vector a);
void state_partials(Vector primitives, Expr argument, Vector partials);
Vector opaque_vector(Vector a);
Vector cross(Vector a, Vector b);
Vector unit(Vector a);
Expr dot(Vector a, Vector b);
Expr norm(Vector a);
unsigned vector_kinds(Vector a);
int nearest_axis(Vector direction); // at nominal values, and of either sign

Matrix matrix_diagonal(Vector diagonal);
Matrix matrix_identity(Graph *graph);
Matrix transposed(Matrix m);
Matrix matrix_product(Matrix a, Matrix b);
Vector matrix_apply(Matrix m, Vector v);

// A right-handed turn about a unit axis.
Matrix rotation_about(Vector axis, Expr angle);

// Between [roll, pitch, yaw] and Rz(yaw) Ry(pitch) Rx(roll).
Matrix euler_rotation(Vector angles);
Vector euler_angles_of(Matrix rotation);

#endif
