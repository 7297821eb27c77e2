// Numbers in words for people to read.
#ifndef ANALYSIS_WORDING_H
#define ANALYSIS_WORDING_H

#include "core/arena.h"

// A prefix must bind to the unit's first word alone: mm/s^2 is fine, but not mm^2 or mkg.
bool takes_prefix(const char *unit);

// A value to three digits with a prefix that suits it: "1.25 mm", "310 kN", "0.0021".
typedef struct Amount {
    char text[64];
} Amount;
Amount amount_text(double value, const char *unit);

// The same in two steps, so that values which are to be compared can share the prefix that suits one `size`.
typedef struct Prefix {
    const char *symbol;
    double factor; // from the plain unit
} Prefix;
#define NO_PREFIX ((Prefix){"", 1})
Prefix prefix_for(double size, const char *unit);
Amount amount_with(Prefix prefix, double value, const char *unit);

// A value to the second digit of its sd: "183.2 ± 1.7 N".
Amount uncertain_text(double value, double sd, const char *unit);

// A ratio that should be near 1, such as a NEES: "0.93", "412"; "-" for NaN.
Amount ratio_text(double value);

// A number to so many digits, with no exponent where a person would write none. Raises.
RAISES const char *to_digits(Arena *arena, double value, int digits);

// The ending of a plural: "" or "s".
static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

#endif
