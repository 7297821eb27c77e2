// Chooses the packs. It starts from seeds: square roots, sines and the like, which are rare, so that their counterparts
// in like parts are easy to find. Each pack then spreads to its members' operands and users. The choice affects only
// speed: any choice gives the same values.
#include "graph/packs.h"

#include <stdlib.h>

enum {
    MOST_LAG = 2,        // the greatest difference between the depths of a pack's members
    MOST_CANDIDATES = 64 // how many of one instruction's users are tried for a lane
};

typedef struct Traits {
    uint64_t forms[2]; // hashes of its expression: the first ignores constants, the second variables too
    int depth;         // the length of the longest chain of operands that ends in it
    int stage;         // the most seeds on any such chain
} Traits;

typedef struct Packing {
    const Instruction *old;
    Arena *arena;
    Users users;
    Traits *traits;
    Packs packs;
    int spread; // the packs before this one have had their operands packed
} Packing;

static bool commutes(Operation operation) {
    return operation == OP_ADD || operation == OP_MUL;
}

static bool is_seed(Operation operation) {
    return operation > OP_NEG && operation < OPERATION_COUNT;
}

static void find_traits(Packing *packing, int index) {
    const Instruction *old = &packing->old[index];
    Traits *traits = &packing->traits[index];
    traits->forms[0] = traits->forms[1] = old->operation + 1U;
    traits->forms[0] += old->operation == OP_VARIABLE ? (unsigned)index : 0;
    for (int k = 0; k < old->operand_count; k++) {
        Traits operand = packing->traits[old->operands[k].instruction];
        for (int i = 0; i < 2; i++)
            traits->forms[i] += operand.forms[i] * (commutes(old->operation) ? 1U : 2U * (unsigned)k + 3);
        traits->depth = operand.depth < traits->depth ? traits->depth : operand.depth + 1;
        traits->stage = operand.stage < traits->stage ? traits->stage : operand.stage;
    }
    traits->stage += is_seed(old->operation);
    for (int i = 0; i < 2; i++) {
        traits->forms[i] *= 0x9e3779b97f4a7c15U;
        traits->forms[i] ^= traits->forms[i] >> 29;
    }
}

static int operand_index(const Packing *packing, int instruction, int side) {
    return packing->old[instruction].operands[side].instruction;
}

// A score for putting `other` in that lane of an operand whose lane 0 is `first`; 0 if it cannot go there.
static int likeness(const Packing *packing, int first, int other, int lane) {
    const Pack *pack = pack_of(&packing->packs, first);
    if (pack && pack->members[0] == first)
        return pack->members[lane] == other ? 8 : first == other;
    if (first == other)
        return 4;
    if (pack || pack_of(&packing->packs, other) || packing->old[first].operation != packing->old[other].operation)
        return 0;
    const uint64_t *a = packing->traits[first].forms, *b = packing->traits[other].forms;
    return a[0] == b[0] ? 3 : a[1] == b[1] ? 2 : 1;
}

// The likeness of two instructions' operands, with the second's in order or swapped. It is 0 if either pair's is.
static int fit(const Packing *packing, int first, int other, int lane, bool swapped) {
    int product = !swapped || commutes(packing->old[first].operation);
    for (int side = 0; product && side < packing->old[first].operand_count && side < 2; side++)
        product *= 1 + 4 * likeness(packing, operand_index(packing, first, side),
                                    operand_index(packing, other, side ^ swapped), lane);
    return product;
}

static void add_pack(Packing *packing, const int members[QUAD_LANES]) {
    Pack pack = {0};
    for (int lane = 0; lane < QUAD_LANES; lane++) {
        int member = pack.members[lane] = members[lane];
        bool swapped = fit(packing, members[0], member, lane, true) > fit(packing, members[0], member, lane, false);
        for (int side = 0; side < 2; side++)
            pack.operands[side][lane] = operand_index(packing, member, side ^ swapped);
    }
    for (int lane = 0; lane < QUAD_LANES; lane++)
        packing->packs.numbers[members[lane]] = packing->packs.list.count + 1;
    *PUSH(packing->arena, packing->packs.list) = pack;
}

// Members must be independent. The partial sums of one long sum look alike too, but each needs the one before.
static bool can_pack(const Packing *packing, const int members[QUAD_LANES]) {
    bool differ = false;
    for (int lane = 0; lane < QUAD_LANES; lane++) {
        const Instruction *member = &packing->old[members[lane]];
        if (is_given(member) || member->operation != packing->old[members[0]].operation ||
            pack_of(&packing->packs, members[lane]))
            return false;
        for (int other = 0; other < lane; other++)
            if (abs(packing->traits[members[lane]].depth - packing->traits[members[other]].depth) > MOST_LAG)
                return false;
        differ |= members[lane] != members[0];
        for (int k = 0; k < member->operand_count; k++)
            for (int other = 0; other < QUAD_LANES; other++)
                if (member->operands[k].instruction == members[other])
                    return false;
    }
    return differ;
}

// Adds a pack if it can, and then its operands, and theirs.
static void grow_pack(Packing *packing, const int members[QUAD_LANES]) {
    if (can_pack(packing, members))
        add_pack(packing, members);
    for (; packing->spread < packing->packs.list.count; packing->spread++) {
        Pack pack = packing->packs.list.items[packing->spread];
        for (int side = 0; side < packing->old[pack.members[0]].operand_count && side < 2; side++)
            if (can_pack(packing, pack.operands[side]))
                add_pack(packing, pack.operands[side]);
    }
}

// Of the users of `source`, the one that best goes into a lane beside `first`; or -1.
static int best_user(const Packing *packing, int first, int source, int lane) {
    int best = -1, best_fit = 1 + 4 * 8, tried = 0; // a second operand must have some likeness
    best_fit -= packing->old[first].operand_count == 1;
    for (int at = packing->users.first[source]; at < packing->users.first[source + 1] && tried++ < MOST_CANDIDATES;
         at++) {
        int user = packing->users.items[at];
        if (packing->old[user].operation != packing->old[first].operation || pack_of(&packing->packs, user))
            continue;
        for (int swapped = 0; swapped < 2; swapped++)
            if (fit(packing, first, user, lane, swapped) > best_fit)
                best_fit = fit(packing, first, best = user, lane, swapped);
    }
    return best;
}

// Packs an instruction whose operand is in lane 0 of a pack with the like users of that pack's other lanes.
static void pack_user(Packing *packing, int first) {
    for (int side = 0; side < packing->old[first].operand_count && side < 2 && !pack_of(&packing->packs, first);
         side++) {
        const Pack *source = pack_of(&packing->packs, operand_index(packing, first, side));
        if (!source || source->members[0] != operand_index(packing, first, side))
            continue;
        int members[QUAD_LANES] = {first}, lane = 1;
        while (lane < QUAD_LANES && (members[lane] = best_user(packing, first, source->members[lane], lane)) >= 0)
            lane++;
        if (lane == QUAD_LANES)
            grow_pack(packing, members);
    }
}

typedef struct Ranked {
    int64_t rank;
    int instruction;
} Ranked;

static int by_rank(const void *first, const void *second) {
    const Ranked *a = first, *b = second;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : a->instruction - b->instruction;
}

// Seeds of one operation and one stage do not depend on each other. Those that are in no pack yet are packed four at a
// time, in order.
static void pack_seeds(Packing *packing, const Ranked *seeds, int count) {
    for (int at = 0; at < count;) {
        int members[QUAD_LANES], filled = 0;
        for (; at < count && filled < QUAD_LANES; at++)
            if (!pack_of(&packing->packs, seeds[at].instruction))
                members[filled++] = seeds[at].instruction;
        for (int lane = filled; filled && lane < QUAD_LANES; lane++)
            members[lane] = members[0];
        if (filled)
            grow_pack(packing, members);
    }
}

Packs choose_packs(const Program *program) {
    Arena *arena = program->arena;
    int count = program->instructions.count;
    Packing packing = {program->instructions.items, arena, program_users(program), NEW(arena, Traits, count),
                       .packs = {.numbers = NEW(arena, int, count), .order = NEW(arena, int, count)}};
    Ranked *ranked = NEW(arena, Ranked, count);
    for (int i = 0; i < count; i++) {
        find_traits(&packing, i);
        Operation operation = packing.old[i].operation;
        int within = is_seed(operation) ? (int)operation : OPERATION_COUNT + packing.traits[i].depth;
        ranked[i] = (Ranked){(int64_t)packing.traits[i].stage << 32 | within, i};
    }
    qsort(ranked, (size_t)count, sizeof *ranked, by_rank);
    for (int at = 0, first = 0; at < count; at++) {
        pack_user(&packing, packing.packs.order[at] = ranked[at].instruction);
        first = ranked[first].rank == ranked[at].rank ? first : at;
        if (is_seed(packing.old[ranked[at].instruction].operation) &&
            (at + 1 == count || ranked[at + 1].rank != ranked[at].rank))
            pack_seeds(&packing, ranked + first, at + 1 - first);
    }
    for (int at = 0; at < count; at++) // again, for those whose operands were packed later
        pack_user(&packing, ranked[at].instruction);
    return packing.packs;
}
