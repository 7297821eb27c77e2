// What can be told from a model's log: section before any file is opened.
#include "core/names.h"
#include "io/reading/mapping.h"
#include "model/mechanism.h"
#include "model/model.h"

#include <string.h>

typedef struct SectionCheck {
    Arena arena;
    const sheave_model *model;
} SectionCheck;

const Node *log_section(const sheave_model *model) {
    return node_get(model_document(model)->root, "log");
}

void log_model_columns(const sheave_model *model, LogColumn *columns) {
    for (int i = 0; i < sheave_model_count(model, SHEAVE_INPUTS); i++)
        *columns++ = (LogColumn){.name = sheave_model_name(model, SHEAVE_INPUTS, i)};
    for (int i = 0; i < sheave_model_count(model, SHEAVE_SENSORS); i++) {
        const Sensor *sensor = &model->sensors[i];
        *columns++ = (LogColumn){.name = sheave_model_name(model, SHEAVE_SENSORS, i),
                                 .count = sensor->counts,
                                 .increments = sensor->counts && sensor->increments};
    }
}

// A sensor that is switched off reads the column of its name. Any other part may have read or offered any column.
static bool may_be_for_absent_part(SectionCheck *check, const char *name) {
    const Document *document = model_document(check->model);
    const char *sensor = arena_print(&check->arena, "sensors.%s", name);
    for (int i = 0; i < document->switched_off.count; i++) {
        const char *path = document->switched_off.items[i];
        if (name_matches("sensors.*", path) ? !strcmp(path, sensor) : !name_matches("log.*", path))
            return true;
    }
    return false;
}

// A truth may give any body's orientation as BODY.qw to BODY.qz.
static bool is_of_quaternion(SectionCheck *check, const char *name) {
    int length = (int)strcspn(name, ".");
    const Node *bodies = node_get(model_document(check->model)->root, "bodies");
    return node_get(bodies, arena_print(&check->arena, "%.*s", length, name)) &&
           node_is_among(&(Node){NODE_TEXT, .text = name + length}, ".qw .qx .qy .qz");
}

static void check_name(SectionCheck *check, const Node *key) {
    static const sheave_list LISTS[] = {SHEAVE_SENSORS, SHEAVE_INPUTS, SHEAVE_QUANTITIES};
    for (size_t i = 0; i < sizeof LISTS / sizeof *LISTS; i++)
        if (sheave_model_find(check->model, LISTS[i], key->text, &(int){0}, NULL) == SHEAVE_OK)
            return;
    Spelling spelling = {.wrong = key->text};
    for (size_t i = 0; i < sizeof LISTS / sizeof *LISTS; i++)
        for (int j = 0; j < sheave_model_count(check->model, LISTS[i]); j++)
            spelling_offer(&spelling, sheave_model_name(check->model, LISTS[i], j));
    if (!may_be_for_absent_part(check, key->text) && !is_of_quaternion(check, key->text))
        node_raise(&check->arena, key, "the model has no sensor, input or quantity '%s'; %s", key->text,
                   !strcmp(key->text, "t") ? "describe the time under log.time" : spelling_advice(&spelling));
}

static void check_file(SectionCheck *check, const char *name, const Node *settings) {
    LogRequest request = {.files = &(LogFile){.name = name}, .file_count = 1, .section = log_section(check->model)};
    mapping_read(&check->arena, &request, 0);
    const Node *columns = node_get(settings, "columns");
    for (int i = 0; columns && i < columns->count; i++)
        check_name(check, columns->keys[i]);
}

static void check_section(void *context) {
    SectionCheck *check = context;
    const Node *section = log_section(check->model), *files = node_get(section, "files");
    check_file(check, NULL, section);
    for (int i = 0; files && i < files->count; i++)
        check_file(check, files->keys[i]->text, files->items[i]);
}

sheave_status log_check_section(const sheave_model *model, sheave_error *error) {
    SectionCheck check = {.model = model};
    sheave_status status = arena_guard(&check.arena, check_section, &check, error);
    arena_free(&check.arena);
    return status;
}

typedef struct HeadingListing {
    Arena arena;
    const LogRequest *request;
    int file;
    const Mapping *mapping;
} HeadingListing;

static void read_mapping(void *context) {
    HeadingListing *listing = context;
    listing->mapping = mapping_read(&listing->arena, listing->request, listing->file);
}

sheave_status log_list_headings(const LogRequest *request, int file, void (*visit)(void *context, const char *heading),
                                void *context, sheave_error *error) {
    HeadingListing listing = {.request = request, .file = file};
    sheave_status status = arena_guard(&listing.arena, read_mapping, &listing, error);
    for (int i = 0; status == SHEAVE_OK && i <= listing.mapping->column_count; i++) {
        const Binding *binding = &listing.mapping->bindings[i];
        if (!binding->excluded && !binding->position)
            visit(context, binding->from ? binding->from : binding->name);
    }
    arena_free(&listing.arena);
    return status;
}
