// An FMU's files: its variables, and its source, which is the standalone observer or the crowfoot inside FMI's calls.
#include "core/hash.h"
#include "export/variables.h"

#include <inttypes.h>
#include <string.h>

static bool is_taken(const Fmu *fmu, const char *name) {
    FOR_EACH (variable, fmu->variables)
        if (!strcmp(variable->name, name))
            return true;
    return fmu->version == 3 && !strcmp(name, "time");
}

static void add_variable(Fmu *fmu, Variable variable) {
    if (is_taken(fmu, variable.name))
        arena_raise(&fmu->export->arena, SHEAVE_BAD_INPUT, "%s: an FMU would have two variables named %s; rename one",
                    fmu->export->model->name, variable.name);
    *PUSH(&fmu->export->arena, fmu->variables) = variable;
}

// Tells the unit's code where the next variables are.
static void begin_group(const Fmu *fmu, const char *name) {
    fprintf(fmu->export->out, "#define AT_%s %d\n", name, fmu->variables.count);
}

static void add_parameters(Fmu *fmu) {
    const sheave_model *model = fmu->export->model;
    fputs("static const int SETTABLE[] = {", fmu->export->out);
    for (int i = 0; i < model->lists[SHEAVE_PARAMETERS].count; i++) {
        const Parameter *parameter = &model->parameters[i];
        const Entry *entry = &model->lists[SHEAVE_PARAMETERS].items[i];
        if (parameter->value_at < 0 || parameter->frozen)
            continue;
        add_variable(fmu, (Variable){entry->name, entry->unit, "", CAUSALITY_PARAMETER, 'r', parameter->info.value});
        fprintf(fmu->export->out, "%d, ", i);
    }
    fputs("-1};\n", fmu->export->out);
}

// An input goes by its name in the log, unless the model has another use for that.
static const char *input_name(const Fmu *fmu, int input) {
    const sheave_model *model = fmu->export->model;
    const char *name = sheave_model_name(model, SHEAVE_INPUTS, input);
    int other;
    bool shared = is_taken(fmu, name) || !sheave_model_find(model, SHEAVE_SENSORS, name, &other, NULL) ||
                  !sheave_model_find(model, SHEAVE_COLUMNS, name, &other, NULL);
    return shared ? arena_print(&fmu->export->arena, "log.%s", name) : name;
}

// A count is a real too: FMI 2's integers are too short, and importers sample discrete inputs a step apart from the
// rest.
static void add_readings(Fmu *fmu) {
    const sheave_model *model = fmu->export->model;
    int first = fmu->variables.count;
    begin_group(fmu, "INPUTS");
    for (int i = 0; i < model->shape.inputs; i++)
        add_variable(fmu, (Variable){input_name(fmu, i), "", "In SI units", CAUSALITY_INPUT, .type = 'r'});
    for (int i = 0; i < model->lists[SHEAVE_SENSORS].count; i++) {
        const Entry *entry = &model->lists[SHEAVE_SENSORS].items[i];
        bool counts = model->sensors[i].counts;
        add_variable(fmu, (Variable){entry->name, counts ? "" : entry->unit, counts ? "A count" : "A reading",
                                     CAUSALITY_INPUT, .type = 'r'});
    }
    begin_group(fmu, "FRESH");
    for (int i = first, end = fmu->variables.count; i < end; i++)
        add_variable(fmu, (Variable){arena_print(&fmu->export->arena, "%s.fresh", fmu->variables.items[i].name), "",
                                     "Whether it has a new value in this step", CAUSALITY_INPUT, 'b', 1});
}

static void add_each(Fmu *fmu, const char *group, sheave_list list, const char *before, const char *after,
                     Variable like) {
    begin_group(fmu, group);
    FOR_EACH (entry, fmu->export->model->lists[list]) {
        like.name = arena_print(&fmu->export->arena, "%s%s%s", before, entry->name, after);
        like.unit = like.type == 'r' ? entry->unit : "";
        add_variable(fmu, like);
    }
}

static void add_observer_variables(Fmu *fmu) {
    begin_group(fmu, "PREDICT");
    add_variable(fmu, (Variable){"system.predict", "",
                                 "Give the prediction for each step's end, not the estimate at its start",
                                 CAUSALITY_PARAMETER, .type = 'b'});
    begin_group(fmu, "PARAMETERS");
    add_parameters(fmu);
    add_readings(fmu);
    add_each(fmu, "BUTTONS", SHEAVE_ALARMS, "alarms.", ".acknowledge",
             (Variable){.description = "Acknowledges as it becomes true", CAUSALITY_INPUT, 'b'});
    add_each(fmu, "COLUMNS", SHEAVE_COLUMNS, "", "", (Variable){.description = "", CAUSALITY_OUTPUT, 'r'});
    add_each(fmu, "SDS", SHEAVE_COLUMNS, "", "_sd",
             (Variable){.description = "Standard deviation", CAUSALITY_OUTPUT, 'r'});
    add_each(fmu, "ALARMS", SHEAVE_ALARMS, "alarms.", ".state",
             (Variable){.description = "0 unknown, 1 clear, 2 raised, 3 latched", CAUSALITY_OUTPUT, 'i'});
    begin_group(fmu, "HEALTH");
    add_variable(fmu,
                 (Variable){"system.events", "", "The last step's SHEAVE_EVENT bits", CAUSALITY_OUTPUT, .type = 'i'});
    add_variable(fmu, (Variable){"system.consistency", "", "The worst sensor's of late: near 1 if all is well",
                                 CAUSALITY_OUTPUT, .type = 'r'});
}

static void add_real(Fmu *fmu, const char *part, const char *name, const char *unit, Causality causality) {
    add_variable(fmu,
                 (Variable){arena_print(&fmu->export->arena, "%s.%s", part, name), unit, "", causality, .type = 'r'});
}

static void add_vector(Fmu *fmu, const char *part, const char *stem, const char *unit, Causality causality) {
    for (int axis = 0; axis < 3; axis++)
        add_real(fmu, part, arena_print(&fmu->export->arena, "%s%c", stem, 'x' + axis), unit, causality);
}

static void add_crowfoot_variables(Fmu *fmu, int lines) {
    Arena *arena = &fmu->export->arena;
    begin_group(fmu, "FORCE");
    add_vector(fmu, "force", "", "N", CAUSALITY_INPUT);
    begin_group(fmu, "LINES");
    for (int line = 1; line <= lines; line++) {
        add_vector(fmu, arena_print(arena, "line%d", line), "", "m", CAUSALITY_INPUT);
        add_real(fmu, arena_print(arena, "line%d", line), "length", "m", CAUSALITY_INPUT);
    }
    begin_group(fmu, "POINT");
    add_vector(fmu, "point", "", "m", CAUSALITY_OUTPUT);
    add_vector(fmu, "point", "v", "m/s", CAUSALITY_OUTPUT);
    begin_group(fmu, "PULLS");
    for (int line = 1; line <= lines; line++) {
        add_vector(fmu, arena_print(arena, "line%d", line), "f", "N", CAUSALITY_OUTPUT);
        add_real(fmu, arena_print(arena, "line%d", line), "tension", "N", CAUSALITY_OUTPUT);
    }
}

static void print_variable_tables(const Fmu *fmu) {
    FILE *out = fmu->export->out;
    fprintf(out,
            "#define VARIABLE_COUNT %d\n\ntypedef union Value {\n    double real;\n    int64_t integer;\n} Value;\n\n"
            "static const Value STARTS[] = {",
            fmu->variables.count);
    FOR_EACH (variable, fmu->variables) {
        fputs(variable->type == 'r' ? "\n    {" : "\n    {.integer = ", out);
        print_real(out, variable->start);
        fputs("},", out);
    }
    fputs("};\nstatic const char TYPES[] = {", out);
    FOR_EACH (variable, fmu->variables)
        fprintf(out, "'%c', ", variable->causality == CAUSALITY_OUTPUT ? variable->type : variable->type - 'a' + 'A');
    fputs("};\n", out);
}

static const char *unit_source(Fmu *fmu, int lines) {
    Export *export = fmu->export;
    begin_text(export);
    fputs("#define SHEAVE_MESSAGES\n#include <stdlib.h>\n\n", export->out);
    if (export->model) {
        print_standalone(export);
        add_observer_variables(fmu);
    } else {
        print_preamble(export);
        print_lines(export, TEXT_CROWFOOT_RUNTIME);
        add_crowfoot_variables(fmu, lines);
    }
    print_variable_tables(fmu);
    print_lines(export, export->model ? TEXT_OBSERVER_UNIT : TEXT_CROWFOOT_UNIT);
    return end_text(export);
}

FmuFiles fmu_files(Export *export, int version, int lines) {
    Fmu fmu = {export, version,
               .summary = export->model
                              ? "An observer: the estimate from this step's readings, with its standard deviations"
                              : "A stateless crowfoot: where a force holds the point that the lines meet in"};
    const char *identifier = export->prefix;
    export->prefix = "embedded"; // inside the FMU, where it must clash with nothing
    const char *unit = unit_source(&fmu, lines);
    export->prefix = identifier;
    uint64_t hash = hash_text(HASH_START, unit) + (uint64_t)version;
    fmu.token = arena_print(&export->arena, "{sheave-%016" PRIx64 "}", hash);

    FmuFiles files = {0};
    begin_text(export);
    fprintf(export->out, "%s\n#define FIXED_TOKEN UINT64_C(%" PRIu64 ")\n#define FIXED_TOKEN_TEXT \"%s\"\n", unit, hash,
            fmu.token);
    print_lines(export, TEXT_FMI);
    print_lines(export, version == 2 ? TEXT_FMI2 : TEXT_FMI3);
    files.source = end_text(export);
    begin_text(export);
    print_description(&fmu);
    files.description = end_text(export);
    if (version == 3) {
        begin_text(export);
        print_build_description(&fmu);
        files.build_description = end_text(export);
    }
    return files;
}
