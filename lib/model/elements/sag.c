#include "model/elements/sag.h"

// Floors that keep the equations regular for a weightless line, and for one whose ends are in a vertical line.
static const double LEAST_STRAIN = 1e-15, LEAST_OFFSET = 1e-9;

Sag sag_between(Vector span, Expr length, Expr ea, Vector up, Expr weight) {
    Sag sag = {length, ea, up, .weight = weight};
    Vector chord = vector_scale(divide(length->graph->one, length), span);
    Expr rise = dot(chord, up);
    Vector level = vector_sub(chord, vector_scale(rise, up));
    sag.e = apply(OP_SQRT, plus(square(divide(times(0.5, weight), ea)), LEAST_STRAIN * LEAST_STRAIN));
    sag.u = apply3(OP_CATENARY, plus(dot(level, level), LEAST_OFFSET * LEAST_OFFSET), square(rise), sag.e);
    sag.across = vector_scale(divide(mul(ea, sag.e), add(sag.u, sag.e)), level);
    sag.vertical = mul(divide(mul(ea, sag.e), add(apply(OP_TANH, sag.u), sag.e)), rise);
    return sag;
}

static Expr vertical_at(const Sag *sag, double share) {
    return add(sag->vertical, times(share - 0.5, sag->weight));
}

Vector sag_tension(const Sag *sag, double share) {
    return vector_add(sag->across, vector_scale(vertical_at(sag, share), sag->up));
}

// The line runs along T / |T| + T / EA. Over the length s, with V0, V1 and T0, T1 at its ends and m their sums' ratio
// (V0 + V1) / (T0 + T1), the first term rises by s m, and goes across by s H (2 / (T0 + T1)) atanh(r) / r, where
// r = (V1 - V0) / (T0 + T1). Neither divides by the weight.
Vector sag_place(const Sag *sag, double share) {
    Expr first = vertical_at(sag, 0), last = vertical_at(sag, share), level = dot(sag->across, sag->across);
    Expr sum = add(safe_root(add(level, square(first))), safe_root(add(level, square(last))));
    Expr r = times(1 - 1e-15, apply(OP_SQRT, plus(square(divide(sub(last, first), sum)), 1e-16)));
    Expr curved = divide(apply(OP_LOG, divide(plus(r, 1), plus(neg(r), 1))), mul(r, sum));
    Expr stretch = divide(sum->graph->one, sag->ea);
    Expr rise = mul(add(first, last), add(divide(sum->graph->one, sum), times(0.5, stretch)));
    return vector_scale(times(share, sag->length),
                        vector_add(vector_scale(add(curved, stretch), sag->across), vector_scale(rise, sag->up)));
}

// By parts, the weight's energy is T(L) . span less the integral of |T| + |T|^2 / EA; the stretch's is half the last.
Expr sag_energy(const Sag *sag, Vector span) {
    Expr level = dot(sag->across, sag->across), grown = apply(OP_EXP, times(2, sag->u));
    Expr sinh_twice = mul(apply(OP_TANH, times(2, sag->u)), times(0.5, add(grown, divide(grown->graph->one, grown))));
    Expr scale = mul(sag->ea, sag->e);
    Expr mean_tension = sub(divide(scale, apply(OP_TANH, sag->u)),
                            divide(mul(level, sub(sinh_twice, times(2, sag->u))), times(4, scale)));
    Expr mean_square = add(add(level, square(sag->vertical)), times(1.0 / 12, square(sag->weight)));
    return sub(dot(sag_tension(sag, 1), span),
               mul(sag->length, add(mean_tension, divide(times(0.5, mean_square), sag->ea))));
}
