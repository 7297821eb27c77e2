#include "io/reading/table.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_WARNINGS = 5
};

// The bytes of the UTF-8 character that starts here, or 0 if none does.
static int character_length(const char *text) {
    unsigned char lead = (unsigned char)*text;
    int length = lead < 0x80 ? 1 : lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
    for (int i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

bool is_utf8(const char *text, size_t length) {
    for (const char *end = text + length; text < end; text += character_length(text))
        if (!character_length(text))
            return false;
    return true;
}

void make_printable(char *message) {
    for (; *message; message += character_length(message))
        if ((unsigned char)*message < ' ' || *message == '\x7f' || !character_length(message))
            *message = '?';
}

void tally_warn(const LogTally *tally, int64_t occurrence, const char *format, ...) {
    if (tally->quiet || !tally->request->warn || occurrence > MOST_WARNINGS)
        return;
    char message[sizeof(sheave_error) + 100];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    make_printable(message);
    tally->request->warn(tally->request->context, message);
}

void tally_pass_over(const LogTally *tally, int64_t *count, const char *verb, const sheave_error *error) {
    // Drop the message's advice: the user has already chosen to skip such rows.
    const char *message = error->message, *advice = strrchr(message, ';');
    tally_warn(tally, ++*count, "%.*s; the row was %s", advice ? (int)(advice - message) : INT_MAX, message, verb);
}

void record_copy(const Mapping *mapping, Record *to, const Record *from) {
    Cell *cells = memcpy(to->cells, from->cells, (size_t)mapping->column_count * sizeof *cells);
    *to = *from;
    to->cells = cells;
}
