// How the model's types are laid out. tools/layouts.py reads these tables from the headers at every build.
#ifndef EXPORT_LAYOUT_H
#define EXPORT_LAYOUT_H

#include <stddef.h>

typedef enum Form {
    FORM_UNKNOWN, // such as a union or a function, which cannot be printed
    FORM_LEFT_OUT,
    FORM_SIGNED,
    FORM_UNSIGNED,
    FORM_REAL,
    FORM_TEXT,
    FORM_POINTER,
    FORM_STRUCT,
    FORM_LIST // a struct that LIST() made
} Form;

typedef struct Layout Layout;

typedef struct Field {
    const char *name;
    size_t offset, size; // it is an array if its size is not its layout's
    const Layout *layout;
} Field;

struct Layout {
    Form form;
    const char *type; // as C names it
    size_t size;
    const Layout *target; // of a pointer
    const Field *fields;  // one without a name ends them
};

#endif
