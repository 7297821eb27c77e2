// An FMU's variables, in the order of their value references.
#ifndef EXPORT_VARIABLES_H
#define EXPORT_VARIABLES_H

#include "export/export.h"

typedef enum Causality {
    CAUSALITY_PARAMETER,
    CAUSALITY_INPUT,
    CAUSALITY_OUTPUT
} Causality;

typedef struct Variable {
    const char *name, *unit, *description;
    Causality causality;
    char type; // r, i or b: real, integer or boolean
    double start;
} Variable;

typedef struct Fmu {
    Export *export;
    int version;
    const char *summary;
    const char *token; // which the description and the binary must agree on
    LIST(Variable) variables;
} Fmu;

// These print modelDescription.xml and buildDescription.xml (description.c).
void print_description(const Fmu *fmu);
void print_build_description(const Fmu *fmu);

#endif
