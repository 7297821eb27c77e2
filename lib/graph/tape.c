// Turns expressions into a tape: hoists what is settled, fuses multiplications, and schedules runs of one operation.
#include "graph/tape.h"

#include "core/hash.h"

// A term to be computed. Its operands are terms, which may be other jobs'.
typedef struct Job {
    Expr term;
    Operation operation;
    Expr operands[3];
    int uses, slot;
    int waiting; // operands not yet computed
    bool fused;  // into the one job that uses it
    LIST(int) users;
} Job;

typedef struct Schedule {
    TapeMemory *memory;
    Arena *arena;
    bool hoists;
    LIST(Job) jobs;
    LIST(int) ready[OPERATION_COUNT];
    LIST(int) vacant; // places of temporaries that nothing reads any more
    Tape tape;
} Schedule;

static int new_slot(TapeMemory *memory, double initial) {
    *PUSH(memory->graph->arena, memory->initial) = initial;
    return memory->initial.count - 1;
}

int tape_reserve(TapeMemory *memory, int count) {
    while (memory->initial.count % 4)
        new_slot(memory, 0);
    int first = memory->initial.count;
    while (memory->initial.count < first + count || memory->initial.count % 4)
        new_slot(memory, 0);
    return first;
}

int tape_place(TapeMemory *memory, const Expr *variables, int count) {
    int first = tape_reserve(memory, count);
    for (int i = 0; i < count; i++) {
        variables[i]->slot = first + i;
        memory->initial.items[first + i] = variables[i]->value;
    }
    return first;
}

static bool is_hoisted(const Schedule *schedule, Expr term) {
    return schedule->hoists && !(term->kinds & ~schedule->memory->settled_kinds);
}

static Job *job_of(const Schedule *schedule, Expr term) {
    return term && term->index >= 0 ? &schedule->jobs.items[term->index] : NULL;
}

// Gives a place to an operand that this tape reads but does not compute.
static void place_given(Schedule *schedule, Expr term) {
    if (term->slot >= 0)
        return;
    term->slot = new_slot(schedule->memory, is_constant(term) ? term->value : 0);
    if (!is_constant(term))
        *PUSH(schedule->arena, schedule->memory->settled) = (TapeOutput){term, term->slot};
}

static void add_job(Schedule *schedule, Expr term, Operation operation, const Expr operands[3], int slot) {
    Job *job = PUSH(schedule->arena, schedule->jobs);
    *job = (Job){.term = term, .operation = operation, .slot = slot};
    for (int i = 0; i < 3 && operands[i]; i++) {
        job->operands[i] = operands[i];
        if (job_of(schedule, operands[i]))
            job_of(schedule, operands[i])->uses++;
        else
            place_given(schedule, operands[i]);
    }
}

static void list_jobs(Schedule *schedule, TapeOutputs outputs) {
    Expr *roots = NEW(schedule->arena, Expr, outputs.count);
    for (int i = 0; i < outputs.count; i++)
        roots[i] = outputs.items[i].value;
    Exprs order = graph_order(schedule->memory->graph, roots, outputs.count);
    FOR_EACH (at, order) {
        Expr term = *at;
        term->index = term->operands[0] && !is_hoisted(schedule, term) ? schedule->jobs.count : -1;
        if (term->index >= 0)
            add_job(schedule, term, term->operation, term->operands, -1);
    }
    FOR_EACH (output, outputs) {
        Job *job = job_of(schedule, output->value);
        if (is_constant(output->value))
            schedule->memory->initial.items[output->slot] = output->value->value;
        else if (is_hoisted(schedule, output->value))
            *PUSH(schedule->arena, schedule->memory->settled) = *output;
        else if (job && job->slot < 0)
            job->slot = output->slot;
        else
            add_job(schedule, NULL, OP_COPY, (Expr[3]){output->value}, output->slot);
    }
}

static void fuse(Schedule *schedule, Job *job) {
    for (int side = 1; side >= 0 && (job->operation == OP_ADD || job->operation == OP_SUB); side--) {
        Job *product = job_of(schedule, job->operands[side]);
        if (!product || product->operation != OP_MUL || product->uses > 1 || product->slot >= 0)
            continue;
        product->fused = true;
        job->operation = job->operation == OP_ADD ? OP_MUL_ADD : side ? OP_SUB_MUL : OP_MUL_SUB;
        job->operands[2] = job->operands[!side];
        job->operands[0] = product->operands[0];
        job->operands[1] = product->operands[1];
    }
}

static void link_jobs(Schedule *schedule) {
    for (int index = 0; index < schedule->jobs.count; index++) {
        Job *job = &schedule->jobs.items[index];
        if (job->fused)
            continue;
        for (int i = 0; i < 3; i++) {
            Job *source = job_of(schedule, job->operands[i]);
            if (source) {
                *PUSH(schedule->arena, source->users) = index;
                job->waiting++;
            }
        }
        if (!job->waiting)
            *PUSH(schedule->arena, schedule->ready[job->operation]) = index;
    }
}

static uint32_t operand_slot(const Schedule *schedule, Expr operand) {
    const Job *source = job_of(schedule, operand);
    return (uint32_t)(source ? source->slot : operand ? operand->slot : 0);
}

// Places are used again, the latest first, so that a long tape stays in the fastest cache.
static int temporary_slot(Schedule *schedule) {
    return schedule->vacant.count ? schedule->vacant.items[--schedule->vacant.count] : new_slot(schedule->memory, 0);
}

static void vacate_operands(Schedule *schedule, const Job *job) {
    for (int i = 0; i < 3; i++) {
        Job *source = job_of(schedule, job->operands[i]);
        if (source && --source->uses == 0 && source->slot >= schedule->tape.first_temporary)
            *PUSH(schedule->arena, schedule->vacant) = source->slot;
    }
}

// Emits every job of one operation that is ready, or becomes so on the way.
static void emit_run(Schedule *schedule, Operation operation) {
    for (int next = 0; next < schedule->ready[operation].count; next++) {
        Job *job = &schedule->jobs.items[schedule->ready[operation].items[next]];
        vacate_operands(schedule, job);
        if (job->slot < 0)
            job->slot = temporary_slot(schedule);
        *PUSH(schedule->arena, schedule->tape.instructions) =
            (Instruction){(uint32_t)job->slot, operand_slot(schedule, job->operands[0]),
                          operand_slot(schedule, job->operands[1]), operand_slot(schedule, job->operands[2])};
        FOR_EACH (user, job->users)
            if (--schedule->jobs.items[*user].waiting == 0)
                *PUSH(schedule->arena, schedule->ready[schedule->jobs.items[*user].operation]) = *user;
    }
    *PUSH(schedule->arena, schedule->tape.runs) = (OperationGroup){operation, schedule->ready[operation].count};
    schedule->ready[operation].count = 0;
}

static Tape build(TapeMemory *memory, TapeOutputs outputs, bool hoists) {
    Schedule schedule = {.memory = memory, .arena = memory->graph->arena, .hoists = hoists};
    list_jobs(&schedule, outputs);
    FOR_EACH (job, schedule.jobs)
        fuse(&schedule, job);
    link_jobs(&schedule);
    schedule.tape.first_temporary = memory->initial.count;
    for (;;) {
        int longest = 0;
        for (int operation = 1; operation < OPERATION_COUNT; operation++)
            if (schedule.ready[operation].count > schedule.ready[longest].count)
                longest = operation;
        if (!schedule.ready[longest].count)
            return schedule.tape;
        emit_run(&schedule, (Operation)longest);
    }
}

Tape tape_build(TapeMemory *memory, TapeOutputs outputs) {
    return build(memory, outputs, true);
}

Tape tape_build_setup(TapeMemory *memory) {
    return build(memory, memory->settled, false);
}

uint64_t tape_hash(uint64_t hash, const Tape *tape) {
    hash = hash_bytes(hash, tape->runs.items, (size_t)tape->runs.count * sizeof(OperationGroup));
    return hash_bytes(hash, tape->instructions.items, (size_t)tape->instructions.count * sizeof(Instruction));
}
