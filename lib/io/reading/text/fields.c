#include "io/reading/text/fields.h"

#include "io/reading/limits.h"

#include <string.h>

enum {
    STORE_BYTES = LONGEST_LINE + 2
};

void fields_open(Arena *arena, Fields *fields, bool quotes) {
    fields->texts = NEW(arena, char *, MOST_COLUMNS);
    fields->store = NEW(arena, char, STORE_BYTES);
    // Not strict, since a note such as  5" wheel  is no fault. Every line end is reported, so a line with no reported
    // end is inside quotes.
    csv_init(&fields->parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    csv_set_blk_size(&fields->parser, 1 << 14);
    csv_set_quote(&fields->parser, quotes ? '"' : '\0'); // no line has a zero byte
}

void fields_close(Fields *fields) {
    if (fields->parser.free_func)
        csv_free(&fields->parser);
}

void fields_restart(Fields *fields, char separator) {
    csv_fini(&fields->parser, NULL, NULL, NULL);
    csv_set_delim(&fields->parser, (unsigned char)separator);
    fields->separator = separator;
    fields->open = false;
}

static bool is_space(char c) {
    return c == ' ' || c == '\t';
}

static void add_field(void *bytes, size_t length, void *context) {
    Fields *fields = context;
    const char *text = bytes;
    if (!text && fields->separator == ' ')
        return;
    if (fields->count == MOST_COLUMNS || length >= (size_t)(fields->store + STORE_BYTES - fields->free)) {
        fields->too_large = true;
        return;
    }
    char *copy = fields->texts[fields->count++] = fields->free;
    if (text) {
        // libcsv leaves the spaces that are inside quotes.
        for (; length && is_space(*text); length--)
            text++;
        while (length && is_space(text[length - 1]))
            length--;
        for (size_t i = 0; i < length; i++)
            copy[i] = (char)(text[i] == '\n' ? ' ' : text[i]);
    }
    copy[length] = '\0';
    fields->free += length + 1;
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((Fields *)context)->open = false;
}

static bool parse(Fields *fields, const char *bytes, size_t length) {
    return csv_parse(&fields->parser, bytes, length, add_field, end_row, fields) == length;
}

// Most rows have neither quotes nor padding, and for those libcsv would take as long as all the rest of reading.
static bool split_bare(Fields *fields, const char *line, size_t length) {
    char separator = fields->separator;
    if (length == 0 || length >= MOST_COLUMNS || separator == ' ')
        return false;
    char *at = memcpy(fields->store, line, length), *end = at + length;
    *end = '\0';
    if (strpbrk(at, separator == '\t' ? "\" " : "\" \t"))
        return false;
    fields->texts[fields->count++] = at;
    while ((at = memchr(at, separator, (size_t)(end - at)))) {
        *at++ = '\0';
        fields->texts[fields->count++] = at;
    }
    return true;
}

sheave_status fields_split(Fields *fields, const char *line, size_t length, sheave_error *error) {
    if (!fields->open) {
        fields->count = 0;
        fields->free = fields->store;
        fields->too_large = false;
        if (split_bare(fields, line, length))
            return SHEAVE_OK;
    }
    fields->open = true;
    const char *end = line + length + 1;
    bool parsed = true;
    for (const char *tab; fields->separator == ' ' && (tab = memchr(line, '\t', (size_t)(end - line))); line = tab + 1)
        parsed = parsed && parse(fields, line, (size_t)(tab - line)) && parse(fields, " ", 1);
    if (!parsed || !parse(fields, line, (size_t)(end - line)))
        return out_of_memory(error);
    fields->too_large |= fields->open && csv_get_buffer_size(&fields->parser) > 2 * (size_t)LONGEST_LINE;
    return SHEAVE_OK;
}

int fields_filled(const Fields *fields) {
    int count = fields->count;
    while (count > 0 && !*fields->texts[count - 1])
        count--;
    return count;
}
