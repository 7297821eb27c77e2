// The summary: all that a task concluded, as JSON. docs/summary.md gives the layout, whose keys never change.
//
// A section is a function that adds members to an object. Nothing here fails: once memory has run out, objects are NULL
// and calls do nothing, and summary_text() says so.
#ifndef WORKBENCH_SUMMARY_H
#define WORKBENCH_SUMMARY_H

#include "analysis/study.h"

#include <jansson.h>

enum {
    SUMMARY_VERSION = 1 // it rises only if a key goes or changes its meaning
};

typedef struct Summary {
    json_t *root; // NULL unless a summary is asked for
    bool out_of_memory;
} Summary;

// A place to add to: an object or a list of a summary.
typedef struct Section {
    Summary *summary;
    json_t *json;
} Section;

Section summary_start(Summary *summary);
void summary_free(Summary *summary);

static inline Section summary_root(Summary *summary) {
    return (Section){summary, summary->root};
}

// Release the text with free().
sheave_status summary_text(const Summary *summary, char **text, sheave_error *error);

// Each adds the member `key` to an object, or with a NULL key appends to a list.
void put_number(Section to, const char *key, double value); // null unless it is finite
void put_count(Section to, const char *key, int64_t value);
void put_time(Section to, const char *key, int64_t nanoseconds); // in seconds
void put_flag(Section to, const char *key, bool value);
void put_text(Section to, const char *key, const char *text); // null for NULL
void put_texts(Section to, const char *key, const Texts *texts);
void put_json(Section to, const char *key, json_t *value); // takes it over; NULL means that memory ran out

// The same for a new object or list, which is given. One that the key holds already is given as it is.
Section put_object(Section to, const char *key);
Section put_list(Section to, const char *key);

// Appends {"name": name, "unit": unit} to a list, and gives it.
Section put_named(Section list, const char *name, const char *unit);

#endif
