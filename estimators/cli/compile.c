// sheave compile: a model's step as C.
#include "cli/task.h"
#include "io/output.h"
#include "workbench/inputs.h"

#include <stdlib.h>
#include <string.h>

static sheave_status save_source(Invocation *call, const sheave_model *model, const char *symbol, const char *path,
                                 sheave_error *error) {
    char *source;
    TRY(list_inputs(&call->task, model, error));
    TRY(sheave_model_compile(model, symbol, &source, error));
    sheave_status status = output_save(path, call->task.inputs.items, source, strlen(source), error);
    free(source);
    return status;
}

static sheave_status compile_main(Invocation *call, sheave_error *error) {
    const char *output = NULL, *symbol = NULL;
    const Flag flags[] = {
        {"output", "FILE.c", "where the code goes (default: standard output)", 'o', .text = &output},
        {"symbol", "NAME", "the name of the kernel that it defines (default: model_kernel)", .text = &symbol},
        {0}};
    TRY(read_arguments(call, flags, error));
    TRY(open_task(call, 1, error));
    sheave_model *model;
    TRY(load_model(&call->task, false, &model, error));
    sheave_status status = save_source(call, model, symbol ? symbol : "model_kernel", output ? output : "-", error);
    sheave_model_free(model);
    return status;
}

const Command compile_command = {
    .name = "compile",
    .summary = "print a model's step as C, to link into a program",
    .usage = "MODEL [-o FILE.c]",
    .description = "Prints the model's step as one self-contained C file. Link it into your program, declare `extern "
                   "const sheave_kernel model_kernel;`, and hand its address to an observer in its options. The "
                   "observer refuses a kernel that was made for another model or by another version.\n"
                   "On the command line, --native does all this for you.",
    .examples = "sheave compile datasets/cable-robot/model.yaml -o robot.c --symbol robot_kernel",
    .least_operands = 1,
    .most_operands = 1,
    .shared = TAKES_SET | TAKES_METHODS | TAKES_COLUMNS,
    .main = compile_main,
};
