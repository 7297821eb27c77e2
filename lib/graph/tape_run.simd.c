// The tape's interpreter: one dispatch for each group. Its wide build has quads in one register, and fused
// multiply-adds.
#include "graph/tape.h"
#include "linalg/simd.h"

TapeRunner tape_run_narrow, tape_run_wide;

#define PLACE(Type, k) (*(Type *)(memory + next[k]))

#define EXECUTE(Type, operands, value)                                                                                 \
    {                                                                                                                  \
        const Type a = PLACE(Type, 1), b = (operands) > 1 ? PLACE(Type, 2) : a,                                        \
                   c = (operands) > 2 ? PLACE(Type, 3) : a;                                                            \
        (void)b, (void)c;                                                                                              \
        PLACE(Type, 0) = value;                                                                                        \
        next += 1 + (operands);                                                                                        \
    }

// Running two instructions in each iteration halves the loop's overhead.
#define RUN(name, operands, value)                                                                                     \
    case 2 * (name):                                                                                                   \
        if (count & 1)                                                                                                 \
            EXECUTE(double, operands, value)                                                                           \
        for (count /= 2; count; count--) {                                                                             \
            EXECUTE(double, operands, value)                                                                           \
            EXECUTE(double, operands, value)                                                                           \
        }                                                                                                              \
        break;

#define RUN_QUADS(name, operands, value)                                                                               \
    case 2 * (name) + 1:                                                                                               \
        for (; count; count--)                                                                                         \
            EXECUTE(Quad, operands, value)                                                                             \
        break;

void SIMD_NAME(tape_run)(const Tape *tape, double *memory, const Curve *curves) {
    const uint32_t *next = tape->places.items;
    FOR_EACH (group, tape->groups) {
        unsigned count = (unsigned)group->count;
        switch (2 * group->operation + (group->lanes > 1)) {
            OPERATIONS(RUN)
            QUAD_OPERATIONS(RUN_QUADS)
        case 2 * OP_SPLAT + 1:
            for (; count; count--, next += 2)
                PLACE(Quad, 0) = (Quad){memory[next[1]], memory[next[1]], memory[next[1]], memory[next[1]]};
            break;
        case 2 * OP_PACK + 1:
            for (; count; count--, next += 5)
                PLACE(Quad, 0) = (Quad){memory[next[1]], memory[next[2]], memory[next[3]], memory[next[4]]};
            break;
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
