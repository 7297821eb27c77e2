#include "cli/table.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_COLUMNS = 32
};

typedef struct TextColumn {
    int width;
    bool has_words;
} TextColumn;

void table_add(TextTable *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t needed = table->size + (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    if (needed > table->room) {
        char *larger = NEW(table->arena ? table->arena : &table->own, char, 2 * needed);
        if (!larger)
            return;
        table->text = table->size ? memcpy(larger, table->text, table->size) : larger;
        table->room = 2 * needed;
    }
    va_start(arguments, format);
    table->size += (size_t)vsnprintf(table->text + table->size, table->room - table->size, format, arguments);
    va_end(arguments);
}

// In UTF-8 every character has one byte that is not 10xxxxxx.
static int characters(const char *text, size_t length) {
    int count = 0;
    for (size_t i = 0; i < length; i++)
        count += (text[i] & 0xc0) != 0x80;
    return count;
}

static bool is_word(const char *cell, size_t length) {
    size_t signs = strspn(cell, "+-");
    return signs < length && !isdigit((unsigned char)cell[signs]);
}

static void measure(const char *text, TextColumn *columns) {
    bool heading = true;
    text += strspn(text, "\n");
    for (int column = 0; *text;) {
        size_t length = strcspn(text, "\t\n");
        int width = characters(text, length);
        if (width > columns[column].width)
            columns[column].width = width;
        columns[column].has_words |= column == 0 || (!heading && is_word(text, length));
        text += length;
        heading &= *text != '\n';
        column = *text == '\n' ? 0 : column + (column < MOST_COLUMNS - 1);
        text += *text != '\0';
    }
}

static void print_cells(const char *text, const TextColumn *columns, FILE *stream) {
    // Padding is held back until text follows it, so that no line ends in spaces.
    for (int column = 0, owed = 0; *text;) {
        size_t length = strcspn(text, "\t\n");
        int padding = columns[column].width - characters(text, length);
        owed += columns[column].has_words ? 0 : padding;
        if (length > 0) {
            fprintf(stream, "%*s%.*s", owed, "", (int)length, text);
            owed = 0;
        }
        owed += 2 + (columns[column].has_words ? padding : 0);
        column += column < MOST_COLUMNS - 1;
        text += length;
        if (*text != '\t') {
            fputc('\n', stream);
            column = owed = 0;
        }
        text += *text != '\0';
    }
}

void table_print(TextTable *table, FILE *stream) {
    if (table->text) {
        TextColumn columns[MOST_COLUMNS] = {{0}};
        measure(table->text, columns);
        print_cells(table->text, columns, stream);
    }
    arena_free(&table->own);
    *table = (TextTable){.arena = table->arena};
}
