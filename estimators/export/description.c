// An FMU's XML, as FMI 2.0 and 3.0 lay it out.
#include "core/numbers.h"
#include "export/variables.h"

#include <string.h>

enum {
    BASE_UNITS = 4
};

static const char *const BASE_NAMES[BASE_UNITS] = {"kg", "m", "s", "rad"};

static const struct {
    const char *name;
    int powers[BASE_UNITS];
} SI_UNITS[] = {{"kg", {1}},       {"m", {0, 1}},      {"s", {0, 0, 1}},  {"rad", {0, 0, 0, 1}}, {"Hz", {0, 0, -1}},
                {"N", {1, 1, -2}}, {"Nm", {1, 2, -2}}, {"J", {1, 2, -2}}, {"W", {1, 2, -3}},     {"1", {0}}};

static void print_attribute(FILE *out, const char *name, const char *text) {
    fprintf(out, " %s=\"", name);
    for (; *text; text++)
        if (strchr("&<>\"", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    fputc('"', out);
}

// Gives false for a label such as "deg", which is no product of SI units.
static bool find_powers(const char *unit, int powers[BASE_UNITS]) {
    for (int sign = 1; *unit; unit += *unit != 0) {
        size_t length = strcspn(unit, " */^"), known = 0, count = sizeof SI_UNITS / sizeof *SI_UNITS;
        while (known < count &&
               (strlen(SI_UNITS[known].name) != length || memcmp(SI_UNITS[known].name, unit, length) != 0))
            known++;
        unit += length;
        int power = 1;
        if (unit[0] == '^' && unit[1] >= '1' && unit[1] <= '9') {
            power = unit[1] - '0';
            unit += 2;
        }
        if (known == count || (*unit && !strchr(sign < 0 ? "/" : " */", *unit)))
            return false;
        for (int i = 0; i < BASE_UNITS; i++)
            powers[i] += sign * power * SI_UNITS[known].powers[i];
        sign = *unit == '/' ? -1 : 1;
    }
    return true;
}

static void print_unit(FILE *out, const char *unit) {
    int powers[BASE_UNITS] = {0};
    fputs("    <Unit", out);
    print_attribute(out, "name", unit);
    if (!find_powers(unit, powers)) {
        fputs("/>\n", out);
        return;
    }
    fputs("><BaseUnit", out);
    for (int i = 0; i < BASE_UNITS; i++)
        if (powers[i])
            fprintf(out, " %s=\"%d\"", BASE_NAMES[i], powers[i]);
    fputs("/></Unit>\n", out);
}

static void print_units(const Fmu *fmu) {
    FILE *out = fmu->export->out;
    fputs("  <UnitDefinitions>\n", out);
    print_unit(out, "s");
    FOR_EACH (variable, fmu->variables) {
        const Variable *first = fmu->variables.items;
        while (strcmp(first->unit, variable->unit) != 0)
            first++;
        if (first == variable && *variable->unit && strcmp(variable->unit, "s") != 0)
            print_unit(out, variable->unit);
    }
    fputs("  </UnitDefinitions>\n", out);
}

static const char *type_name(const Fmu *fmu, char type) {
    if (type == 'b')
        return "Boolean";
    return type == 'r' ? fmu->version == 2 ? "Real" : "Float64" : fmu->version == 2 ? "Integer" : "Int64";
}

// A real's variability is continuous by default, and the others' must be stated in FMI 2.
static void print_variable(const Fmu *fmu, const Variable *variable) {
    static const char *const CAUSALITIES[] = {"parameter", "input", "output"};
    FILE *out = fmu->export->out;
    fprintf(out, "    <%s", fmu->version == 2 ? "ScalarVariable" : type_name(fmu, variable->type));
    print_attribute(out, "name", variable->name);
    fprintf(out, " valueReference=\"%td\" causality=\"%s\"", variable - fmu->variables.items,
            CAUSALITIES[variable->causality]);
    if (variable->causality == CAUSALITY_PARAMETER || variable->type != 'r')
        print_attribute(out, "variability", variable->causality == CAUSALITY_PARAMETER ? "tunable" : "discrete");
    if (*variable->description)
        print_attribute(out, "description", variable->description);
    if (fmu->version == 2)
        fprintf(out, "><%s", type_name(fmu, variable->type));
    if (*variable->unit)
        print_attribute(out, "unit", variable->unit);
    if (variable->causality != CAUSALITY_OUTPUT)
        print_attribute(out, "start",
                        variable->type != 'b'  ? number_text(variable->start).text
                        : variable->start != 0 ? "true"
                                               : "false");
    fputs(fmu->version == 2 ? "/></ScalarVariable>\n" : "/>\n", out);
}

// No output depends on an input until a step has been taken, except during initialisation.
static void print_outputs(const Fmu *fmu, const char *element, const char *dependencies) {
    FILE *out = fmu->export->out;
    if (fmu->version == 2)
        fprintf(out, "    <%ss>\n", element);
    for (int i = 0; i < fmu->variables.count; i++) {
        if (fmu->variables.items[i].causality == CAUSALITY_OUTPUT && fmu->version == 2)
            fprintf(out, "      <Unknown index=\"%d\"%s/>\n", i + 1, dependencies);
        else if (fmu->variables.items[i].causality == CAUSALITY_OUTPUT)
            fprintf(out, "    <%s valueReference=\"%d\"%s/>\n", element, i, dependencies);
    }
    if (fmu->version == 2)
        fprintf(out, "    </%ss>\n", element);
}

static void print_capabilities(const Fmu *fmu) {
    FILE *out = fmu->export->out;
    const char *prefix = fmu->export->prefix;
    fprintf(out, "  <CoSimulation modelIdentifier=\"%s\" canHandleVariableCommunicationStepSize=\"true\"\n", prefix);
    if (fmu->version == 2)
        fprintf(out,
                "    canGetAndSetFMUstate=\"true\" canSerializeFMUstate=\"true\" "
                "canNotUseMemoryManagementFunctions=\"true\">\n"
                "    <SourceFiles><File name=\"%s.c\"/></SourceFiles>\n  </CoSimulation>\n",
                prefix);
    else
        fputs("    canGetAndSetFMUState=\"true\" canSerializeFMUState=\"true\"/>\n", out);
}

void print_description(const Fmu *fmu) {
    FILE *out = fmu->export->out;
    const sheave_model *model = fmu->export->model;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<fmiModelDescription fmiVersion=\"%d.0\" modelName=\"%s\" "
            "%s=\"%s\"\n"
            "  description=\"%s\"\n  generationTool=\"Sheave " SHEAVE_VERSION "\" variableNamingConvention=\"flat\">\n",
            fmu->version, fmu->export->prefix, fmu->version == 2 ? "guid" : "instantiationToken", fmu->token,
            fmu->summary);
    print_capabilities(fmu);
    print_units(fmu);
    fputs("  <LogCategories><Category name=\"logStatusError\"/></LogCategories>\n", out);
    fprintf(out, "  <DefaultExperiment startTime=\"0\" stopTime=\"10\" stepSize=\"%s\"/>\n  <ModelVariables>\n",
            number_text(model ? model->methods.max_step : USUAL_MAX_STEP).text);
    FOR_EACH (variable, fmu->variables)
        print_variable(fmu, variable);
    if (fmu->version == 3)
        fprintf(out, "    <Float64 name=\"time\" valueReference=\"%d\" causality=\"independent\" unit=\"s\"/>\n",
                fmu->variables.count);
    fputs("  </ModelVariables>\n  <ModelStructure>\n", out);
    print_outputs(fmu, "Output", " dependencies=\"\"");
    print_outputs(fmu, "InitialUnknown", "");
    fputs("  </ModelStructure>\n</fmiModelDescription>\n", out);
}

void print_build_description(const Fmu *fmu) {
    fprintf(fmu->export->out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<fmiBuildDescription fmiVersion=\"3.0\">\n"
            "  <BuildConfiguration modelIdentifier=\"%s\">\n"
            "    <SourceFileSet language=\"C11\"><SourceFile name=\"%s.c\"/></SourceFileSet>\n"
            "  </BuildConfiguration>\n</fmiBuildDescription>\n",
            fmu->export->prefix, fmu->export->prefix);
}
