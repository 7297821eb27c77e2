// Expressions over x and y: parsed, differentiated and put on a tape, which must give the graph's own values.
#include "fuzz.h"
#include "graph/derivative.h"
#include "graph/parser.h"
#include "graph/tape.h"

#include <math.h>

typedef struct Trial {
    Arena arena;
    char *text;
    Expr variables[2];
} Trial;

static Expr resolve(void *context, const char *name, Expr argument) {
    Trial *trial = context;
    if (argument || (strcmp(name, "x") != 0 && strcmp(name, "y") != 0))
        arena_raise(&trial->arena, SHEAVE_BAD_INPUT, "here: there is no '%s'", name);
    return trial->variables[*name - 'x'];
}

static void compare_with_tape(Graph *graph, const Trial *trial, Exprs values) {
    TapeMemory memory = {.graph = graph};
    TapeOutputs outputs = {0};
    tape_place(&memory, trial->variables, 2);
    FOR_EACH (value, values)
        *PUSH(graph->arena, outputs) = (TapeOutput){*value, tape_reserve(&memory, 1)};
    Tape tape = tape_build(&memory, outputs, true), setup = tape_build_setup(&memory);
    tape_runner()(&setup, memory.initial.items, NULL);
    tape_runner()(&tape, memory.initial.items, NULL);
    FOR_EACH (output, outputs) {
        double expected = nominal_value(output->value), taped = memory.initial.items[output->slot];
        REQUIRE(taped == expected || (isnan(taped) && isnan(expected)));
    }
}

static void try_expression(void *context) {
    Trial *trial = context;
    Graph *graph = graph_create(&trial->arena, "here");
    trial->variables[0] = variable(graph, 1, 0.75);
    trial->variables[1] = variable(graph, 1, -2.5);
    trial->variables[0]->rate = trial->variables[1];
    Expr value = parse_expression(&(Scope){graph, "here", trial, resolve, NULL}, trial->text);
    Expr rows[] = {value, rate_of(value)};
    Partials partials = jacobian(graph, rows, 2, trial->variables, 2);
    Exprs values = {0};
    *PUSH(&trial->arena, values) = value;
    FOR_EACH (partial, partials)
        *PUSH(&trial->arena, values) = partial->value;
    compare_with_tape(graph, trial, values);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = {.text = fuzz_text(bytes, size)};
    sheave_error error;
    require_located(arena_guard(&trial.arena, try_expression, &trial, &error), &error, (const char *[]){"here:", NULL});
    arena_free(&trial.arena);
    free(trial.text);
    return 0;
}
