// Rewrites a program with one instruction on quads for each pack.
//
// Every instruction is first copied as it is. Once all of a pack's members are copied, their operands are too, and a
// quad replaces the members for all later users. So no choice of packs can make a cyclic dependency. Most of the copies
// end up unused.
#include "graph/packs.h"

#include <stdlib.h>
#include <string.h>

// A term of a sum, in the new program: one number, or some lanes of a quad. A lane's sign is 0 if it is not taken.
typedef struct Addend {
    Operand value;
    int signs[QUAD_LANES];
} Addend;

typedef struct Vectorizer {
    const Instruction *old;
    Packs packs;
    Program program;
    Operand *results; // of the old instructions
    int *copied;      // for each pack, how many of its lanes have been copied
    int *gathered;    // for each old instruction, the last quad that was gathered with it in lane 0; or 0
    bool *inner;      // for each old instruction: it is a sum whose only user is a sum, and neither is in a pack
    LIST(Addend) addends, pending;
} Vectorizer;

static bool has_quad_form(Operation operation) {
    return operation <= OP_SQRT;
}

// A pack's result if the lanes are its members, and otherwise a quad gathered from four numbers.
static Operand quad_of(Vectorizer *work, const int lanes[QUAD_LANES]) {
    const Pack *pack = pack_of(&work->packs, lanes[0]);
    if (pack && has_quad_form(work->old[lanes[0]].operation) && !memcmp(pack->members, lanes, sizeof pack->members))
        return work->results[lanes[0]];
    Instruction quad = {OP_PACK, QUAD_LANES, .operand_count = QUAD_LANES};
    bool same = true, constant = true;
    for (int lane = 0; lane < QUAD_LANES; lane++) {
        quad.operands[lane] = work->results[lanes[lane]];
        same &= lanes[lane] == lanes[0];
        constant &= work->old[lanes[lane]].operation == OP_CONSTANT;
    }
    quad.operation = constant ? OP_CONSTANT : same ? OP_SPLAT : OP_PACK;
    quad.operand_count = quad.operation == OP_SPLAT ? 1 : QUAD_LANES;
    int *last = &work->gathered[lanes[0]];
    if (!*last || memcmp(work->program.instructions.items[*last].operands, quad.operands, sizeof quad.operands) != 0)
        *last = program_add(&work->program, quad).instruction;
    return (Operand){*last, 0};
}

static void add_to_pack(Vectorizer *work, int index, const Pack *pack) {
    int *copied = &work->copied[pack - work->packs.list.items];
    for (int lane = 0; lane < QUAD_LANES; lane++)
        *copied += pack->members[lane] == index;
    Instruction instruction = work->old[index];
    if (*copied < QUAD_LANES || !has_quad_form(instruction.operation))
        return;
    instruction.lanes = QUAD_LANES;
    for (int side = 0; side < instruction.operand_count; side++)
        instruction.operands[side] = quad_of(work, pack->operands[side]);
    int quad = program_add(&work->program, instruction).instruction;
    for (int lane = QUAD_LANES - 1; lane >= 0; lane--)
        work->results[pack->members[lane]] = (Operand){quad, lane};
}

// ---- Sums over the parts. Where each part adds several terms, those are added up as quads first. ----

static bool is_loose_sum(const Vectorizer *work, int index) {
    return (work->old[index].operation == OP_ADD || work->old[index].operation == OP_SUB) &&
           !pack_of(&work->packs, index);
}

static int by_instruction(const void *first, const void *second) {
    return ((const Addend *)first)->value.instruction - ((const Addend *)second)->value.instruction;
}

// Leaves one addend for each new instruction that the sum takes from. Gives false if it takes a number twice.
static bool list_addends(Vectorizer *work, int sum) {
    work->addends.count = 0;
    *PUSH(work->program.arena, work->pending) = (Addend){{sum, 0}, {1}};
    while (work->pending.count) {
        Addend next = work->pending.items[--work->pending.count];
        const Instruction *old = &work->old[next.value.instruction];
        if (next.value.instruction == sum || work->inner[next.value.instruction]) {
            *PUSH(work->program.arena, work->pending) = (Addend){old->operands[0], {next.signs[0]}};
            *PUSH(work->program.arena, work->pending) =
                (Addend){old->operands[1], {old->operation == OP_SUB ? -next.signs[0] : next.signs[0]}};
            continue;
        }
        Operand result = work->results[next.value.instruction];
        Addend addend = {.value = {result.instruction, 0}};
        addend.signs[result.lane] = next.signs[0];
        *PUSH(work->program.arena, work->addends) = addend;
    }
    Addend *addends = work->addends.items;
    qsort(addends, (size_t)work->addends.count, sizeof *addends, by_instruction);
    int last = 0;
    for (int i = 1; i < work->addends.count; i++) {
        if (by_instruction(&addends[i], &addends[last])) {
            addends[++last] = addends[i];
            continue;
        }
        for (int lane = 0; lane < QUAD_LANES; lane++)
            if (abs(addends[last].signs[lane] += addends[i].signs[lane]) > 1)
                return false;
    }
    work->addends.count = last + 1;
    return true;
}

static Operand emit_sum(Vectorizer *work, int lanes, Operand a, int sign, Operand b) {
    return program_add(&work->program, (Instruction){sign > 0 ? OP_ADD : OP_SUB, lanes, 2, .operands = {a, b}});
}

// 1 if both take the same two or more lanes with the same signs, -1 if with opposite signs, and otherwise 0.
static int agreement(const Addend *a, const Addend *b) {
    int product = 0, taken = 0;
    for (int lane = 0; lane < QUAD_LANES; lane++) {
        product += a->signs[lane] * b->signs[lane];
        taken += a->signs[lane] || b->signs[lane];
    }
    return taken > 1 && abs(product) == taken ? product / taken : 0;
}

// Adds up, as quads, the addends that take the same lanes. Each is compared only with the 16 before it. Gives whether
// any were merged.
static bool merge_quads(Vectorizer *work) {
    Addend *addends = work->addends.items;
    int left = 0, count = work->addends.count;
    for (int i = 0; i < count; i++) {
        int like = left - 1, sign = 0;
        while (like >= 0 && left - like <= 16 && !(sign = agreement(&addends[like], &addends[i])))
            like--;
        if (sign)
            addends[like].value = emit_sum(work, QUAD_LANES, addends[like].value, sign, addends[i].value);
        else
            addends[left++] = addends[i];
    }
    work->addends.count = left;
    return left < count;
}

// Adds up the remaining lanes one by one. It goes from the latest back, so that constants come last.
static Operand sum_numbers(Vectorizer *work) {
    Operand sum = {0};
    int sign = 0;
    for (int i = work->addends.count - 1; i >= 0; i--)
        for (int lane = 0; lane < QUAD_LANES; lane++) {
            Operand number = {work->addends.items[i].value.instruction, lane};
            int own = work->addends.items[i].signs[lane];
            if (own)
                sum = sign ? emit_sum(work, 1, sum, own * sign, number) : number;
            sign = sign ? sign : own;
        }
    return sign > 0 ? sum : program_add(&work->program, (Instruction){OP_NEG, 1, 1, .operands = {sum}});
}

static void rewrite(Vectorizer *work, int index) {
    if (is_loose_sum(work, index) && !work->inner[index] && list_addends(work, index) && merge_quads(work)) {
        work->results[index] = sum_numbers(work);
        return;
    }
    Instruction instruction = work->old[index];
    for (int k = 0; k < instruction.operand_count; k++)
        instruction.operands[k] = work->results[instruction.operands[k].instruction];
    work->results[index] = program_add(&work->program, instruction);
    if (pack_of(&work->packs, index))
        add_to_pack(work, index, pack_of(&work->packs, index));
}

Program vectorized(const Program *program) {
    Arena *arena = program->arena;
    int count = program->instructions.count;
    Packs packs = choose_packs(program);
    if (!packs.list.count)
        return *program;
    Vectorizer work = {program->instructions.items,
                       packs,
                       .program = program_create(arena, 2 * count),
                       .results = NEW(arena, Operand, count),
                       .copied = NEW(arena, int, count),
                       .gathered = NEW(arena, int, count),
                       .inner = NEW(arena, bool, count)};
    for (int i = 0; i < count; i++)
        for (int side = 0; side < 2 && is_loose_sum(&work, i); side++) {
            int operand = work.old[i].operands[side].instruction;
            work.inner[operand] = work.old[operand].uses == 1 && is_loose_sum(&work, operand);
        }
    for (int i = 0; i < count; i++)
        rewrite(&work, work.packs.order[i]);
    program_finish(&work.program, program, work.results);
    return work.program;
}
