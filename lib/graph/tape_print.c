// Tapes as C. Only numbers of places are printed: constants stay in the memory, and no user's text gets near the code.
#include "graph/program.h"

#define NAME_OF(name, operands, value) #name,
static const char *const NAMES[] = {OPERATIONS(NAME_OF)};

// Quads are worked on by macros, since a function that took them would depend on the width of the registers.
void tape_print_preamble(FILE *out) {
    fputs("#define COMPUTE(name, operands, value) \\\n"
          "    KERNEL double compute_##name(const Curve *curves, double a, double b, double c) { \\\n"
          "        return (void)curves, (void)b, (void)c, value; \\\n"
          "    }\n"
          "OPERATIONS(COMPUTE)\n",
          out);
#define PRINT_MACRO(name, operands, value) fputs("#define QUAD_" #name "(a, b, c) " #value "\n", out);
    QUAD_OPERATIONS(PRINT_MACRO)
    fputs("\n", out);
}

// An instruction of the tape, with its operands traced back to the instructions that computed them.
typedef struct Statement {
    Operation operation;
    int lanes;
    const uint32_t *places;
    Operand operands[QUAD_LANES]; // statements are numbered from 1; 0 is the memory
} Statement;

typedef struct TapePrinter {
    FILE *out;
    bool vectors;
    Statement *statements;
} TapePrinter;

// An operand as one number. `lane` is that of the statement, if its operand is a quad too.
static void print_number(const TapePrinter *printer, const Statement *statement, int k, int lane) {
    Operand source = statement->operands[k];
    if (!source.instruction)
        fprintf(printer->out, "memory[%u]", statement->places[1 + k] + (unsigned)lane);
    else if (printer->statements[source.instruction].lanes == 1)
        fprintf(printer->out, "v%d", source.instruction);
    else
        fprintf(printer->out, printer->vectors ? "v%d[%d]" : "v%d_%d", source.instruction, source.lane + lane);
}

static void print_lane(const TapePrinter *printer, const Statement *statement, int lane) {
    if (statement->operation >= OP_SPLAT) {
        print_number(printer, statement, statement->operation == OP_PACK ? lane : 0, 0);
        return;
    }
    fprintf(printer->out, "compute_%s(curves", NAMES[statement->operation]);
    for (int k = 0; k < 3; k++) {
        fputs(k < operand_count(statement->operation) ? ", " : ", 0", printer->out);
        if (k < operand_count(statement->operation))
            print_number(printer, statement, k, lane);
    }
    fputs(")", printer->out);
}

static void print_quad(const TapePrinter *printer, const Statement *statement) {
    if (statement->operation >= OP_SPLAT) {
        for (int lane = 0; lane < QUAD_LANES; lane++) {
            fputs(lane ? ", " : "{", printer->out);
            print_lane(printer, statement, lane);
        }
        fputs("}", printer->out);
        return;
    }
    fprintf(printer->out, "QUAD_%s(", NAMES[statement->operation]);
    for (int k = 0; k < 3; k++) {
        if (k < operand_count(statement->operation) && statement->operands[k].instruction)
            fprintf(printer->out, "v%d", statement->operands[k].instruction);
        else if (k < operand_count(statement->operation))
            fprintf(printer->out, "(*(const Quad *)(memory + %u))", statement->places[1 + k]);
        fputs(k < 2 ? ", " : ")", printer->out);
    }
}

static void print_statement(const TapePrinter *printer, int number) {
    const Statement *statement = &printer->statements[number];
    if (statement->lanes > 1 && printer->vectors) {
        fprintf(printer->out, "    const Quad v%d = ", number);
        print_quad(printer, statement);
        fputs(";\n", printer->out);
        return;
    }
    for (int lane = 0; lane < statement->lanes; lane++) {
        fprintf(printer->out,
                statement->lanes > 1 ? "    __attribute__((unused)) const double v%d_%d = " : "    const double v%d = ",
                number, lane);
        print_lane(printer, statement, lane);
        fputs(";\n", printer->out);
    }
}

// Gives the number of statements.
static int trace_statements(const Tape *tape, Statement *statements, Arena *scratch) {
    Operand *writers = NEW(scratch, Operand, tape->first_temporary + QUAD_LANES * (tape->places.count + 1));
    const uint32_t *places = tape->places.items;
    int number = 0;
    FOR_EACH (group, tape->groups)
        for (int i = 0; i < group->count; i++, places += 1 + operand_count(group->operation)) {
            statements[++number] = (Statement){group->operation, group->lanes, .places = places};
            for (int k = 0; k < operand_count(group->operation); k++)
                statements[number].operands[k] = writers[places[1 + k]];
            for (int lane = 0; lane < group->lanes; lane++)
                writers[places[0] + (unsigned)lane] = (Operand){number, lane};
        }
    return number;
}

void tape_print(FILE *out, const Tape *tape, const char *name, bool vectors, Arena *scratch) {
    TapePrinter printer = {out, vectors, NEW(scratch, Statement, tape->places.count / 2 + 1)};
    int count = trace_statements(tape, printer.statements, scratch);
    fprintf(out, "static void %s(double *memory, const Curve *curves) {\n    (void)memory, (void)curves;\n", name);
    for (int number = 1; number <= count; number++) {
        print_statement(&printer, number);
        if (printer.statements[number].places[0] < (uint32_t)tape->first_temporary)
            fprintf(out, "    memory[%u] = v%d;\n", printer.statements[number].places[0], number);
    }
    fputs("}\n\n", out);
}
