// Prints a model's step as C: its sizes as constants, its tapes, and the library's own kernels to go around them.
// Nothing that a user wrote reaches the code, only numbers of places in the memory.
#include "core/hash.h"
#include "dynamics/dynamics.h"
#include "dynamics/symbol.h"

#include <inttypes.h>
#include <stdlib.h>

// The headers that lib/kernels.mk lists, in two halves: the fixed shape goes between them.
static const unsigned char TYPES[] = {
#include "kernels/types.inc"
};
static const unsigned char KERNELS[] = {
#include "kernels/step.inc"
};

uint64_t kernel_fingerprint(const sheave_model *model) {
    uint64_t hash = hash_text(HASH_START, SHEAVE_VERSION);
    hash = hash_bytes(hash_bytes(hash, TYPES, sizeof TYPES), KERNELS, sizeof KERNELS);
    hash = hash_bytes(hash, &model->shape, sizeof model->shape);
    for (int i = 0; i < TAPE_COLUMNS; i++)
        hash = tape_hash(hash, &model->tapes[i]);
    return hash;
}

uint64_t columns_fingerprint(const sheave_model *model) {
    return tape_hash(HASH_START, &model->tapes[TAPE_COLUMNS]);
}

typedef struct KernelPrinting {
    const sheave_model *model;
    const char *symbol;
    FILE *out;
    Arena arena;
} KernelPrinting;

static void print_shape(FILE *out, const Shape *shape) {
    fputs("\n#define FIXED_SHAPE\nstatic const Shape fixed_shape = {\n", out);
#define PRINT_FIELD(name) fprintf(out, "    ." #name " = %d,\n", shape->name);
    SHAPE_FIELDS(PRINT_FIELD)
    fputs("};\n\n", out);
}

static void print_kernel(void *context) {
    KernelPrinting *printing = context;
    const sheave_model *model = printing->model;
    const Shape *shape = &model->shape;
    FILE *out = printing->out;
    fputs("// One model's step, printed by Sheave " SHEAVE_VERSION ". Build it with, for instance,\n"
          "//     cc -O2 -march=native -ffp-contract=fast -fno-math-errno -c\n\n"
          "// Short loops are worth unrolling whole. Before version 12, this would undo GCC's other flags.\n"
          "#if __GNUC__ >= 12 && defined __OPTIMIZE__ && !defined __OPTIMIZE_SIZE__ && !defined __clang__\n"
          "#pragma GCC optimize(\"peel-loops\")\n"
          "#endif\n\n",
          out);
    fputs((const char *)TYPES, out);
    print_shape(out, shape);
    fputs((const char *)KERNELS, out);
    tape_print_preamble(out);
    for (int i = 0; i < COMPILED_TAPES; i++)
        tape_print(out, &model->tapes[i], arena_print(&printing->arena, "tape_%d", i), true, &printing->arena);
    fprintf(out, "FIXED_COVARIANCE_KERNELS(fixed_covariance, %d, %d, %d, %d)\n", shape->states, shape->noises,
            shape->stride, shape->moving);
    fprintf(out,
            "static const StepKernels fixed_step = STEP_KERNELS;\n\n"
            "extern const struct sheave_kernel %s;\n"
            "const struct sheave_kernel %s = {UINT64_C(%" PRIu64 "), UINT64_C(%" PRIu64 "), {",
            printing->symbol, printing->symbol, kernel_fingerprint(model), columns_fingerprint(model));
    for (int i = 0; i < COMPILED_TAPES; i++)
        fprintf(out, "%stape_%d", i ? ", " : "", i);
    fputs("}, &fixed_step, &fixed_covariance};\n", out);
}

sheave_status sheave_model_compile(const sheave_model *model, const char *symbol, char **text, sheave_error *error) {
    if (!model || !symbol || !text)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the model, the symbol or the place for the text is NULL; give all");
    *text = NULL;
    TRY(symbol_check(symbol, error));
    size_t size;
    KernelPrinting printing = {model, symbol, .out = open_memstream(text, &size)};
    bool whole = printing.out && arena_guard(&printing.arena, print_kernel, &printing, NULL) == SHEAVE_OK &&
                 !ferror(printing.out);
    arena_free(&printing.arena);
    sheave_status status;
    if (printing.out && fclose(printing.out) == 0 && whole && *text)
        status = symbol_check_unused(symbol, *text, error);
    else
        status = out_of_memory(error);
    if (status != SHEAVE_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
