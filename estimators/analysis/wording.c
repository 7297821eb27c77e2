#include "analysis/wording.h"

#include "core/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

bool takes_prefix(const char *unit) {
    static const char *const words[] = {"m", "s", "rad", "N", "J", "W"};
    size_t length = strcspn(unit, "/ *");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (length == strlen(words[i]) && strncmp(unit, words[i], length) == 0)
            return true;
    return false;
}

Amount amount_text(double value, const char *unit) {
    const char *prefix = "";
    double size = fabs(value);
    if (takes_prefix(unit) && size >= 1e-8 && size < 0.9995) {
        prefix = size < 0.9995e-3 ? "u" : "m";
        value *= size < 0.9995e-3 ? 1e6 : 1e3;
    } else if (takes_prefix(unit) && size >= 999.5 && isupper((unsigned char)*unit)) {
        prefix = "k";
        value /= 1e3;
    }
    Amount amount;
    bool whole = fabs(value) >= 999.5 && fabs(value) < 1e9;
    snprintf(amount.text, sizeof amount.text, whole ? "%.0f%s%s%.40s" : "%.3g%s%s%.40s", value, *unit ? " " : "",
             prefix, unit);
    return amount;
}

Amount ratio_text(double value) {
    Amount amount = {"-"};
    if (!isnan(value))
        snprintf(amount.text, sizeof amount.text, value < 100 ? "%.2f" : value < 1e6 ? "%.0f" : "%.1e", value);
    return amount;
}

const char *to_digits(Arena *arena, double value, int digits) {
    return arena_print(arena, "%s", number_text(number_read(number_rounded(value, digits).text, NULL)).text);
}
