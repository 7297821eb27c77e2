// The tape's interpreter: one dispatch per run. Its wide build is for the fused multiply-add.
#include "graph/tape.h"
#include "linalg/simd.h"

TapeRunner tape_run_narrow, tape_run_wide;

#define EXECUTE(operands, value)                                                                                       \
    {                                                                                                                  \
        const double a = memory[next->a], b = (operands) > 1 ? memory[next->b] : 0,                                    \
                     c = (operands) > 2 ? memory[next->c] : 0;                                                         \
        (void)b, (void)c;                                                                                              \
        memory[next++->result] = value;                                                                                \
    }

// Two instructions a turn halve the loop's own cost.
#define RUN(name, operands, value)                                                                                     \
    case name:                                                                                                         \
        if (run->count & 1)                                                                                            \
            EXECUTE(operands, value)                                                                                   \
        while (next != end) {                                                                                          \
            EXECUTE(operands, value)                                                                                   \
            EXECUTE(operands, value)                                                                                   \
        }                                                                                                              \
        break;

void SIMD_NAME(tape_run)(const Tape *tape, double *memory, const Curve *curves) {
    const Instruction *next = tape->instructions.items;
    FOR_EACH (run, tape->runs) {
        const Instruction *end = next + run->count;
        switch (run->operation) {
            OPERATIONS(RUN)
        default:
            __builtin_unreachable();
        }
    }
}

#ifndef SIMD_WIDE
TapeRunner *tape_runner(void) {
    return SIMD_CHOICE(tape_run);
}
#endif
