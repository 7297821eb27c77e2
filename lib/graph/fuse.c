// Folds products and signs that have one use into the sums that use them: (a b + c d) + e takes two instructions.
// Only sums of products are reordered. Other sums keep their order, which may be what makes a difference exact.
#include "graph/program.h"

enum {
    MOST_PRODUCTS = 8 // in one chain of multiply-adds, each of which waits for the last
};

typedef struct Fusion {
    const Instruction *old;
    Program program;
    Operand *results; // the new result of each old instruction. One that was folded is left unused
    int *products;    // for each old instruction: how many products it sums, or 0 if it has other terms
} Fusion;

typedef struct Signed {
    Operand value;
    bool negative;
} Signed;

static Operand renewed(const Fusion *fusion, Operand old) {
    return (Operand){fusion->results[old.instruction].instruction, old.lane};
}

static const Instruction *foldable(const Fusion *fusion, Operand old, int lanes) {
    const Instruction *source = &fusion->old[old.instruction];
    return source->uses == 1 && source->lanes == lanes ? source : NULL;
}

static int products_in(const Fusion *fusion, Operand old, int lanes) {
    return foldable(fusion, old, lanes) ? fusion->products[old.instruction] : 0;
}

static bool is_sum(const Instruction *instruction) {
    return instruction->operation == OP_ADD || instruction->operation == OP_SUB;
}

static int count_products(const Fusion *fusion, const Instruction *old) {
    if (!is_sum(old))
        return old->operation == OP_MUL;
    int left = products_in(fusion, old->operands[0], old->lanes),
        right = products_in(fusion, old->operands[1], old->lanes);
    return left && right && left + right <= MOST_PRODUCTS ? left + right : 0;
}

static Operand emit(Fusion *fusion, Operation operation, int lanes, Operand a, Operand b, Operand c) {
    return program_add(&fusion->program,
                       (Instruction){operation, lanes, operand_count(operation), .operands = {a, b, c}});
}

// The old sum of products, with the given sign, plus a new addend if there is one.
static Operand accumulate(Fusion *fusion, Signed sum, const Signed *addend) { // NOLINT(*recursion): MOST_PRODUCTS deep
    const Instruction *old = &fusion->old[sum.value.instruction];
    if (is_sum(old)) {
        Signed left = {accumulate(fusion, (Signed){old->operands[0], sum.negative}, addend), false};
        return accumulate(fusion, (Signed){old->operands[1], sum.negative != (old->operation == OP_SUB)}, &left);
    }
    static const Operation FUSED[3][2] = {{OP_MUL, OP_NEG_MUL}, {OP_MUL_ADD, OP_SUB_MUL}, {OP_MUL_SUB, OP_NEG_MUL_SUB}};
    return emit(fusion, FUSED[addend ? 1 + addend->negative : 0][sum.negative], old->lanes,
                renewed(fusion, old->operands[0]), renewed(fusion, old->operands[1]),
                addend ? addend->value : (Operand){0});
}

// Whether the products on that side can be chained on to the other side. A constant is added after a chain, since it
// may be small enough to be rounded away by the first product.
static bool can_absorb(const Fusion *fusion, const Instruction *sum, int side) {
    int products = products_in(fusion, sum->operands[side], sum->lanes);
    return products == 1 || (products && fusion->old[sum->operands[!side].instruction].operation != OP_CONSTANT);
}

// Gives false if nothing folds.
static bool fold(Fusion *fusion, Signed value, Operand *result) {
    const Instruction *old = &fusion->old[value.value.instruction];
    if (fusion->products[value.value.instruction]) {
        *result = accumulate(fusion, value, NULL);
        return true;
    }
    bool signs[2] = {value.negative, value.negative != (old->operation == OP_SUB)};
    for (int side = 1; side >= 0 && is_sum(old); side--)
        if (can_absorb(fusion, old, side)) {
            Signed addend = {renewed(fusion, old->operands[!side]), signs[!side]};
            *result = accumulate(fusion, (Signed){old->operands[side], signs[side]}, &addend);
            return true;
        }
    if (!value.negative || old->operation != OP_SUB)
        return false;
    *result = emit(fusion, OP_SUB, old->lanes, renewed(fusion, old->operands[1]), renewed(fusion, old->operands[0]),
                   (Operand){0});
    return true;
}

static Operand rewrite(Fusion *fusion, int index) {
    Instruction instruction = fusion->old[index];
    bool negation = instruction.operation == OP_NEG && foldable(fusion, instruction.operands[0], instruction.lanes);
    Operand result;
    if (fold(fusion, (Signed){negation ? instruction.operands[0] : (Operand){index, 0}, negation}, &result))
        return result;
    for (int k = 0; k < instruction.operand_count; k++)
        instruction.operands[k] = renewed(fusion, instruction.operands[k]);
    return program_add(&fusion->program, instruction);
}

Program fused(const Program *program) {
    int count = program->instructions.count;
    Fusion fusion = {program->instructions.items, program_create(program->arena, 2 * count),
                     NEW(program->arena, Operand, count), NEW(program->arena, int, count)};
    for (int i = 0; i < count; i++)
        if (fusion.old[i].uses) {
            fusion.products[i] = count_products(&fusion, &fusion.old[i]);
            fusion.results[i] = rewrite(&fusion, i);
        }
    program_finish(&fusion.program, program, fusion.results);
    return fusion.program;
}
