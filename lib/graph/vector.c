#include "graph/vector.h"

Vector vector(Expr x, Expr y, Expr z) {
    return (Vector){.at = {x, y, z}};
}

Vector vector_zero(Graph *graph) {
    return vector(graph->zero, graph->zero, graph->zero);
}

Vector vector_axis(Graph *graph, int axis) {
    Vector result = vector_zero(graph);
    result.at[axis] = graph->one;
    return result;
}

Vector vector_add(Vector a, Vector b) {
    return vector(add(a.x, b.x), add(a.y, b.y), add(a.z, b.z));
}

Vector vector_sub(Vector a, Vector b) {
    return vector(sub(a.x, b.x), sub(a.y, b.y), sub(a.z, b.z));
}

Vector vector_neg(Vector a) {
    return vector(neg(a.x), neg(a.y), neg(a.z));
}

Vector vector_scale(Expr factor, Vector a) {
    return vector(mul(factor, a.x), mul(factor, a.y), mul(factor, a.z));
}

Vector vector_rate(Vector a) {
    return vector(rate_of(a.x), rate_of(a.y), rate_of(a.z));
}

Vector primitive_vector(Vector a) {
    return vector(primitive(a.x), primitive(a.y), primitive(a.z));
}

void state_partials(Vector primitives, Expr argument, Vector partials) {
    for (int i = 0; i < 3; i++)
        state_partial(primitives.at[i], argument, partials.at[i]);
}

Vector opaque_vector(Vector a) {
    return vector(opaque(a.x), opaque(a.y), opaque(a.z));
}

Vector cross(Vector a, Vector b) {
    return vector(sub(mul(a.y, b.z), mul(a.z, b.y)), sub(mul(a.z, b.x), mul(a.x, b.z)),
                  sub(mul(a.x, b.y), mul(a.y, b.x)));
}

Expr dot(Vector a, Vector b) {
    return add(add(mul(a.x, b.x), mul(a.y, b.y)), mul(a.z, b.z));
}

Expr norm(Vector a) {
    return apply(OP_SQRT, dot(a, a));
}

Vector unit(Vector a) {
    Expr length = norm(a);
    return vector(divide(a.x, length), divide(a.y, length), divide(a.z, length));
}

unsigned vector_kinds(Vector a) {
    return a.x->kinds | a.y->kinds | a.z->kinds;
}

int nearest_axis(Vector direction) {
    int nearest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (fabs(nominal_value(direction.at[axis])) > fabs(nominal_value(direction.at[nearest])))
            nearest = axis;
    return nearest;
}

Matrix matrix_diagonal(Vector diagonal) {
    Matrix result;
    for (int i = 0; i < 3; i++)
        result.rows[i] = vector_scale(diagonal.at[i], vector_axis(diagonal.x->graph, i));
    return result;
}

Matrix matrix_identity(Graph *graph) {
    return matrix_diagonal(vector(graph->one, graph->one, graph->one));
}

Matrix transposed(Matrix m) {
    Matrix result;
    for (int i = 0; i < 3; i++)
        result.rows[i] = vector(m.rows[0].at[i], m.rows[1].at[i], m.rows[2].at[i]);
    return result;
}

Vector matrix_apply(Matrix m, Vector v) {
    return vector(dot(m.rows[0], v), dot(m.rows[1], v), dot(m.rows[2], v));
}

Matrix matrix_product(Matrix a, Matrix b) {
    Matrix result, columns = transposed(b);
    for (int i = 0; i < 3; i++)
        result.rows[i] = matrix_apply(columns, a.rows[i]);
    return result;
}

// The part along the axis stays and the part across it turns; written so, a turn about x, y or z folds to its zeros.
Matrix rotation_about(Vector axis, Expr angle) {
    Matrix columns;
    for (int i = 0; i < 3; i++) {
        Vector e = vector_axis(angle->graph, i), along = vector_scale(axis.at[i], axis);
        Vector across = vector_add(vector_scale(apply(OP_COS, angle), vector_sub(e, along)),
                                   vector_scale(apply(OP_SIN, angle), cross(axis, e)));
        columns.rows[i] = vector_add(along, across);
    }
    return transposed(columns);
}

Matrix euler_rotation(Vector angles) {
    Graph *graph = angles.x->graph;
    Matrix rotation = matrix_identity(graph);
    for (int axis = 2; axis >= 0; axis--)
        rotation = matrix_product(rotation, rotation_about(vector_axis(graph, axis), angles.at[axis]));
    return rotation;
}

Vector euler_angles_of(Matrix rotation) {
    Vector up = rotation.rows[2];
    return vector(apply2(OP_ATAN2, up.y, up.z), apply2(OP_ATAN2, neg(up.x), safe_root(add(square(up.y), square(up.z)))),
                  apply2(OP_ATAN2, rotation.rows[1].x, rotation.rows[0].x));
}
