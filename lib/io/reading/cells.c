#include "io/reading/cells.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

enum {
    LONGEST_TIDIED = 64
};

static const char NOT_A_NUMBER[] = "is not a number; correct it, or set log.bad_rows to skip";
static const char OTHER_TIME_FORM[] =
    "is not a time in a form that is read; save it as a number, as 14:59:00.5, or year first as 2026-12-25 14:59:00.5";
static const char AMBIGUOUS[] = "could have a decimal mark or a thousands separator; set log.decimal to point or comma";
static const char OTHER_MARK[] =
    "does not have the file's decimal mark; use one mark throughout, and check log.decimal";

// C libraries print NaN as nan, -nan(ind), nan(0x8000), 1.#QNAN or -1.#IND00.
static bool is_nan(const char *text) {
    text += *text == '-' || *text == '+';
    if (!strncasecmp(text, "nan", 3))
        return !text[3] || (text[3] == '(' && text[strlen(text) - 1] == ')');
    return text[0] == '1' && (text[1] == '.' || text[1] == ',') &&
           (!strncmp(text + 2, "#IND", 4) || !strncmp(text + 2, "#QNAN", 5) || !strncmp(text + 2, "#SNAN", 5));
}

static bool is_blank(const char *text) {
    static const char *const WORDS[] = {"", "na", "n/a", "#n/a", "<na>", "null", "none"};
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
        if (!strcasecmp(text, WORDS[i]))
            return true;
    return is_nan(text);
}

bool cell_is_numeric(const char *text) {
    return decimal_scan(text, &(Decimal){0}) || stamp_read_date(text, &(int64_t){0});
}

// ---- Thousands separators ----

// Copies a number without them, if they stand where they should. Gives the separator's first byte, or 0.
static char ungroup(const char *text, char plain[LONGEST_TIDIED]) {
    static const char *const SEPARATORS[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    size_t sign = *text == '-' || *text == '+', lead = strspn(text + sign, DIGITS);
    if (lead < 1 || lead > 3 || text[sign] == '0' || strlen(text) >= LONGEST_TIDIED)
        return 0;
    for (size_t i = 0; i < sizeof SEPARATORS / sizeof *SEPARATORS; i++) {
        size_t width = strlen(SEPARATORS[i]);
        const char *at = text + sign + lead;
        char *out = mempcpy(plain, text, sign + lead);
        for (; !strncmp(at, SEPARATORS[i], width) && strspn(at + width, DIGITS) == 3; at += width + 3)
            out = mempcpy(out, at + width, 3);
        if (at > text + sign + lead && (!*at || (strchr(".,", *at) && *at != *SEPARATORS[i]))) {
            memcpy(out, at, strlen(at) + 1);
            return *SEPARATORS[i];
        }
    }
    return 0;
}

// The mark of the first number ahead that can be read in only one way, or 0.
static char mark_ahead(const Notation *notation) {
    char token[LONGEST_TIDIED], plain[LONGEST_TIDIED];
    size_t length = 0;
    bool quoted = false;
    for (const char *at = notation->ahead; at < notation->ahead_end; at++) {
        quoted ^= *at == '"';
        if (*at != '\n' && *at != '\r' && (quoted || *at != notation->separator)) {
            if (*at != '"' && *at != ' ' && length < sizeof token - 1)
                token[length++] = *at;
            continue;
        }
        token[length] = '\0';
        length = 0;
        Decimal number;
        if (decimal_scan(token, &number) && number.mark && !ungroup(token, plain))
            return number.mark;
    }
    return 0;
}

// The file's decimal mark, or 0 if it cannot be told. Without other evidence, only the usual mark for the file's
// separator is believed: a comma with semicolons, and otherwise a point.
static char settle_mark(const Notation *notation, char seen, bool ambiguous) {
    if (!ambiguous)
        return seen;
    char shown = mark_ahead(notation);
    if (shown)
        return shown;
    return (char)(seen == (notation->separator == ';' ? ',' : '.') ? seen : 0);
}

static const char *check_mark(Notation *notation, const Decimal *number, bool ambiguous) {
    if (number->mark && !notation->mark)
        notation->mark = settle_mark(notation, number->mark, ambiguous);
    return !number->mark || number->mark == notation->mark ? NULL : ambiguous ? AMBIGUOUS : OTHER_MARK;
}

// Rewrites `text` without typographic minus and thousands separators where it can be read in only one way.
static const char *read_unusual(Notation *notation, char *text, bool whole, Decimal *number) {
    static const char MINUS[] = "\u2212";
    if (!strncmp(text, MINUS, strlen(MINUS))) {
        *text = '-';
        memmove(text + 1, text + strlen(MINUS), strlen(text + strlen(MINUS)) + 1);
    }
    char plain[LONGEST_TIDIED], separator = ungroup(text, plain);
    const char *fault = NULL;
    if (decimal_scan(text, number)) {
        fault = check_mark(notation, number, separator);
        if (fault == AMBIGUOUS && notation->mark && (whole || notation->stated))
            fault = NULL;
        else
            separator = 0;
    } else if (!separator) {
        return NOT_A_NUMBER;
    }
    if (separator) {
        if (separator == notation->mark || !decimal_scan(plain, number))
            return NOT_A_NUMBER;
        fault = check_mark(notation, number, false);
        if (!fault)
            memcpy(text, plain, strlen(plain) + 1);
    }
    notation->in_doubt |= fault && !notation->stated;
    return fault;
}

// ---- Cells ----

static inline bool read_usual(const Notation *notation, const char *text, Decimal *number) {
    return decimal_scan(text, number) && (!number->mark || number->mark == notation->mark);
}

bool cell_is_missing(const Binding *binding, const char *text) {
    for (int i = 0; i < binding->missing.count; i++)
        if (!strcasecmp(text, binding->missing.items[i].text))
            return true;
    return is_blank(text);
}

const char *cell_read(Notation *notation, const Binding *binding, char *text, Decimal *number, bool *present) {
    if (read_usual(notation, text, number))
        return NULL;
    *present = *text && !cell_is_missing(binding, text);
    return *present ? read_unusual(notation, text, binding->count && binding->scale == 1, number) : NULL;
}

// A day with no time of day is a stamp only where another column adds that.
static bool read_date(const Mapping *mapping, const char *text, int64_t *stamp) {
    Epoch day;
    return stamp_read_date(text, stamp) || (mapping->time_parts.first < mapping->time_parts.end &&
                                            stamp_read_epoch(text, &day) && epoch_nanoseconds(day, stamp));
}

const char *cell_read_stamp(Notation *notation, const Mapping *mapping, const Binding *time, int64_t *stamp,
                            bool *dated) {
    char *text = time->datum.text;
    Decimal number;
    if (!read_usual(notation, text, &number)) {
        if (!decimal_scan(text, &number) && read_date(mapping, text, stamp)) {
            *dated |= strcspn(text, ":") > 2; // not a time of day alone
            return NULL;
        }
        const char *fault = read_unusual(notation, text, false, &number);
        if (fault == NOT_A_NUMBER) // with a colon or a slash, it is likely to be the form of every row
            return strpbrk(text, ":/") ? OTHER_TIME_FORM : NOT_A_TIME;
        if (fault)
            return fault;
    }
    return mapping_stamp(mapping, time, &number, stamp) ? NULL : STAMP_TOO_LARGE;
}
