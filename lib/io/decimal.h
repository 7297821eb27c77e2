// Decimal numbers taken apart, so that counts and time stamps never pass through a double.
#ifndef IO_DECIMAL_H
#define IO_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Decimal {
    uint64_t digits; // the value is digits * 10^exponent
    int exponent;
    bool negative;
    bool inexact, rounds_up; // digits that did not fit: some were not 0; the first was 5 or more
    char mark;               // '.', ',' or 0
} Decimal;

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// Whether the whole text is a number such as 12, -0,5 or 1.5e-3.
bool decimal_scan(const char *text, Decimal *number);

// The nearest double. `text` is what was scanned; a decimal comma in it may become a point.
double decimal_value(const Decimal *number, char *text);

// Fails unless the number is whole and fits 64 bits, with or without a sign.
bool decimal_count(const Decimal *number, int64_t *count);

// The whole number nearest to number * 10^power. Fails if that does not fit.
bool decimal_round(const Decimal *number, int power, int64_t *whole);

enum {
    DECIMAL_ROOM = 32
};

// These need DECIMAL_ROOM bytes, and give the end of what they wrote, which is not terminated.
char *decimal_write(char *out, double value); // reads back exactly
char *decimal_write_count(char *out, int64_t count);
char *decimal_write_seconds(char *out, int64_t nanoseconds);

#endif
