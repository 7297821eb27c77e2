// Loads a model: text to document, document to parts, parts to equations, equations to tapes.
#include "model/load.h"

#include "model/equations/equations.h"

#include <string.h>

typedef struct Loading {
    sheave_model *model;
    DocumentRequest request;
    const char *const *columns;
    const sheave_model *whole; // to take the document and the columns from, or NULL
    Drawing *drawing;          // to be filled, or NULL
} Loading;

static void check_root(Arena *arena, const Node *root) {
    const Node *version = node_get(root, "sheave");
    if (version && strcmp(node_text(arena, version), "1") != 0)
        node_raise(arena, version, "this Sheave reads format 1, not '%s'; write 'sheave: 1', or get a later Sheave",
                   version->text);
    node_check_keys(arena, root, MODEL_KEYS);
    if (!version)
        node_raise(arena, root, "the format's version is missing; begin the file with 'sheave: 1'");
}

static const char *const *column_names(Arena *arena, const sheave_model *model) {
    const char **names = NEW(arena, const char *, model->lists[SHEAVE_COLUMNS].count + 1);
    for (int i = 0; i < model->lists[SHEAVE_COLUMNS].count; i++)
        names[i] = sheave_model_name(model, SHEAVE_COLUMNS, i);
    return names;
}

static void load(void *context) {
    const Loading *loading = context;
    sheave_model *model = loading->model;
    Arena *arena = &model->arena;
    model->name = arena_print(arena, "%s", loading->request.name);
    model->simulation = loading->request.simulation;
    model->document = loading->whole ? loading->whole->document : document_load(arena, &loading->request);
    check_root(arena, model->document->root);

    Builder builder = {model, arena, graph_create(arena, model->name), .root = model->document->root};
    build_parts(&builder);
    Equations equations = {&builder, model, arena, builder.graph, .shape = &model->shape};
    equations.columns_alone = loading->whole && !loading->drawing;
    read_alarms(&equations);
    derive_equations(&equations);
    list_names(&equations, loading->whole ? column_names(arena, loading->whole) : loading->columns);
    describe_states(&equations);
    if (loading->drawing)
        make_drawing(&equations, loading->drawing);
    make_tapes(&equations);
}

static sheave_status carry_out(Loading loading, sheave_model **model, sheave_error *error) {
    Arena arena = {0};
    loading.model = NEW(&arena, sheave_model, 1);
    if (!loading.model)
        return out_of_memory(error);
    loading.model->arena = arena;
    sheave_status status = arena_guard(&loading.model->arena, load, &loading, error);
    if (status == SHEAVE_OK)
        *model = loading.model;
    else
        sheave_model_free(loading.model);
    return status;
}

static sheave_status create(const char *text, const char *name, const sheave_model_options *given, sheave_model **model,
                            sheave_error *error) {
    sheave_model_options options = {0};
    TRY(sized_read(&options, sizeof options, given, error));
    return carry_out((Loading){.request = {name, text, options.settings, options.simulation}, options.columns}, model,
                     error);
}

sheave_status model_with_columns_alone(const sheave_model *whole, sheave_model **model, sheave_error *error) {
    return carry_out((Loading){.request.name = whole->name, .whole = whole}, model, error);
}

sheave_status model_with_drawing(const sheave_model *whole, sheave_model **model, Drawing *drawing,
                                 sheave_error *error) {
    *drawing = (Drawing){0};
    DocumentRequest request = {.name = whole->name, .simulation = whole->simulation};
    return carry_out((Loading){.request = request, .whole = whole, .drawing = drawing}, model, error);
}

sheave_status sheave_model_load(const char *path, const sheave_model_options *options, sheave_model **model,
                                sheave_error *error) {
    if (model)
        *model = NULL;
    if (!path || !model)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the path or the place for the model is NULL; give both");
    return create(NULL, path, options, model, error);
}

sheave_status sheave_model_parse(const char *text, const char *name, const sheave_model_options *options,
                                 sheave_model **model, sheave_error *error) {
    if (model)
        *model = NULL;
    if (!text || !model)
        return fail(error, SHEAVE_BAD_ARGUMENT, "the text or the place for the model is NULL; give both");
    return create(text, name ? name : "model", options, model, error);
}

void sheave_model_free(sheave_model *model) {
    if (model)
        arena_free(&model->arena);
}
