// Printing C. A user's text enters it only as an escaped string, or as letters and digits of an identifier.
#include "core/numbers.h"
#include "export/export.h"

#include <stdlib.h>
#include <string.h>

void export_free(Export *export) {
    if (export->out)
        fclose(export->out);
    free(export->text);
    sheave_observer_free(export->observer);
    sheave_model_free(export->model);
    arena_free(&export->arena);
}

void begin_text(Export *export) {
    free(export->text);
    export->text = NULL;
    export->out = open_memstream(&export->text, &export->size);
    if (!export->out)
        arena_raise(&export->arena, SHEAVE_NO_MEMORY, "out of memory");
}

const char *end_text(Export *export) {
    bool failed = ferror(export->out);
    failed |= fclose(export->out) != 0;
    export->out = NULL;
    if (failed || !export->text)
        arena_raise(&export->arena, SHEAVE_NO_MEMORY, "out of memory");
    return arena_print(&export->arena, "%s", export->text);
}

void print_lines(const Export *export, const char *const *lines) {
    static const char MARK[] = "PREFIX_";
    for (; *lines; lines++) {
        const char *rest = *lines;
        for (const char *mark; (mark = strstr(rest, MARK)); rest = mark + strlen(MARK))
            fprintf(export->out, "%.*s%s_", (int)(mark - rest), rest, export->prefix);
        fputs(rest, export->out);
    }
}

void print_literal(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at > '~' || strchr("\"\\?", *at))
            fprintf(out, "\\%03o", *at);
        else
            fputc(*at, out);
    fputc('"', out);
}

void print_real(FILE *out, double value) {
    if (isnan(value))
        fputs("NAN", out);
    else if (isinf(value))
        fputs(value > 0 ? "INFINITY" : "-INFINITY", out);
    else
        fputs(value == 0 && signbit(value) ? "-0.0" : number_text(value).text, out);
}

const char *identifier_of(Arena *arena, const char *name, bool capitals) {
    char *identifier = NEW(arena, char, 2 * strlen(name) + 1), *next = identifier;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        bool small = *at >= 'a' && *at <= 'z',
             plain = small || (*at >= 'A' && *at <= 'Z') || (*at >= '0' && *at <= '9');
        if (*at > '~')
            next += snprintf(next, 3, "%02X", *at);
        else
            *next++ = (char)(!plain ? '_' : small && capitals ? *at - 'a' + 'A' : *at);
    }
    return identifier;
}
