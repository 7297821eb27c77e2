// Finds the parts of a model that never touch.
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

static Groups sort_into_groups(Arena *arena, const Shape *shape, int *parents) {
    int variables = variable_count(shape), *sizes = NEW(arena, int, variables);
    Groups groups = {.starts = NEW(arena, int, variables + 1),
                     .states = NEW(arena, int, variables),
                     .members = NEW(arena, int, variables),
                     .group = NEW(arena, int, variables),
                     .slot = NEW(arena, int, variables)};
    for (int i = 0; i < variables; i++) {
        int root = root_of(parents, i), group = groups.group[i] = root == i ? groups.count++ : groups.group[root];
        groups.slot[i] = sizes[group]++;
        groups.states[group] += i < shape->states;
    }
    for (int group = 0; group < groups.count; group++) {
        groups.starts[group + 1] = groups.starts[group] + sizes[group];
        groups.most_states = groups.states[group] > groups.most_states ? groups.states[group] : groups.most_states;
        groups.most_variables = sizes[group] > groups.most_variables ? sizes[group] : groups.most_variables;
    }
    for (int i = 0; i < variables; i++)
        groups.members[groups.starts[groups.group[i]] + groups.slot[i]] = i;
    return groups;
}

// A reading ties together the states that it depends on. Whatever else may tie two groups, such as a host's own
// covariance, is seen in the covariance itself.
Groups find_groups(Arena *arena, const Motion *motion, const SparseWork *work) {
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

Groups one_group(Arena *arena, const Shape *shape) {
    return sort_into_groups(arena, shape, NEW(arena, int, variable_count(shape)));
}
