// Prints the whole observer as one C file: its header, the runtime's own sources, and the model as data and as code.
#include "dynamics/pattern.h"
#include "export/export.h"
#include "model/load.h"
#include "observer/observer.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    sheave_list list;
    const char *word;
} NAMED_LISTS[] = {{SHEAVE_INPUTS, "INPUT"},
                   {SHEAVE_SENSORS, "SENSOR"},
                   {SHEAVE_PARAMETERS, "PARAMETER"},
                   {SHEAVE_COLUMNS, "COLUMN"},
                   {SHEAVE_ALARMS, "ALARM"}};

void export_take_model(Export *export, const sheave_model *model) {
    sheave_error error;
    if (model_with_columns_alone(model, &export->model, &error) ||
        sheave_observer_create(export->model, NULL, &export->observer, &error))
        arena_raise(&export->arena, error.status, "%s", error.message);
}

const char *export_formulation(const Export *export) {
    return export->observer->motion->formulation->name;
}

// The size on this machine is an upper bound for a processor with smaller words. Eight bytes more allow for aligning
// the caller's memory.
static size_t memory_size(const Export *export) {
    return arena_size(&export->observer->arena, 8) + 8;
}

static void print_indices(Export *export, const char *prefix, sheave_list list, const char *word) {
    int count = sheave_model_count(export->model, list);
    const char **identifiers = NEW(&export->arena, const char *, count);
    fputs("enum {\n", export->out);
    for (int i = 0; i < count; i++) {
        const char *name = sheave_model_name(export->model, list, i);
        identifiers[i] = identifier_of(&export->arena, name, true);
        for (int j = 0; j < i; j++)
            if (!strcmp(identifiers[i], identifiers[j]))
                arena_raise(&export->arena, SHEAVE_BAD_INPUT, "%s: %s and %s would both be %s_%s_%s in C; rename one",
                            export->model->name, sheave_model_name(export->model, list, j), name, prefix, word,
                            identifiers[i]);
        fprintf(export->out, "    %s_%s_%s,\n", prefix, word, identifiers[i]);
    }
    fprintf(export->out, "    %s_%sS\n};\n", prefix, word);
}

static void print_declarations(const Export *export) {
    static const char *const FUNCTIONS[] = {
        "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\ntypedef struct PREFIX_observer PREFIX_observer;\n\n",
        "/* Makes an observer in the memory, which must stay where it is. Gives NULL if that is too small. */\n",
        "PREFIX_observer *PREFIX_create(void *memory, size_t size, bool restart_on_failure);\n\n",
        "/* As sheave_model_name() and sheave_model_unit(). */\n",
        "const char *PREFIX_name(sheave_list list, int index);\n",
        "const char *PREFIX_unit(sheave_list list, int index);\n\n",
        "/* As the library's sheave_observer_ functions. `error` may be NULL. */\n",
        NULL};
    FILE *out = export->out;
    fputs("\n/* The library's types. To use the library too, include <sheave/sheave.h> first. */\n"
          "#if !defined SHEAVE_ALARMS_H && !defined SHEAVE_TYPES_PRINTED\n#define SHEAVE_TYPES_PRINTED\n",
          out);
    print_lines(export, TEXT_PUBLIC_TYPES);
    fputs("#endif\n", out);
    print_lines(export, FUNCTIONS);
    print_lines(export, TEXT_PROTOTYPES);
    fputs("\n#ifdef __cplusplus\n}\n#endif\n", out);
}

void print_standalone_header(Export *export) {
    FILE *out = export->out;
    const char *prefix = identifier_of(&export->arena, export->prefix, true);
    fprintf(out,
            "/* One model's observer, printed by Sheave " SHEAVE_VERSION
            ". Times are in nanoseconds, the rest in SI. */\n"
            "#ifndef %s_OBSERVER_PRINTED\n#define %s_OBSERVER_PRINTED\n\n"
            "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n"
            "#define %s_MEMORY_SIZE %zu\n#define %s_SNAPSHOT_SIZE %zu\n\n",
            prefix, prefix, prefix, memory_size(export), prefix, sheave_observer_snapshot_size(export->observer));
    for (size_t i = 0; i < sizeof NAMED_LISTS / sizeof *NAMED_LISTS; i++)
        print_indices(export, prefix, NAMED_LISTS[i].list, NAMED_LISTS[i].word);
    print_declarations(export);
    fputs("\n#endif\n", out);
}

// What a model does not use is left for the compiler to drop, so it must not warn of that.
void print_preamble(const Export *export) {
    static const char *const UNWANTED[] = {"unused-function",
                                           "unused-variable",
                                           "unused-const-variable",
                                           "unused-parameter",
                                           "unused-value",
                                           "missing-field-initializers",
                                           "missing-braces",
                                           "address",
                                           "array-bounds",
                                           "missing-prototypes",
                                           "shadow",
                                           "pragmas",
                                           "unknown-warning-option",
                                           "nonnull",
                                           "unused-but-set-variable",
                                           "unused-but-set-parameter",
                                           "div-by-zero",
                                           "stringop-overflow",
                                           "unneeded-internal-declaration",
                                           "format-truncation"};
    fputs("#pragma GCC diagnostic ignored \"-Wpragmas\"\n", export->out);
    for (size_t i = 0; i < sizeof UNWANTED / sizeof *UNWANTED; i++)
        fprintf(export->out, "#pragma GCC diagnostic ignored \"-W%s\"\n", UNWANTED[i]);
    fputs("\n#include <float.h>\n#include <limits.h>\n#include <math.h>\n#include <stdbool.h>\n#include <stddef.h>\n"
          "#include <stdint.h>\n#include <string.h>\n"
          "#ifdef SHEAVE_MESSAGES\n#include <inttypes.h>\n#include <stdio.h>\n#endif\n\n",
          export->out);
}

static void print_unused_methods(const Export *export) {
    const Motion *motion = export->observer->motion;
    for (int i = 0; filter_method(i); i++)
        if (filter_method(i) != export->observer->filter.method)
            fprintf(export->out, "#define WITHOUT_FilterMethod_%s\n", filter_method(i)->name);
    for (int i = 0; i < FORMULATION_COUNT; i++)
        if (motion->kernels->formulations[i] != motion->formulation)
            fprintf(export->out, "#define WITHOUT_Formulation_%s\n", motion->kernels->formulations[i]->name);
}

static void print_constants(Export *export) {
    const sheave_model *model = export->model;
    const bool *used = places_in_use(&export->arena, model);
    fprintf(export->out, "\n#define FIXED_MEMORY_SIZE %zu\n#define FIXED_MECHANISM UINT64_C(%" PRIu64 ")\n",
            memory_size(export), export->observer->mechanism);
    print_unused_methods(export);
    fputs("static const bool fixed_places_in_use[] = {", export->out);
    for (int i = 0; i < model->memory_size; i++)
        fprintf(export->out, "%s%d,", i % 56 ? "" : "\n    ", used[i]);
    fputs("};\n", export->out);
}

static void print_tapes(Export *export) {
    tape_print_preamble(export->out);
    for (int i = 0; i < TAPE_COUNT; i++)
        tape_print(export->out, &export->model->tapes[i], arena_print(&export->arena, "tape_%d", i), false,
                   &export->arena);
    fputs("static void run_fixed_tape(int tape, double *memory) {\n    static CompiledTape *const tapes[] = {",
          export->out);
    for (int i = 0; i < TAPE_COUNT; i++)
        fprintf(export->out, "%stape_%d", i ? ", " : "", i);
    fputs("};\n    tapes[tape](memory, fixed_model.curves);\n}\n", export->out);
}

void print_standalone(Export *export) {
    fputs("// Build this with GCC or Clang, and for speed with -O2 -ffp-contract=fast -fno-math-errno. With\n"
          "// -DSHEAVE_MESSAGES its errors have a text, and it needs snprintf().\n\n",
          export->out);
    print_preamble(export);
    print_declarations(export);
    print_constants(export);
    print_lines(export, TEXT_OBSERVER_RUNTIME);
    fputs("\n// ---- The model ----\n\n", export->out);
    print_model_data(export);
    print_tapes(export);
    print_lines(export, TEXT_CREATION);
    print_lines(export, TEXT_WRAPPERS);
}
