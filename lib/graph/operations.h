// What a term can compute, stated once for constant folding, for tapes and for generated C.
#ifndef GRAPH_OPERATIONS_H
#define GRAPH_OPERATIONS_H

#include <math.h>

// Cubic pieces between knots, and a straight piece beyond each end. Each piece is in powers of (x - its left knot).
typedef struct Curve {
    int knot_count;
    const double *knots;
    const double (*pieces)[4]; // [knot_count + 1]; the first is in powers of (x - the first knot)
    int slope;                 // the index of the curve that is its derivative, or -1 if that is zero
} Curve;

static inline double curve_at(const Curve *curve, double x) {
    int low = 0, high = curve->knot_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (curve->knots[middle] <= x)
            low = middle + 1;
        else
            high = middle;
    }
    const double *piece = curve->pieces[low];
    double along = x - curve->knots[low ? low - 1 : 0];
    return piece[0] + along * (piece[1] + along * (piece[2] + along * piece[3]));
}

// For every difference of angles: x less the nearest whole number of periods. A period of 0 leaves x as it is.
static inline double wrapped(double x, double period) {
    return period > 0 ? x - period * floor(x / period + 0.5) : x;
}

// The root u > 0 of the elastic catenary's equation, which model/elements/sag.h derives:
//
//     a p^2 + b q^2 = 1      p = sinh u / (u + e)      q = tanh u / (tanh u + e)
//
// for a, e > 0 and b >= 0. The left side rises with u. Newton's method works on the logarithms of both, inside a
// bracket, from the root of the cubic that holds for small u.
static __attribute__((noinline, unused)) double catenary_root(double a, double b, double e) {
    double excess = a + b - 1, u = cbrt(6 * e * (a + b) / a), low = 0, high = 50;
    u = excess > 0 ? fmin(u, 2 * e * (a + b) / excess) : fmax(u, sqrt(-3 * excess / a));
    u = fmin(u, 2 + log1p(u));
    for (int pass = 0; pass < 100; pass++) {
        double t = tanh(u), p = sinh(u) / (u + e), q = t / (t + e), across = a * p * p, along = b * q * q;
        double slope = 2 * u * (across * (u - t + e) / (u + e) + along * e * (1 - t * t) / (t + e)) / t;
        double miss = log(across + along), step = -miss * (across + along) / slope, next = u * exp(step);
        if (!(fabs(step) > 1e-8 && fabs(miss) > 1e-15))
            return fabs(step) > 1e-3 ? u : next;
        *(miss > 0 ? &high : &low) = u;
        u = next > low && next < high ? next : low > 0 ? sqrt(low * high) : high / 8;
    }
    return u;
}

// Name, number of operands, and value. These serve for vectors as they stand. The last five arise only in tapes.
#define ARITHMETIC_OPERATIONS(X)                                                                                       \
    X(OP_ADD, 2, (a + b))                                                                                              \
    X(OP_SUB, 2, (a - b))                                                                                              \
    X(OP_MUL, 2, (a * b))                                                                                              \
    X(OP_NEG, 1, (-a))                                                                                                 \
    X(OP_RECIPROCAL, 1, (1 / a))                                                                                       \
    X(OP_NEG_MUL, 2, (-a * b))                                                                                         \
    X(OP_MUL_ADD, 3, (a * b + c))                                                                                      \
    X(OP_MUL_SUB, 3, (a * b - c))                                                                                      \
    X(OP_SUB_MUL, 3, (c - a * b))                                                                                      \
    X(OP_NEG_MUL_SUB, 3, (-a * b - c))

#define OPERATIONS(X)                                                                                                  \
    ARITHMETIC_OPERATIONS(X)                                                                                           \
    X(OP_SQRT, 1, sqrt(a))                                                                                             \
    X(OP_SIN, 1, sin(a))                                                                                               \
    X(OP_COS, 1, cos(a))                                                                                               \
    X(OP_TAN, 1, tan(a))                                                                                               \
    X(OP_ASIN, 1, asin(a))                                                                                             \
    X(OP_ACOS, 1, acos(a))                                                                                             \
    X(OP_ATAN, 1, atan(a))                                                                                             \
    X(OP_ATAN2, 2, atan2(a, b))                                                                                        \
    X(OP_EXP, 1, exp(a))                                                                                               \
    X(OP_LOG, 1, log(a))                                                                                               \
    X(OP_TANH, 1, tanh(a))                                                                                             \
    X(OP_POW, 2, pow(a, b))                                                                                            \
    X(OP_ABS, 1, fabs(a))                                                                                              \
    X(OP_SIGN, 1, (double)((a > 0) - (a < 0)))                                                                         \
    X(OP_FLOOR, 1, floor(a))                                                                                           \
    X(OP_WRAP, 1, wrapped(a, 6.283185307179586))                                                                       \
    X(OP_LESS, 2, (double)(a < b))                                                                                     \
    X(OP_EQUAL, 2, (double)(a == b))                                                                                   \
    X(OP_CHOOSE, 3, (a != 0 ? b : c))                                                                                  \
    X(OP_CURVE, 2, curve_at(curves + (int)b, a))                                                                       \
    X(OP_CATENARY, 3, catenary_root(a, b, c))                                                                          \
    X(OP_COPY, 1, (a))

// A tape can also work on four numbers at once, with the arithmetic above and with these.
typedef double Quad __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double))));
#define QUAD_SQRT(a) ((Quad){sqrt((a)[0]), sqrt((a)[1]), sqrt((a)[2]), sqrt((a)[3])})
#define QUAD_OPERATIONS(X) ARITHMETIC_OPERATIONS(X) X(OP_SQRT, 1, QUAD_SQRT(a))

#define OPERATION_NAME(name, operands, value) name,
typedef enum Operation {
    OPERATIONS(OPERATION_NAME) OPERATION_COUNT,
    OP_SPLAT, // a quad of one number
    OP_PACK,  // a quad of four
    OP_CONSTANT,
    OP_VARIABLE
} Operation;

#endif
