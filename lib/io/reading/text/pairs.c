#include "io/reading/text/pairs.h"

#include "io/decimal.h"
#include "io/reading/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STORE_BYTES = 4 * LONGEST_LINE, // a nested name repeats those around it
    LONGEST_NAME = 1024
};

static const char MALFORMED[] = "is not one whole JSON object";
static const char TOO_LARGE[] = "has too many cells, or nests them too deeply";

void pairs_open(Arena *arena, Pairs *pairs) {
    pairs->names = NEW(arena, char *, MOST_COLUMNS);
    pairs->texts = NEW(arena, char *, MOST_COLUMNS);
    pairs->store = NEW(arena, char, STORE_BYTES);
    pairs->end = pairs->store + STORE_BYTES;
}

static char *keep(Pairs *pairs, const char *text, size_t length) {
    char *copy = memcpy(pairs->free, text, length);
    copy[length] = '\0';
    pairs->free += length + 1;
    return copy;
}

static const char *add(Pairs *pairs, const char *name, size_t name_length, const char *text, size_t length) {
    if (pairs->count == MOST_COLUMNS || name_length + length + 2 > (size_t)(pairs->end - pairs->free))
        return TOO_LARGE;
    pairs->names[pairs->count] = keep(pairs, name, name_length);
    pairs->texts[pairs->count++] = keep(pairs, text, length);
    return NULL;
}

// ---- JSON ----

typedef struct PairScanner {
    Pairs *pairs;
    const char *at; // the line ends in '\n'
    char name[LONGEST_NAME];
} PairScanner;

static bool take(PairScanner *scanner, char c) {
    scanner->at += strspn(scanner->at, " \t");
    bool found = *scanner->at == c;
    scanner->at += found;
    return found;
}

// After the opening quote. Gives the length up to the closing one and moves past it, or gives -1.
static long take_string(PairScanner *scanner) {
    const char *start = scanner->at, *at = start;
    while (*(at += strcspn(at, "\"\\\n")) == '\\' && at[1] != '\n')
        at += 2;
    scanner->at = at + (*at == '"');
    return *at == '"' ? at - start : -1;
}

// In place, since no escape is shorter than what it stands for. Half of a surrogate pair becomes a question mark.
static size_t unescape(char *text) {
    char *out = text;
    for (const char *at = text; *at;) {
        if (*at != '\\' || at[1] != 'u' || strspn(at + 2, "0123456789abcdefABCDEF") < 4) {
            at += *at == '\\' && at[1] && strchr("\"\\/", at[1]);
            *out++ = *at++;
            continue;
        }
        unsigned long code = strtoul((char[]){at[2], at[3], at[4], at[5], 0}, NULL, 16);
        code = code == 0 || (code >= 0xd800 && code < 0xe000) ? '?' : code;
        int more = (code >= 0x80) + (code >= 0x800);
        *out++ = (char)((more == 2 ? 0xe0 : more ? 0xc0 : 0) | code >> 6 * more);
        while (more--)
            *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
        at += 6;
    }
    *out = '\0';
    return (size_t)(out - text);
}

static const char *scan_plain(PairScanner *scanner, size_t named) {
    Pairs *pairs = scanner->pairs;
    bool string = take(scanner, '"');
    const char *text = scanner->at;
    long length = string ? take_string(scanner) : (long)strcspn(text, ",]}[{\": \t\n");
    if (length < !string)
        return MALFORMED;
    scanner->at += string ? 0 : length;
    if (!string && (!strncmp(text, "true", 4) || !strncmp(text, "false", 5)) && length == 4 + (*text == 'f'))
        return add(pairs, scanner->name, named, *text == 't' ? "1" : "0", 1);
    const char *fault = add(pairs, scanner->name, named, text, (size_t)length);
    if (!fault && string)
        unescape(pairs->texts[pairs->count - 1]);
    return fault;
}

// Adds a member's key, or an item's index, to the `named` bytes of the name. Gives its new length, or -1.
static long extend_name(PairScanner *scanner, size_t named, int index, bool object) {
    char *end = scanner->name + named;
    if (!object)
        return named + 16 < LONGEST_NAME ? (long)named + snprintf(end, 16, "[%d]", index) : -1;
    if (!take(scanner, '"'))
        return -1;
    const char *key = scanner->at;
    long length = take_string(scanner);
    if (length < 0 || named + (size_t)length + 2 > LONGEST_NAME || !take(scanner, ':'))
        return -1;
    if (named)
        *end++ = '.';
    *(char *)mempcpy(end, key, (size_t)length) = '\0';
    return end - scanner->name + (long)unescape(end);
}

static const char *scan_value(PairScanner *scanner, size_t named, int depth) {
    bool object = take(scanner, '{');
    if (!object && !take(scanner, '['))
        return scan_plain(scanner, named);
    if (depth == MOST_NESTING)
        return TOO_LARGE;
    for (int index = 0; !take(scanner, object ? '}' : ']'); index++) {
        long length = index == 0 || take(scanner, ',') ? extend_name(scanner, named, index, object) : -1;
        const char *fault = length < 0 ? MALFORMED : scan_value(scanner, (size_t)length, depth + 1);
        if (fault)
            return fault;
    }
    return NULL;
}

const char *pairs_from_json(Pairs *pairs, const TextLine *line) {
    PairScanner scanner;
    scanner.pairs = pairs;
    scanner.at = line->text + strspn(line->text, " \t");
    pairs->count = 0;
    pairs->free = pairs->store;
    const char *fault = *scanner.at == '{' ? scan_value(&scanner, 0, 0) : MALFORMED;
    return fault ? fault : take(&scanner, '\n') ? NULL : MALFORMED;
}

// ---- Labels ----

static size_t trimmed(const char *start, const char *end) {
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return (size_t)(end - start);
}

// A value ends at a space only if a label follows, so a date keeps its time, and a stray unit is not lost in silence.
static const char *end_of_value(const char *value, const char *end, char mark) {
    for (const char *at = value; at < end; at++)
        if (at[-1] == ' ' && *at != ' ' && !is_digit(*at) && *at != '-' && *at != '+' &&
            memchr(at, mark, (size_t)(end - at)) && (at > value || memchr(at, mark, strcspn(at, " \n"))))
            return at;
    return end;
}

const char *pairs_from_labels(Pairs *pairs, const TextLine *line, const Mapping *mapping) {
    const char stated[] = {mapping->separator, '\n', 0};
    const char *separators = mapping->separator == ' ' ? "\t\n"
                             : mapping->separator      ? stated
                             : mapping->decimal == ',' ? ";\t|\n"
                                                       : ",;\t|\n";
    pairs->count = 0;
    pairs->free = pairs->store;
    const char *fault = NULL;
    for (const char *at = line->text; !fault && at < line->text + line->length;) {
        at += strspn(at, " ");
        const char *end = at + strcspn(at, separators), *mark = memchr(at, mapping->label, (size_t)(end - at));
        if (!mark && pairs->count && is_digit(*at))
            return "has a number with no label; if that is a fraction, set log.decimal to comma";
        if (mark) {
            const char *value = mark + 1 + strspn(mark + 1, " "), *rest = end_of_value(value, end, mapping->label);
            fault = add(pairs, at, trimmed(at, mark), value, trimmed(value, rest));
            at = rest < end ? rest : end + 1;
        } else {
            at = end + 1;
        }
    }
    return fault;
}
