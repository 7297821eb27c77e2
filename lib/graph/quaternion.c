#include "graph/quaternion.h"

Expr quaternion_component(Quaternion a, int index) {
    return index ? a.vector.at[index - 1] : a.scalar;
}

Quaternion quaternion_product(Quaternion a, Quaternion b) {
    Vector scaled = vector_add(vector_scale(a.scalar, b.vector), vector_scale(b.scalar, a.vector));
    return (Quaternion){sub(mul(a.scalar, b.scalar), dot(a.vector, b.vector)),
                        vector_add(scaled, cross(a.vector, b.vector))};
}

Expr quaternion_dot(Quaternion a, Quaternion b) {
    return add(mul(a.scalar, b.scalar), dot(a.vector, b.vector));
}

Quaternion quaternion_rate(Quaternion a) {
    return (Quaternion){rate_of(a.scalar), vector_rate(a.vector)};
}

static Quaternion conjugate(Quaternion a) {
    return (Quaternion){a.scalar, vector_neg(a.vector)};
}

// R = (w^2 - u.u) I + 2 u u' + 2 w [u]x
Matrix quaternion_rotation(Quaternion a) {
    Matrix columns;
    Expr diagonal = sub(square(a.scalar), dot(a.vector, a.vector));
    for (int i = 0; i < 3; i++) {
        Vector axis = vector_axis(a.scalar->graph, i);
        Vector half = vector_add(vector_scale(a.vector.at[i], a.vector), vector_scale(a.scalar, cross(a.vector, axis)));
        columns.rows[i] = vector_add(vector_scale(diagonal, axis), vector_add(half, half));
    }
    return transposed(columns);
}

// The vector part of a v b*. It is linear in all three, and symmetric in a and b.
static Vector sandwich(Quaternion a, Vector v, Quaternion b) {
    return quaternion_product(quaternion_product(a, (Quaternion){a.scalar->graph->zero, v}), conjugate(b)).vector;
}

static Quaternion basis_quaternion(Graph *graph, int index) {
    return index ? (Quaternion){graph->zero, vector_axis(graph, index - 1)}
                 : (Quaternion){graph->one, vector_zero(graph)};
}

// Half of that, or all, as a primitive. Its twelve derivatives by b are just the four components of a v, with signs,
// which the chain rule would not find.
static Vector stated_sandwich(Quaternion a, Vector v, Quaternion b, double share) {
    Graph *graph = a.scalar->graph;
    Expr factor = constant(graph, share);
    Vector result = primitive_vector(vector_scale(factor, sandwich(a, v, b)));
    for (int k = 0; k < 4; k++) {
        Quaternion basis = basis_quaternion(graph, k);
        state_partials(result, quaternion_component(a, k), vector_scale(factor, sandwich(b, v, basis)));
        state_partials(result, quaternion_component(b, k), vector_scale(factor, sandwich(a, v, basis)));
    }
    for (int k = 0; k < 3; k++)
        if (v.at[k]->kinds)
            state_partials(result, v.at[k], vector_scale(factor, sandwich(a, vector_axis(graph, k), b)));
    return result;
}

static void state_rates(Vector primitives, Vector rates) {
    for (int i = 0; i < 3; i++)
        if (!is_constant(primitives.at[i]))
            primitives.at[i]->rate = rates.at[i];
}

// If v stands still, the rates of a v a* are of the same form. Doubling v keeps a factor of 2 out of them all.
Vector quaternion_turn(Quaternion a, Vector v) {
    Vector twice = opaque_vector(vector_add(v, v)), turned = stated_sandwich(a, twice, a, 0.5);
    if (!is_zero(dot(vector_rate(v), vector_rate(v))))
        return turned;
    Quaternion rate = quaternion_rate(a);
    Vector velocity = stated_sandwich(a, twice, rate, 1);
    state_rates(velocity,
                vector_add(stated_sandwich(rate, twice, rate, 1), stated_sandwich(a, twice, quaternion_rate(rate), 1)));
    state_rates(turned, velocity);
    return turned;
}

// Twice the vector part of a* a'. In its rate, that of a'* a' is zero.
Vector quaternion_spin(Quaternion a) {
    Quaternion rate = quaternion_rate(a);
    Vector half = primitive_vector(quaternion_product(conjugate(a), rate).vector);
    state_rates(half, quaternion_product(conjugate(a), quaternion_rate(rate)).vector);
    return vector_add(half, half);
}
