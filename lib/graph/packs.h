// Like parts, such as the lines that hold one body, run the same instructions on different numbers. A pack is four such
// instructions that can run as one, as in the superword parallelism of Larsen and Amarasinghe (2000).
#ifndef GRAPH_PACKS_H
#define GRAPH_PACKS_H

#include "graph/program.h"

// Instructions of one operation. One may fill several lanes.
typedef struct Pack {
    int members[QUAD_LANES];
    int operands[2][QUAD_LANES]; // in a sum or a product, a lane's two may have been swapped
} Pack;

typedef struct Packs {
    LIST(Pack) list;
    int *numbers; // of each instruction's pack, from 1; or 0
    int *order;   // all instructions, each after its operands, with like ones close together
} Packs;

Packs choose_packs(const Program *program);

static inline const Pack *pack_of(const Packs *packs, int instruction) {
    return packs->numbers[instruction] ? &packs->list.items[packs->numbers[instruction] - 1] : NULL;
}

#endif
