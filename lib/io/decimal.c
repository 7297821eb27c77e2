#include "io/decimal.h"

#include "core/numbers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_POWER = 27,        // of five in 63 bits
    LARGEST_DOUBLE_POWER = 22, // of five in 53 bits
    LARGEST_WHOLE_POWER = 19,  // of ten in 64 bits
    HUGE_EXPONENT = 100000000
};

#define SEVEN_POWERS(p) (p), (p)*5, (p)*25, (p)*125, (p)*625, (p)*3125, (p)*15625
static const uint64_t FIVES[LARGEST_POWER + 1] = {SEVEN_POWERS(UINT64_C(1)), SEVEN_POWERS(UINT64_C(78125)),
                                                  SEVEN_POWERS(UINT64_C(6103515625)),
                                                  SEVEN_POWERS(UINT64_C(476837158203125))};

static uint64_t whole_power_of_ten(int power) {
    return FIVES[power] << power;
}

static inline const char *scan_digits(const char *at, Decimal *number, int fraction, bool *full) {
    for (; is_digit(*at); at++) {
        unsigned digit = (unsigned)(*at - '0');
        if (number->digits < UINT64_MAX / 10 || (!*full && number->digits == UINT64_MAX / 10 && digit <= 5)) {
            number->digits = 10 * number->digits + digit;
            number->exponent -= fraction;
            continue;
        }
        number->rounds_up |= !*full && digit >= 5;
        number->inexact |= digit != 0;
        number->exponent += 1 - fraction;
        *full = true;
    }
    return at;
}

static bool scan_exponent(const char *at, int *exponent) {
    int sign = *at == '-' ? -1 : 1, size = 0;
    at += *at == '-' || *at == '+';
    if (!is_digit(*at))
        return false;
    for (; is_digit(*at); at++)
        size = size < HUGE_EXPONENT ? 10 * size + (*at - '0') : size;
    *exponent += sign * size;
    return *at == '\0';
}

bool decimal_scan(const char *text, Decimal *number) {
    Decimal found = {.negative = *text == '-'};
    bool full = false;
    const char *start = text + (*text == '-' || *text == '+');
    const char *at = scan_digits(start, &found, 0, &full);
    if (((*at == '.' || *at == ',') && is_digit(at[1])) || (*at == '.' && at > start)) {
        found.mark = *at;
        at = scan_digits(at + 1, &found, 1, &full);
    }
    *number = found;
    return at > start && (*at == '\0' || ((*at == 'e' || *at == 'E') && scan_exponent(at + 1, &number->exponent)));
}

// One operation on exact operands rounds correctly (Clinger, 1990). Done in a wider type it rounds twice, which can
// only go wrong if the first rounding lands halfway between two doubles.
static bool exact_magnitude(const Decimal *number, double *magnitude) {
    int power = abs(number->exponent);
    if (number->inexact || power > LARGEST_POWER)
        return false;
    if (FLT_EVAL_METHOD == 0 && number->digits <= UINT64_C(1) << DBL_MANT_DIG && power <= LARGEST_DOUBLE_POWER) {
        double digits = (double)(int64_t)number->digits, ten = (double)(int64_t)FIVES[power] * (1 << power);
        *magnitude = number->exponent < 0 ? digits / ten : digits * ten;
        return true;
    }
    long double ten = (long double)(int64_t)FIVES[power] * (1 << power);
    long double wide = number->exponent < 0 ? number->digits / ten : number->digits * ten;
    *magnitude = (double)wide;
    long double mirrored = 2 * wide - *magnitude;
    return LDBL_MANT_DIG >= 64 && (mirrored == wide || (double)mirrored != mirrored);
}

double decimal_value(const Decimal *number, char *text) {
    double magnitude;
    if (exact_magnitude(number, &magnitude))
        return number->negative ? -magnitude : magnitude;
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    return number_read(text, NULL);
}

static bool round_magnitude(const Decimal *number, int power, uint64_t *magnitude, bool *exact) {
    power += number->exponent;
    *exact = !number->inexact;
    if (number->digits == 0 || power < -LARGEST_WHOLE_POWER) {
        *magnitude = 0;
        *exact = number->digits == 0;
        return true;
    }
    if (power >= 0)
        return power <= LARGEST_WHOLE_POWER &&
               !__builtin_mul_overflow(number->digits, whole_power_of_ten(power), magnitude) &&
               !__builtin_add_overflow(*magnitude, number->rounds_up, magnitude);
    uint64_t divisor = whole_power_of_ten(-power), rest = number->digits % divisor;
    *magnitude = number->digits / divisor + (rest >= divisor / 2);
    *exact &= rest == 0;
    return true;
}

bool decimal_count(const Decimal *number, int64_t *count) {
    uint64_t magnitude;
    bool exact;
    if (!round_magnitude(number, 0, &magnitude, &exact) || !exact ||
        (number->negative && magnitude > UINT64_C(1) << 63))
        return false;
    *count = (int64_t)(number->negative ? -magnitude : magnitude);
    return true;
}

bool decimal_round(const Decimal *number, int power, int64_t *whole) {
    uint64_t magnitude;
    bool exact;
    if (!round_magnitude(number, power, &magnitude, &exact) || magnitude > INT64_MAX)
        return false;
    *whole = number->negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

// ---- Writing ----

// Writes backwards from `end`, and gives the start.
static char *spell(char *end, uint64_t digits) {
    for (; digits >= 100; digits /= 100) {
        unsigned pair = (unsigned)(digits % 100);
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    *--end = (char)('0' + digits % 10);
    if (digits >= 10)
        *--end = (char)('0' + digits / 10);
    return end;
}

// digits * 10^-places, with no exponent.
static char *write_plain(char *out, bool negative, uint64_t digits, int places) {
    for (; places > 0 && digits % 10 == 0; places--)
        digits /= 10;
    char buffer[DECIMAL_ROOM], *end = buffer + sizeof buffer, *start = spell(end, digits);
    while (end - start <= places)
        *--start = '0';
    if (negative)
        *out++ = '-';
    out = mempcpy(out, start, (size_t)(end - start - places));
    if (places == 0)
        return out;
    *out++ = '.';
    return mempcpy(out, end - places, (size_t)places);
}

static uint64_t magnitude_of(int64_t whole) {
    return whole < 0 ? -(uint64_t)whole : (uint64_t)whole;
}

char *decimal_write_count(char *out, int64_t count) {
    return write_plain(out, count < 0, magnitude_of(count), 0);
}

char *decimal_write_seconds(char *out, int64_t nanoseconds) {
    return write_plain(out, nanoseconds < 0, magnitude_of(nanoseconds), 9);
}

// The fewest digits that lie strictly between the halfway points to the neighbouring doubles. With magnitude = m 2^e,
// all three points times 10^places are exact in 128 bits from about 1e-10 to 1e15. That is where results lie, and there
// this is ten times as fast as printf.
static bool shortest_digits(double magnitude, uint64_t *digits, int *places) {
#ifdef __SIZEOF_INT128__
    __extension__ typedef unsigned __int128 Wide;
    if (!(magnitude >= 0x1p-33 && magnitude < 0x1p50))
        return false;
    uint64_t bits, hidden = UINT64_C(1) << 52;
    memcpy(&bits, &magnitude, sizeof bits);
    uint64_t m = bits % hidden + hidden;
    int leading = (int)(bits >> 52) - 1023, decade = (leading * 1233 + 4096 * 10) / 4096 - 10; // 1233/4096 is log10(2)
    *places = 17 - decade;
    int shift = 2 + (52 - leading) - *places;
    Wide quarter = FIVES[*places], middle = 4 * m * quarter;
    uint64_t low = (uint64_t)((middle - (m == hidden ? 1 : 2) * quarter) >> shift);
    uint64_t high = (uint64_t)((middle + 2 * quarter - 1) >> shift), near = (uint64_t)(middle >> shift), dropped = 0;
    for (; *places > 0 && low / 10 < high / 10; --*places) {
        dropped = near % 10;
        low /= 10, high /= 10, near /= 10;
    }
    *digits = near + (near == low || (dropped >= 5 && near < high));
    return true;
#else
    (void)magnitude, (void)digits, (void)places;
    return false;
#endif
}

char *decimal_write(char *out, double value) {
    uint64_t digits = 0;
    int places = 0;
    if (value != 0 && !shortest_digits(fabs(value), &digits, &places))
        return stpcpy(out, number_text(value).text);
    if (value == 0 || fabs(value) >= 1e-4)
        return write_plain(out, signbit(value), digits, places);
    int fraction = 0;
    while (fraction < LARGEST_WHOLE_POWER && digits >= whole_power_of_ten(fraction + 1))
        fraction++;
    out = write_plain(out, value < 0, digits, fraction);
    *out++ = 'e';
    return decimal_write_count(out, fraction - places);
}
