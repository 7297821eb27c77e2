#include "graph/spline.h"

typedef double Piece[4];

// Second derivatives at the knots, zero at the ends, by elimination down the tridiagonal system.
static double *bends(Arena *arena, const double *x, const double *y, int count) {
    double *bend = NEW(arena, double, count), *upper = NEW(arena, double, count);
    for (int i = 1; i < count - 1; i++) {
        double left = x[i] - x[i - 1], right = x[i + 1] - x[i];
        double pivot = 2 * (left + right) - left * upper[i - 1];
        upper[i] = right / pivot;
        bend[i] = (6 * ((y[i + 1] - y[i]) / right - (y[i] - y[i - 1]) / left) - left * bend[i - 1]) / pivot;
    }
    for (int i = count - 2; i > 0; i--)
        bend[i] -= upper[i] * bend[i + 1];
    return bend;
}

static Piece *spline_pieces(Arena *arena, const double *x, const double *y, int count) {
    const double *bend = bends(arena, x, y, count);
    Piece *pieces = NEW(arena, Piece, count + 1);
    for (int i = 0; i < count - 1; i++) {
        double width = x[i + 1] - x[i], chord = (y[i + 1] - y[i]) / width, *piece = pieces[i + 1];
        piece[0] = y[i];
        piece[1] = chord - width * (2 * bend[i] + bend[i + 1]) / 6;
        piece[2] = bend[i] / 2;
        piece[3] = (bend[i + 1] - bend[i]) / (6 * width);
        pieces[count][1] = chord + width * bend[i] / 6;
    }
    pieces[0][0] = y[0];
    pieces[0][1] = pieces[1][1];
    pieces[count][0] = y[count - 1];
    return pieces;
}

int spline_create(Graph *graph, const double *x, const double *y, int count) {
    int first = graph->curves.count;
    Piece *pieces = spline_pieces(graph->arena, x, y, count);
    for (int order = 0; order < 4; order++) {
        *PUSH(graph->arena, graph->curves) =
            (Curve){count, x, (const Piece *)pieces, order < 3 ? first + order + 1 : -1};
        Piece *derivative = NEW(graph->arena, Piece, count + 1);
        for (int i = 0; i <= count; i++)
            for (int power = 1; power < 4; power++)
                derivative[i][power - 1] = power * pieces[i][power];
        pieces = derivative;
    }
    return first;
}
