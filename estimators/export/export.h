// Prints an observer as C that needs no library, and wraps that or the stateless crowfoot as an FMU. What these
// functions give lasts as long as the arena.
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "model/mechanism.h"

#include <sheave/observer.h>

#include <stdio.h>

typedef struct Export {
    Arena arena;
    const char *prefix;        // of the names that the code defines
    sheave_model *model;       // without its other quantities; NULL for the crowfoot
    sheave_observer *observer; // of that model: it shows which methods are chosen, and the memory that they need
    FILE *out;                 // the text being printed
    char *text;
    size_t size;
} Export;

// ---- text.c ----

void export_free(Export *export);

// end_text() gives all that was printed on export->out since begin_text().
RAISES void begin_text(Export *export);
RAISES const char *end_text(Export *export);

// Lines that were built into the command, with the export's prefix in place of PREFIX.
void print_lines(const Export *export, const char *const *lines);

void print_literal(FILE *out, const char *text);
void print_real(FILE *out, double value);

// A user's name as part of an identifier, in capitals if asked.
RAISES const char *identifier_of(Arena *arena, const char *name, bool capitals);

extern const char *const TEXT_PUBLIC_TYPES[],
    *const TEXT_PROTOTYPES[], *const TEXT_WRAPPERS[], *const TEXT_CREATION[],
                                                          *const TEXT_OBSERVER_RUNTIME[],
                                                              *const TEXT_CROWFOOT_RUNTIME[],
                                                                  *const TEXT_OBSERVER_UNIT[],
                                                                      *const TEXT_CROWFOOT_UNIT[],
                                                                          *const TEXT_FMI[], *const TEXT_FMI2[],
                                                                                                 *const TEXT_FMI3[];

// ---- model_data.c ----

// Defines `fixed_model`.
RAISES void print_model_data(Export *export);

// ---- standalone.c ----

RAISES void export_take_model(Export *export, const sheave_model *model);
const char *export_formulation(const Export *export); // as `auto` turned out
void print_preamble(const Export *export);
RAISES void print_standalone_header(Export *export);
RAISES void print_standalone(Export *export);

// ---- fmu.c ----

typedef struct FmuFiles {
    const char *source, *description;
    const char *build_description; // NULL for FMI 2
} FmuFiles;

// Of the export's model, or else of a crowfoot with so many lines.
RAISES FmuFiles fmu_files(Export *export, int version, int lines);

#endif
