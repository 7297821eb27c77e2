// Lays a program out as a tape: groups of one operation, as long as can be, and a place for every result.
#include "graph/program.h"

enum {
    KINDS = 2 * OP_CONSTANT // each operation on numbers, and on quads
};

typedef struct NodeProgress {
    int slot;    // or -1
    int waiting; // operands not yet computed
    int unread;  // uses still to come
} NodeProgress;

typedef struct Schedule {
    TapeMemory *memory;
    Arena *arena;
    const Instruction *instructions;
    NodeProgress *progress;
    Users users;
    LIST(int) ready[KINDS];
    LIST(int) vacant[2]; // places of numbers and of quads that nothing reads any more
    Tape tape;
} Schedule;

static int place_given(Schedule *schedule, const Instruction *given) {
    if (given->lanes == 1) {
        if (given->given->slot < 0)
            tape_settle(schedule->memory, given->given, given->given->slot = tape_reserve_one(schedule->memory));
        return given->given->slot;
    }
    int first = tape_reserve(schedule->memory, QUAD_LANES);
    for (int lane = 0; lane < QUAD_LANES; lane++) {
        tape_settle(schedule->memory, schedule->instructions[given->operands[lane].instruction].given, first + lane);
    }
    return first;
}

static void make_ready(Schedule *schedule, int index) {
    const Instruction *instruction = &schedule->instructions[index];
    *PUSH(schedule->arena, schedule->ready[2 * instruction->operation + (instruction->lanes > 1)]) = index;
}

static void admit(Schedule *schedule, int index) {
    const Instruction *instruction = &schedule->instructions[index];
    NodeProgress *progress = &schedule->progress[index];
    *progress = (NodeProgress){-1, .unread = instruction->uses};
    if (!instruction->uses || is_given(instruction))
        return;
    for (int k = 0; k < instruction->operand_count; k++) {
        int source = instruction->operands[k].instruction;
        if (!is_given(&schedule->instructions[source]))
            progress->waiting++;
        else if (schedule->progress[source].slot < 0)
            schedule->progress[source].slot = place_given(schedule, &schedule->instructions[source]);
    }
    if (!progress->waiting)
        make_ready(schedule, index);
}

// Places are used again, the latest first, so that a long tape stays in the fastest cache.
static int temporary_slot(Schedule *schedule, bool quad) {
    if (schedule->vacant[quad].count)
        return schedule->vacant[quad].items[--schedule->vacant[quad].count];
    return quad ? tape_reserve(schedule->memory, QUAD_LANES) : tape_reserve_one(schedule->memory);
}

static void emit(Schedule *schedule, int index) {
    const Instruction *instruction = &schedule->instructions[index];
    for (int k = 0; k < instruction->operand_count; k++) {
        int source = instruction->operands[k].instruction, slot = schedule->progress[source].slot;
        if (--schedule->progress[source].unread == 0 && slot >= schedule->tape.first_temporary)
            *PUSH(schedule->arena, schedule->vacant[schedule->instructions[source].lanes > 1]) = slot;
    }
    if (schedule->progress[index].slot < 0)
        schedule->progress[index].slot = temporary_slot(schedule, instruction->lanes > 1);
    *PUSH(schedule->arena, schedule->tape.places) = (uint32_t)schedule->progress[index].slot;
    for (int k = 0; k < instruction->operand_count; k++)
        *PUSH(schedule->arena, schedule->tape.places) =
            (uint32_t)(schedule->progress[instruction->operands[k].instruction].slot + instruction->operands[k].lane);
    for (int at = schedule->users.first[index]; at < schedule->users.first[index + 1]; at++)
        if (--schedule->progress[schedule->users.items[at]].waiting == 0)
            make_ready(schedule, schedule->users.items[at]);
}

// Emits every instruction of the commonest kind that is ready, or becomes so on the way. Gives false at the end.
static bool emit_group(Schedule *schedule) {
    int kind = 0;
    for (int other = 1; other < KINDS; other++)
        kind = schedule->ready[other].count > schedule->ready[kind].count ? other : kind;
    if (!schedule->ready[kind].count)
        return false;
    for (int next = 0; next < schedule->ready[kind].count; next++)
        emit(schedule, schedule->ready[kind].items[next]);
    *PUSH(schedule->arena, schedule->tape.groups) =
        (OperationGroup){(Operation)(kind / 2), kind % 2 ? QUAD_LANES : 1, schedule->ready[kind].count};
    schedule->ready[kind].count = 0;
    return true;
}

Tape scheduled(TapeMemory *memory, const Program *program) {
    Schedule schedule = {memory, program->arena, program->instructions.items,
                         NEW(program->arena, NodeProgress, program->instructions.count),
                         .users = program_users(program)};
    for (int i = 0; i < program->instructions.count; i++)
        admit(&schedule, i);
    FOR_EACH (output, program->outputs)
        schedule.progress[output->value.instruction].slot = output->slot;
    schedule.tape.first_temporary = memory->initial.count;
    while (emit_group(&schedule)) {
    }
    return schedule.tape;
}
