#include "linalg/sparse.h"

#include <string.h>

static SparseMatrix counted(SparseMatrix matrix) {
    matrix.count = matrix.first_row = 0;
    for (int i = 0; i < matrix.rows; i++) {
        matrix.count += matrix.ends[i] - matrix.starts[i];
        matrix.first_row += !matrix.count;
    }
    return matrix;
}

SparseMatrix sparse_matrix(int rows, const int *starts, const int *columns, double *values) {
    return counted((SparseMatrix){rows, .starts = starts, .ends = starts + 1, .columns = columns, .values = values});
}

SparseMatrix sparse_columns(Arena *arena, SparseMatrix matrix, int first, int end) {
    int *starts = NEW(arena, int, matrix.rows), *ends = NEW(arena, int, matrix.rows);
    for (int i = 0; i < matrix.rows; i++) {
        starts[i] = ends[i] = matrix.starts[i];
        for (int at = matrix.starts[i]; at < matrix.ends[i]; at++) {
            starts[i] += matrix.columns[at] < first;
            ends[i] += matrix.columns[at] < end;
        }
    }
    matrix.starts = starts;
    matrix.ends = ends;
    return counted(matrix);
}

SparseMatrix sparse_plan(Arena *arena, int rows, int columns, const bool *used, DenseRows dense) {
    int *starts = NEW(arena, int, rows + 1);
    LIST(int) entries = {0};
    for (int i = 0; i < rows; i++) {
        for (int j = 0; i >= dense.first && i < dense.end && j < columns; j++)
            if (used[dense.at + (i - dense.first) * dense.stride + j])
                *PUSH(arena, entries) = j;
        starts[i + 1] = entries.count;
    }
    PUSH(arena, entries); // so that a matrix without entries has an array too
    return sparse_matrix(rows, starts, entries.items, NEW(arena, double, entries.count));
}

void sparse_gather(SparseMatrix *matrix, const double *values, DenseRows dense) {
    values += dense.at;
    for (int i = dense.first; i < dense.end; i++, values += dense.stride)
        for (int at = matrix->starts[i]; at < matrix->ends[i]; at++)
            matrix->values[at] = values[matrix->columns[at]];
}

// ---- The plan of a factorisation ----

typedef struct Ordering {
    ptrdiff_t size;
    bool *linked; // gains the entries that elimination fills in
    char *stages; // 1 for an early unknown, 2 for a late one, and 0 once it is eliminated
    int *degrees; // links to unknowns that are not
    int *neighbours;
} Ordering;

static int least_linked(const Ordering *ordering) {
    int best = -1;
    for (int i = 0; i < ordering->size; i++) {
        int later = best < 0 ? -1 : ordering->stages[i] - ordering->stages[best];
        if (ordering->stages[i] && (later < 0 || (!later && ordering->degrees[i] < ordering->degrees[best])))
            best = i;
    }
    return best;
}

// Its neighbours become each other's. Gives their number.
static int eliminate(Ordering *ordering, int unknown) {
    int count = 0, *neighbours = ordering->neighbours;
    ordering->stages[unknown] = 0;
    for (int i = 0; i < ordering->size; i++)
        if (ordering->stages[i] && ordering->linked[unknown * ordering->size + i])
            neighbours[count++] = i;
    for (int i = 0; i < count; i++) {
        bool *links = ordering->linked + neighbours[i] * ordering->size;
        ordering->degrees[neighbours[i]]--;
        for (int j = 0; j < count; j++) {
            ordering->degrees[neighbours[i]] += j != i && !links[neighbours[j]];
            links[neighbours[j]] = true;
        }
    }
    return count;
}

// Each unknown's links to those before it in the order, or to those after it.
static SparseMatrix triangle(Arena *arena, const Ldl *ldl, const Ordering *ordering, int entries, bool before) {
    int *starts = NEW(arena, int, ordering->size + 1), *columns = NEW(arena, int, entries + 1), count = 0;
    for (int i = 0; i < ordering->size; starts[++i] = count) {
        bool passed = false;
        for (int k = 0; k < ldl->count; k++) {
            passed |= ldl->order[k] == i;
            if (ldl->order[k] != i && passed != before && ordering->linked[i * ordering->size + ldl->order[k]])
                columns[count++] = ldl->order[k];
        }
    }
    return sparse_matrix((int)ordering->size, starts, columns, NULL);
}

// Both triangles list their entries in the order of elimination, so one sweep pairs them.
static const int *pair_entries(Arena *arena, const Ldl *ldl) {
    int *mirror = NEW(arena, int, ldl->lower.count + 1), *paired = NEW(arena, int, ldl->lower.rows);
    for (int k = 0; k < ldl->count; k++) {
        for (int at = ldl->lower.starts[ldl->order[k]]; at < ldl->lower.ends[ldl->order[k]]; at++) {
            int column = ldl->lower.columns[at];
            mirror[ldl->upper.starts[column] + paired[column]++] = at;
        }
    }
    return mirror;
}

Ldl ldl_plan(Arena *arena, bool *linked, int early, int late) {
    int first_late = PADDED(early), size = first_late + PADDED(late);
    Ordering ordering = {size, linked, NEW(arena, char, size), NEW(arena, int, size), NEW(arena, int, size)};
    memset(ordering.stages, 1, (size_t)early);
    memset(ordering.stages + first_late, 2, (size_t)late);
    for (ptrdiff_t i = 0; i < size; i++)
        for (ptrdiff_t j = 0; j < size; j++)
            ordering.degrees[i] += j != i && linked[i * size + j];
    int *order = NEW(arena, int, size), entries = 0;
    Ldl ldl = {.early = early, .order = order, .scratch = NEW(arena, double, size)};
    for (int next; (next = least_linked(&ordering)) >= 0;) {
        int neighbours = eliminate(&ordering, order[ldl.count++] = next);
        entries += neighbours;
        ldl.work += neighbours * (neighbours + 3.0) / 2;
    }
    ldl.lower = triangle(arena, &ldl, &ordering, entries, true);
    ldl.upper = triangle(arena, &ldl, &ordering, entries, false);
    ldl.late = sparse_columns(arena, ldl.lower, first_late, size);
    ldl.mirror = pair_entries(arena, &ldl);
    return ldl_twin(arena, &ldl);
}

static size_t value_count(const Ldl *ldl) {
    return 2 * ((size_t)ldl->lower.count + (size_t)ldl->lower.rows);
}

// The values are one block, which begins with the lower triangle's.
Ldl ldl_twin(Arena *arena, const Ldl *ldl) {
    Ldl twin = *ldl;
    twin.lower.values = NEW(arena, double, value_count(ldl));
    twin.late.values = twin.lower.values;
    twin.upper.values = twin.lower.values + ldl->lower.count;
    twin.pivots = twin.upper.values + ldl->lower.count;
    twin.inverses = twin.pivots + ldl->lower.rows;
    return twin;
}

void ldl_copy(Ldl *twin, const Ldl *ldl) {
    memcpy(twin->lower.values, ldl->lower.values, sizeof(double) * value_count(ldl));
}

// ---- Factoring and solving ----

// With u = L D, row i has  u_ik = K_ik - sum of u_ij L_kj  over the j before k. `scratch` holds it, and is left zero.
static void factor_row(Ldl *ldl, int i) {
    const int *columns = ldl->lower.columns, first = ldl->lower.starts[i], end = ldl->lower.ends[i];
    double *values = ldl->lower.values, *scaled = ldl->scratch, pivot = ldl->pivots[i];
    for (int at = first; at < end; at++) {
        int k = columns[at];
        scaled[k] = values[at] + sparse_row_dot(sparse_row(&ldl->lower, k), scaled);
        values[at] = -scaled[k] * ldl->inverses[k];
        pivot += scaled[k] * values[at];
    }
    for (int at = first; at < end; at++)
        scaled[columns[at]] = 0;
    ldl->pivots[i] = pivot;
    ldl->inverses[i] = pivot == 0 ? 0 : 1 / pivot;
}

void ldl_factor(Ldl *ldl) {
    for (int k = 0; k < ldl->count; k++)
        factor_row(ldl, ldl->order[k]);
    for (int at = 0; at < ldl->upper.count; at++)
        ldl->upper.values[at] = ldl->lower.values[ldl->mirror[at]];
}

void ldl_solve(const Ldl *ldl, double *vector) {
    for (const int *i = ldl->order; i < ldl->order + ldl->count; i++)
        vector[*i] += sparse_row_dot(sparse_row(&ldl->lower, *i), vector);
    for (int k = ldl->count - 1; k >= 0; k--) {
        int i = ldl->order[k];
        vector[i] = vector[i] * ldl->inverses[i] + sparse_row_dot(sparse_row(&ldl->upper, i), vector);
    }
}
