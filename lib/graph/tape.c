// Turns expressions into a tape, and lays out the memory that it runs on.
#include "core/hash.h"
#include "graph/program.h"
#include "linalg/simd.h"

// Quads need places of their own for their constants, so they must bring the cost down to this share.
static const double WORTH_QUADS = 0.9;

// Places beyond the count are zero already. Most of a matrix is zeros, which are thus never written.
static int extend(TapeMemory *memory, int first, int count) {
    if (first + count > memory->initial.capacity) {
        memory->initial.capacity = 2 * (first + count);
        double *larger = NEW(memory->graph->arena, double, memory->initial.capacity);
        for (int i = 0; i < memory->initial.count; i++)
            if (memory->initial.items[i] != 0)
                larger[i] = memory->initial.items[i];
        memory->initial.items = larger;
    }
    memory->initial.count = first + count;
    return first;
}

int tape_reserve_one(TapeMemory *memory) {
    return extend(memory, memory->initial.count, 1);
}

int tape_reserve(TapeMemory *memory, int count) {
    return extend(memory, PADDED(memory->initial.count), PADDED(count));
}

int tape_place(TapeMemory *memory, const Expr *variables, int count) {
    int first = tape_reserve(memory, count);
    for (int i = 0; i < count; i++) {
        variables[i]->slot = first + i;
        memory->initial.items[first + i] = variables[i]->value;
    }
    return first;
}

void tape_settle(TapeMemory *memory, Expr term, int slot) {
    if (term->kinds || term->operands[0])
        *PUSH(memory->graph->arena, memory->settled) = (TapeOutput){term, slot};
    else
        memory->initial.items[slot] = term->value;
}

static bool is_settled(const TapeMemory *memory, Expr term) {
    return !(term->kinds & ~memory->settled_kinds);
}

// With `hoists`, terms that depend only on settled variables count as constants, and the set-up tape computes them.
static Program program_of(TapeMemory *memory, TapeOutputs outputs, bool hoists) {
    Arena *arena = memory->graph->arena;
    Expr *roots = NEW(arena, Expr, outputs.count);
    for (int i = 0; i < outputs.count; i++)
        roots[i] = outputs.items[i].value;
    Exprs order = graph_order(memory->graph, roots, outputs.count);
    Program program = program_create(arena, order.count);
    FOR_EACH (at, order) {
        Expr term = *at;
        bool settled = hoists && is_settled(memory, term), given = settled || !term->operands[0];
        Instruction instruction = {settled ? OP_CONSTANT : term->operation, 1, .given = given ? term : NULL};
        for (int k = 0; !given && operand_of(term, k); k++)
            instruction.operands[instruction.operand_count++].instruction = term->operands[k]->index;
        term->index = program_add(&program, instruction).instruction;
    }
    FOR_EACH (output, outputs) {
        if (hoists && is_settled(memory, output->value))
            tape_settle(memory, output->value, output->slot);
        else
            *PUSH(arena, program.outputs) = (ProgramOutput){{output->value->index, 0}, output->slot};
    }
    program_count_uses(&program);
    return program;
}

// An instruction can write straight to one output. Any other needs a copy.
static Program with_copies(Program program) {
    bool *taken = NEW(program.arena, bool, program.instructions.count);
    FOR_EACH (output, program.outputs) {
        int index = output->value.instruction;
        const Instruction *source = &program.instructions.items[index];
        if (taken[index] || is_given(source) || source->lanes > 1) {
            output->value = program_add(&program, (Instruction){OP_COPY, 1, 1, .operands = {output->value}});
            program.instructions.items[output->value.instruction].uses = 1;
        }
        taken[index] = true;
    }
    return program;
}

// Counts loads and stores, which decide the interpreter's speed.
static int cost_of(const Program *program) {
    int cost = 0;
    FOR_EACH (instruction, program->instructions)
        cost += instruction->uses && !is_given(instruction) ? 1 + instruction->operand_count : 0;
    return cost;
}

Tape tape_build(TapeMemory *memory, TapeOutputs outputs, bool often) {
    Program plain = program_of(memory, outputs, true), packed = often ? vectorized(&plain) : plain;
    Program numbers = with_copies(fused(&plain));
    Program quads = packed.instructions.items != plain.instructions.items ? with_copies(fused(&packed)) : numbers;
    return scheduled(memory, cost_of(&quads) < WORTH_QUADS * cost_of(&numbers) ? &quads : &numbers);
}

Tape tape_build_setup(TapeMemory *memory) {
    Program program = with_copies(program_of(memory, memory->settled, false));
    return scheduled(memory, &program);
}

int operand_count(Operation operation) {
#define OPERANDS_OF(name, operands, value) operands,
    static const int COUNTS[] = {OPERATIONS(OPERANDS_OF)[OP_SPLAT] = 1, [OP_PACK] = QUAD_LANES};
    return COUNTS[operation];
}

void tape_mark_outputs(const Tape *tape, bool *written) {
    const uint32_t *place = tape->places.items;
    FOR_EACH (group, tape->groups)
        for (int i = 0; i < group->count; i++, place += 1 + operand_count(group->operation))
            written[*place] |= *place < (uint32_t)tape->first_temporary;
}

uint64_t tape_hash(uint64_t hash, const Tape *tape) {
    hash = hash_bytes(hash, tape->groups.items, (size_t)tape->groups.count * sizeof(OperationGroup));
    return hash_bytes(hash, tape->places.items, (size_t)tape->places.count * sizeof(uint32_t));
}
