#include "graph/program.h"

Program program_create(Arena *arena, int capacity) {
    return (Program){arena, .instructions = {NEW(arena, Instruction, capacity + 1), 0, capacity + 1}};
}

Operand program_add(Program *program, Instruction instruction) {
    instruction.uses = 0;
    *PUSH(program->arena, program->instructions) = instruction;
    return (Operand){program->instructions.count - 1, 0};
}

void program_count_uses(Program *program) {
    Instruction *instructions = program->instructions.items;
    FOR_EACH (output, program->outputs)
        instructions[output->value.instruction].uses++;
    for (int i = program->instructions.count - 1; i >= 0; i--)
        for (int k = 0; instructions[i].uses && k < instructions[i].operand_count; k++)
            instructions[instructions[i].operands[k].instruction].uses++;
}

void program_finish(Program *program, const Program *old, const Operand *results) {
    FOR_EACH (output, old->outputs) {
        Operand value = results[output->value.instruction];
        value.lane += output->value.lane;
        *PUSH(program->arena, program->outputs) = (ProgramOutput){value, output->slot};
    }
    program_count_uses(program);
}

Users program_users(const Program *program) {
    int count = program->instructions.count;
    int *first = NEW(program->arena, int, count + 2);
    FOR_EACH (user, program->instructions)
        for (int k = 0; user->uses && k < user->operand_count; k++)
            first[user->operands[k].instruction + 2]++;
    for (int i = 2; i < count + 2; i++)
        first[i] += first[i - 1];
    int *items = NEW(program->arena, int, first[count + 1]);
    for (int i = 0; i < count; i++) {
        const Instruction *user = &program->instructions.items[i];
        for (int k = 0; user->uses && k < user->operand_count; k++)
            items[first[user->operands[k].instruction + 1]++] = i;
    }
    return (Users){first, items};
}
