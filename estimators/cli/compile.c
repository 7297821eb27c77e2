// sheave compile: a model's step as C, its whole observer as C, or an FMU.
#include "cli/fmu.h"
#include "cli/task.h"
#include "core/names.h"
#include "io/output.h"
#include "workbench/inputs.h"

#include <sheave/crowfoot.h>

#include <stdlib.h>
#include <string.h>

typedef struct Compilation {
    Task *task;
    const char *output, *symbol;
    bool standalone;
    int fmi;       // 0 for FMI 2, or -1 if not given
    int64_t lines; // of a crowfoot, or 0
    sheave_model *model;
    Export export;
    const char *source, *header;
} Compilation;

static bool is_fmu(const Compilation *compilation) {
    return name_matches("*.fmu", compilation->output);
}

static sheave_status save_text(const Compilation *compilation, const char *path, const char *text,
                               sheave_error *error) {
    return output_save(path, compilation->task->inputs.items, text, strlen(text), error);
}

static sheave_status save_kernel(const Compilation *compilation, sheave_error *error) {
    char *source;
    TRY(sheave_model_compile(compilation->model, compilation->symbol ? compilation->symbol : "model_kernel", &source,
                             error));
    sheave_status status = save_text(compilation, compilation->output, source, error);
    free(source);
    return status;
}

// What the generated names begin with: --symbol, or else the output's name.
static const char *prefix_of(Compilation *compilation) {
    Arena *arena = &compilation->export.arena;
    const char *slash = strrchr(compilation->output, '/'), *file = slash ? slash + 1 : compilation->output;
    const char *wanted =
        compilation->symbol ? compilation->symbol : arena_print(arena, "%.*s", stem_length(file), file);
    const char *prefix = identifier_of(arena, wanted, false);
    bool usable = is_name(prefix) && *prefix != '_' && !name_matches("sheave*", prefix);
    if (compilation->symbol && (!usable || strcmp(prefix, wanted) != 0))
        arena_raise(arena, SHEAVE_BAD_ARGUMENT,
                    "'%s' cannot begin the names in C; use letters, digits and _, and begin with a letter but not with "
                    "'sheave'",
                    wanted);
    return usable ? prefix : "model";
}

static void prepare(void *context) {
    Compilation *compilation = context;
    Export *export = &compilation->export;
    export->prefix = prefix_of(compilation);
    if (compilation->model)
        export_take_model(export, compilation->model);
    if (is_fmu(compilation))
        return;
    begin_text(export);
    print_standalone(export);
    compilation->source = end_text(export);
    begin_text(export);
    print_standalone_header(export);
    compilation->header = end_text(export);
}

static sheave_status save_standalone(Compilation *compilation, sheave_error *error) {
    const char *output = compilation->output;
    if (!name_matches("*.c", output))
        return save_text(compilation, output, compilation->source, error);
    const char *header = arena_print(&compilation->export.arena, "%.*s.h", stem_length(output), output);
    if (!header)
        return out_of_memory(error);
    TRY(output_try(header, compilation->task->inputs.items, error));
    TRY(save_text(compilation, output, compilation->source, error));
    return save_text(compilation, header, compilation->header, error);
}

// A standalone observer ignores the log: section. So warn of any scale or the like that `sheave run` would have
// applied.
static void warn_of_log_keys(const Compilation *compilation) {
    const Node *columns = node_get(node_get(model_document(compilation->model)->root, "log"), "columns");
    for (int i = 0; columns && columns->kind == NODE_MAP && i < columns->count; i++)
        for (int k = 0; columns->items[i]->kind == NODE_MAP && k < columns->items[i]->count; k++)
            if (!node_is_among(columns->items[i]->keys[k], "from"))
                task_warn(compilation->task,
                          "%s is left out, as it is for reading logs; feed SI values and plain counts",
                          columns->items[i]->items[k]->path);
}

static sheave_status compile(Compilation *compilation, sheave_error *error) {
    Task *task = compilation->task;
    if (!compilation->lines)
        TRY(load_model(task, false, &compilation->model, error));
    TRY(list_inputs(task, compilation->model, error));
    if (!compilation->standalone && !is_fmu(compilation))
        return save_kernel(compilation, error);
    if (compilation->model)
        warn_of_log_keys(compilation);
    TRY(arena_guard(&compilation->export.arena, prepare, compilation, error));
    if (!is_fmu(compilation))
        return save_standalone(compilation, error);
    return save_fmu(&compilation->export, compilation->fmi == 1 ? 3 : 2, (int)compilation->lines, compilation->output,
                    task->inputs.items, error);
}

static sheave_status check_request(const Invocation *call, const Compilation *compilation, sheave_error *error) {
    if ((compilation->lines || compilation->fmi >= 0) && !is_fmu(compilation))
        return fail(error, SHEAVE_BAD_ARGUMENT, "--%s makes an FMU; add -o FILE.fmu",
                    compilation->lines ? "crowfoot" : "fmi");
    if (compilation->lines > SHEAVE_CROWFOOT_LINES)
        return fail(error, SHEAVE_BAD_ARGUMENT, "a crowfoot has 1 to %d lines; for more, write a model",
                    SHEAVE_CROWFOOT_LINES);
    if (compilation->lines && (call->operands.count || call->settings.count || call->columns.count))
        return fail(error, SHEAVE_BAD_ARGUMENT, "the stateless crowfoot has no model; leave that out, or --crowfoot");
    if (!compilation->lines && !call->operands.count)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the model is missing; write sheave compile MODEL");
    return SHEAVE_OK;
}

static sheave_status compile_main(Invocation *call, sheave_error *error) {
    Compilation compilation = {&call->task, .fmi = -1};
    const Flag flags[] = {
        {"output", "FILE", "where the code goes (default: standard output); FILE.fmu makes an FMU", 'o',
         .text = &compilation.output},
        {"standalone", NULL, "print the whole observer; beside FILE.c goes FILE.h", .on = &compilation.standalone},
        {"symbol", "NAME",
         "the kernel's name (default: model_kernel), or what a standalone observer's names begin with (default: FILE)",
         .text = &compilation.symbol},
        {"fmi", "2|3", "the FMU's version of FMI (default: 2)", .choice = &compilation.fmi},
        {"crowfoot", "LINES", "make an FMU of the stateless crowfoot, with no model", .integer = &compilation.lines,
         .least = 1},
        {0}};
    TRY(read_arguments(call, flags, error));
    compilation.output = compilation.output ? compilation.output : "-";
    TRY(check_request(call, &compilation, error));
    TRY(open_task(call, call->operands.count, error));
    sheave_status status = compile(&compilation, error);
    export_free(&compilation.export);
    sheave_model_free(compilation.model);
    return status;
}

const Command compile_command = {
    .name = "compile",
    .summary = "print a model as C, or make an FMU of it",
    .usage = "MODEL [--standalone] [-o FILE.c | -o FILE.fmu]",
    .description = "Prints the model's step as one self-contained C file. Link it into your program, declare `extern "
                   "const sheave_kernel model_kernel;`, and hand its address to an observer in its options. The "
                   "observer refuses a kernel that was made for another model or by another version. "
                   "On the command line, --native does all this for you.\n"
                   "With --standalone it prints the whole observer, which needs no library and allocates nothing, for "
                   "a microcontroller. An FMU holds the same, built with $CC or cc, for co-simulation.",
    .examples = "sheave compile datasets/cable-robot/model.yaml -o robot.c --symbol robot_kernel\n"
                "sheave compile datasets/axle/model.yaml --standalone -o axle.c\n"
                "sheave compile --crowfoot 3 -o crowfoot.fmu",
    .most_operands = 1,
    .shared = TAKES_SET | TAKES_METHODS | TAKES_COLUMNS,
    .main = compile_main,
};
