// A tape in the making: its instructions, each after its operands, with no order or places chosen yet.
// tape.c lists them, vectorize.c and fuse.c each rewrite the list into a shorter one, and schedule.c lays it out.
#ifndef GRAPH_PROGRAM_H
#define GRAPH_PROGRAM_H

#include "graph/tape.h"

enum {
    QUAD_LANES = 4
};

// An instruction's result, or one lane of it.
typedef struct Operand {
    int instruction, lane;
} Operand;

// What the tape reads but does not compute is an OP_VARIABLE, or an OP_CONSTANT if it is constant or settled. A quad of
// the latter has its four as operands.
typedef struct Instruction {
    Operation operation;
    int lanes, operand_count;
    Operand operands[QUAD_LANES];
    Expr given; // the term, if it is one number that is not computed
    int uses;   // by outputs, and by instructions that are used
} Instruction;

typedef struct ProgramOutput {
    Operand value;
    int slot;
} ProgramOutput;

typedef struct Program {
    Arena *arena;
    LIST(Instruction) instructions;
    LIST(ProgramOutput) outputs;
} Program;

static inline bool is_given(const Instruction *instruction) {
    return instruction->operation >= OP_CONSTANT;
}

// With room for about that many instructions.
Program program_create(Arena *arena, int capacity);
Operand program_add(Program *program, Instruction instruction);

void program_count_uses(Program *program);

// Ends a rewriting: takes over the outputs of the old program, whose instructions' results are now `results`.
void program_finish(Program *program, const Program *old, const Operand *results);

// The instructions that use instruction i, once for each use, are items[first[i]] up to items[first[i + 1]].
typedef struct Users {
    int *first, *items;
} Users;
Users program_users(const Program *program);

// One place in the memory; and a constant or settled term written to a place once.
int tape_reserve_one(TapeMemory *memory);
void tape_settle(TapeMemory *memory, Expr term, int slot);

Program vectorized(const Program *program); // the same program if it has no like parts
Program fused(const Program *program);
Tape scheduled(TapeMemory *memory, const Program *program);

#endif
