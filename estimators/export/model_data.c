// Prints a model as constant C data, field by field and by name, so that it suits a processor of any word size.
// What a pointer leads to is printed first, as an array: the arena knows how far each of its blocks reaches.
#include "export/export.h"
#include "export/layout.h"

#include <inttypes.h>
#include <string.h>

#include "export/layouts.inc"

typedef struct Array {
    const char *start;
    size_t count;
    const Layout *layout;
} Array;

typedef struct DataPrinting {
    Export *export;
    LIST(Array) arrays; // those that are printed
} DataPrinting;

static bool is_all_zero(const char *bytes, size_t size) {
    return !size || (!*bytes && !memcmp(bytes, bytes + 1, size - 1));
}

static bool is_array(const Field *field) {
    return field->layout->size && field->size != field->layout->size;
}

static const char *pointer_in(const char *bytes) {
    const char *pointer;
    memcpy((void *)&pointer, bytes, sizeof pointer);
    return pointer;
}

static _Noreturn void refuse_field(const DataPrinting *printing, const char *name) {
    arena_raise(&printing->export->arena, SHEAVE_BAD_INPUT,
                "%s: a standalone observer cannot hold the model's '%s'; leave out what needs it, or use the library",
                printing->export->model->name, name);
}

// The array that a pointer or a list leads into. Of the room that a list has grown, only its items count.
static Array array_at(const DataPrinting *printing, const char *bytes, const Layout *layout, const char *name) {
    if (layout->form == FORM_LIST) {
        int count;
        memcpy(&count, bytes + layout->fields[1].offset, sizeof count);
        return (Array){count ? pointer_in(bytes) : NULL, (size_t)count, layout->fields[0].layout->target};
    }
    Array array = {pointer_in(bytes), .layout = layout->target};
    if (!array.start)
        return array;
    size_t size;
    const void *block = arena_find(&printing->export->model->arena, array.start, &size);
    if (!block)
        block = arena_find(&printing->export->arena, array.start, &size);
    if (!block || !array.layout->size)
        refuse_field(printing, name);
    return (Array){block, size / array.layout->size, array.layout};
}

static int number_of(const DataPrinting *printing, Array array) {
    for (int i = 0; i < printing->arrays.count; i++) {
        const Array *known = &printing->arrays.items[i];
        if (known->start == array.start && known->count == array.count && known->layout == array.layout)
            return i;
    }
    return -1;
}

static int64_t integer_in(const char *bytes, size_t size) {
    union {
        int8_t one;
        int16_t two;
        int32_t four;
        int64_t eight;
    } value = {0};
    memcpy(&value, bytes, size);
    return size == 1 ? value.one : size == 2 ? value.two : size == 4 ? value.four : value.eight;
}

static void print_value(const DataPrinting *printing, const char *bytes, const Layout *layout, const char *name);

static void print_items(const DataPrinting *printing, Array array, const char *name) {
    FILE *out = printing->export->out;
    size_t size = array.layout->size, per_line = array.layout->form == FORM_STRUCT ? 1 : 16;
    while (array.count > 1 && is_all_zero(array.start + (array.count - 1) * size, size))
        array.count--;
    fputc('{', out);
    for (size_t i = 0; i < array.count; i++) {
        fputs(!i ? "" : i % per_line ? ", " : ",\n    ", out);
        print_value(printing, array.start + i * size, array.layout, name);
    }
    fputs(array.count ? "}" : "0}", out);
}

static void print_fields(const DataPrinting *printing, const char *bytes, const Layout *layout) {
    FILE *out = printing->export->out;
    const char *separator = "{";
    for (const Field *field = layout->fields; field->name; field++) {
        if (field->layout->form == FORM_LEFT_OUT || is_all_zero(bytes + field->offset, field->size))
            continue;
        fprintf(out, "%s.%s = ", separator, field->name);
        separator = layout == &MODEL_LAYOUT ? ",\n    " : ", ";
        if (is_array(field))
            print_items(printing, (Array){bytes + field->offset, field->size / field->layout->size, field->layout},
                        field->name);
        else
            print_value(printing, bytes + field->offset, field->layout, field->name);
    }
    fputs(*separator == '{' ? "{0}" : "}", out);
}

static void print_pointer(const DataPrinting *printing, const char *bytes, const Layout *layout, const char *name) {
    FILE *out = printing->export->out;
    Array array = array_at(printing, bytes, layout, name);
    if (!array.start)
        fputs(layout->form == FORM_LIST ? "{0}" : "NULL", out);
    else if (layout->form == FORM_LIST)
        fprintf(out, "{(void *)data_%d, %zu, %zu}", number_of(printing, array), array.count, array.count);
    else
        fprintf(out, "(void *)(data_%d + %zu)", number_of(printing, array),
                (size_t)(pointer_in(bytes) - array.start) / array.layout->size);
}

static void print_value(const DataPrinting *printing, const char *bytes, const Layout *layout, const char *name) {
    FILE *out = printing->export->out;
    double real;
    uint64_t mask = layout->size < sizeof mask ? (UINT64_C(1) << 8 * layout->size) - 1 : UINT64_MAX;
    switch (layout->form) {
    case FORM_SIGNED:
        fprintf(out, "%" PRId64, integer_in(bytes, layout->size));
        break;
    case FORM_UNSIGNED:
        fprintf(out, "%" PRIu64 "u", (uint64_t)integer_in(bytes, layout->size) & mask);
        break;
    case FORM_REAL:
        memcpy(&real, bytes, sizeof real);
        print_real(out, real);
        break;
    case FORM_TEXT:
        if (pointer_in(bytes))
            print_literal(out, pointer_in(bytes));
        else
            fputs("NULL", out);
        break;
    case FORM_POINTER:
    case FORM_LIST:
        print_pointer(printing, bytes, layout, name);
        break;
    case FORM_STRUCT:
        print_fields(printing, bytes, layout);
        break;
    default:
        refuse_field(printing, name);
    }
}

// Prints the arrays that a value leads to, the farthest first.
static void print_arrays(DataPrinting *printing, const char *bytes, const Layout *layout, const char *name) {
    for (const Field *field = layout->fields; layout->form == FORM_STRUCT && field->name; field++)
        for (size_t at = 0; field->layout->size && at < field->size; at += field->layout->size)
            print_arrays(printing, bytes + field->offset + at, field->layout, field->name);
    if (layout->form != FORM_POINTER && layout->form != FORM_LIST)
        return;
    Array array = array_at(printing, bytes, layout, name);
    if (!array.start || number_of(printing, array) >= 0)
        return;
    for (size_t i = 0; i < array.count; i++)
        print_arrays(printing, array.start + i * array.layout->size, array.layout, name);
    fprintf(printing->export->out, "static %s const data_%d[%zu] = ", array.layout->type, printing->arrays.count,
            array.count ? array.count : 1);
    print_items(printing, array, name);
    fprintf(printing->export->out, "; // %s\n", name);
    *PUSH(&printing->export->arena, printing->arrays) = array;
}

// The tapes are compiled, and the memory is cut to its size.
void print_model_data(Export *export) {
    sheave_model model = *export->model;
    double *memory = NEW(&export->arena, double, model.memory_size);
    model.memory = memcpy(memory, model.memory, sizeof(double) * (size_t)model.memory_size);
    memset(model.tapes, 0, sizeof model.tapes);
    model.lists[SHEAVE_QUANTITIES].count = 0;
    model.methods.formulation.name = export_formulation(export);

    DataPrinting printing = {.export = export};
    print_arrays(&printing, (const char *)&model, &MODEL_LAYOUT, "model");
    fputs("static const struct sheave_model fixed_model = ", export->out);
    print_fields(&printing, (const char *)&model, &MODEL_LAYOUT);
    fputs(";\n\n", export->out);
}
