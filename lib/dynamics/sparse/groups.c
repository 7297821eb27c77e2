// Finds the groups of states that nothing couples, by union-find.
#include "dynamics/sparse/sparse.h"

// Nodes are the variables, and then the entries of a joint vector. Each points towards the least of its group.
static int root_of(int *parents, int node) {
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

static void join(int *parents, int one, int other) {
    one = root_of(parents, one);
    other = root_of(parents, other);
    parents[one > other ? one : other] = one > other ? other : one;
}

static void join_rows(int *parents, const SparseMatrix *matrix, int first_row, int first_column) {
    for (int i = 0; i < matrix->rows; i++)
        for (int at = matrix->starts[i]; at < matrix->ends[i]; at++)
            join(parents, first_row + i, first_column + matrix->columns[at]);
}

static void join_mechanics(int *parents, const Motion *motion, const SparseWork *work) {
    const Shape *shape = &motion->shape;
    int joint = variable_count(shape);
    for (int i = 0; i < shape->coordinates; i++) {
        join(parents, i, shape->coordinates + i);
        join(parents, i, joint + i);
    }
    join_rows(parents, &work->slips, joint, 0);
    join_rows(parents, &work->solve.lower, joint, joint);
    join_rows(parents, &work->residuals.matrix, joint, 0);
    join_rows(parents, &work->extras.matrix, 0, 0);
    for (int of_rates = 0; of_rates < 2; of_rates++)
        join_rows(parents, &work->errors[of_rates].matrix, joint, 0);
}

static Partition partition(Arena *arena, int *group, int size, int groups) {
    Partition sorted = {
        size, NEW(arena, int, groups), NEW(arena, int, groups), NEW(arena, int, size), group, NEW(arena, int, size), 0};
    for (int i = 0; i < size; i++)
        sorted.slot[i] = sorted.ends[group[i]]++;
    for (int k = 0; k < groups; k++) {
        sorted.largest = sorted.ends[k] > sorted.largest ? sorted.ends[k] : sorted.largest;
        sorted.starts[k] = k ? sorted.ends[k - 1] : 0;
        sorted.ends[k] += sorted.starts[k];
    }
    for (int i = 0; i < size; i++)
        sorted.members[sorted.starts[group[i]] + sorted.slot[i]] = i;
    return sorted;
}

// What touches no state, such as the padding of a joint vector, goes with the first group.
static StateGroups sort_into_groups(Arena *arena, const Shape *shape, int *parents) {
    int variables = variable_count(shape), nodes = variables + joint_width(shape), count = 0;
    int *group = NEW(arena, int, nodes);
    for (int i = 0; i < nodes; i++)
        group[i] = root_of(parents, i) == i && i < shape->states ? count++ : group[root_of(parents, i)];
    return (StateGroups){count, partition(arena, group, shape->states, count),
                         partition(arena, group, variables, count),
                         partition(arena, group + variables, joint_width(shape), count)};
}

// A reading ties together the states that it depends on. Other couplings, such as a covariance that the host
// has set, are found at each step by ties_groups().
StateGroups find_groups(Arena *arena, const Motion *motion, const SparseWork *work) {
    int nodes = variable_count(&motion->shape) + joint_width(&motion->shape), *parents = NEW(arena, int, nodes);
    for (int i = 0; i < nodes; i++)
        parents[i] = i;
    join_mechanics(parents, motion, work);
    const Probe *readings = &motion->model->readings;
    for (const ProbeRow *row = readings->rows; row < readings->rows + readings->count; row++)
        for (int k = 1; k < row->count; k++)
            join(parents, row->columns[0], row->columns[k]);
    return sort_into_groups(arena, &motion->shape, parents);
}

StateGroups one_group(Arena *arena, const Shape *shape) {
    return sort_into_groups(arena, shape, NEW(arena, int, variable_count(shape) + joint_width(shape)));
}
