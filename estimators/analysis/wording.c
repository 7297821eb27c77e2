#include "analysis/wording.h"

#include "core/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// A prefix must bind to the unit's first word alone: mm/s^2 is fine, but not mm^2 or mkg.
static bool takes_prefix(const char *unit) {
    static const char *const words[] = {"m", "s", "rad", "N", "J", "W"};
    size_t length = strcspn(unit, "/ *");
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (length == strlen(words[i]) && strncmp(unit, words[i], length) == 0)
            return true;
    return false;
}

Prefix prefix_for(double size, const char *unit) {
    size = fabs(size);
    if (takes_prefix(unit) && size >= 1e-8 && size < 0.9995)
        return size < 0.9995e-3 ? (Prefix){"u", 1e6} : (Prefix){"m", 1e3};
    if (takes_prefix(unit) && size >= 999.5 && isupper((unsigned char)*unit))
        return (Prefix){"k", 1e-3};
    return NO_PREFIX;
}

Amount amount_with(Prefix prefix, double value, const char *unit) {
    value *= prefix.factor;
    Amount amount;
    bool whole = fabs(value) >= 999.5 && fabs(value) < 1e9;
    snprintf(amount.text, sizeof amount.text, whole ? "%.0f%s%s%.40s" : "%.3g%s%s%.40s", value, *unit ? " " : "",
             prefix.symbol, unit);
    return amount;
}

Amount amount_text(double value, const char *unit) {
    return amount_with(prefix_for(value, unit), value, unit);
}

Amount uncertain_text(double value, double sd, const char *unit) {
    if (!(sd > 1e-12 * fabs(value)))
        return amount_with(NO_PREFIX, value, unit);
    int places = (int)fmin(fmax(0, 1 - floor(log10(sd))), 15);
    Amount amount;
    snprintf(amount.text, sizeof amount.text, fmax(fabs(value), sd) < 1e9 ? "%.*f ± %.*f%s%.20s" : "%.*e ± %.*e%s%.20s",
             places, value, places, sd, *unit ? " " : "", unit);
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
