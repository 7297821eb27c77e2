// Expressions as flat lists of instructions over one array of doubles, in groups of one operation.
#ifndef GRAPH_TAPE_H
#define GRAPH_TAPE_H

#include "graph/graph.h"

#include <stdio.h>

typedef struct OperationGroup {
    Operation operation;
    int lanes; // 1, or 4 for quads
    int count;
} OperationGroup;

typedef struct Tape {
    LIST(OperationGroup) groups;
    LIST(uint32_t) places; // in the memory: each instruction's result, then its operands
    int first_temporary;   // places from this one on hold intermediate values, not outputs
} Tape;

typedef struct TapeOutput {
    Expr value;
    int slot;
} TapeOutput;
typedef LIST(TapeOutput) TapeOutputs;

// Lays out the memory that a family of tapes shares. Every variable must be given its place before a tape uses it.
typedef struct TapeMemory {
    Graph *graph;
    unsigned settled_kinds; // variables that seldom change: what depends on these alone moves to the set-up tape
    LIST(double) initial;   // constants, variables' nominal values, and zeros
    TapeOutputs settled;
} TapeMemory;

// `count` zeroed places, aligned for vectors.
int tape_reserve(TapeMemory *memory, int count);

// Gives variables consecutive places, and returns the first.
int tape_place(TapeMemory *memory, const Expr *variables, int count);

// Outputs that are constant or settled are written once, so nothing else may write to an output's place.
// Only a tape that is run `often` is worth the search for like parts.
Tape tape_build(TapeMemory *memory, TapeOutputs outputs, bool often);

// Build this tape last. It must run before the others, and again when a settled variable changes.
Tape tape_build_setup(TapeMemory *memory);

typedef void TapeRunner(const Tape *tape, double *memory, const Curve *curves);
TapeRunner *tape_runner(void);

int operand_count(Operation operation);

// Sets written[place] for each of its outputs.
void tape_mark_outputs(const Tape *tape, bool *written);

// Prints `static void NAME(double *memory, const Curve *curves)`, which needs graph/operations.h and the preamble.
// Without `vectors`, each lane of a quad is a number of its own.
void tape_print_preamble(FILE *out);
void tape_print(FILE *out, const Tape *tape, const char *name, bool vectors, Arena *scratch);

uint64_t tape_hash(uint64_t hash, const Tape *tape);

#endif
