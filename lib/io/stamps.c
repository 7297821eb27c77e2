#include "io/stamps.h"

#include "io/decimal.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

bool stamp_read_seconds(const char *text, int64_t *time) {
    Decimal number;
    return decimal_scan(text, &number) && number.mark != ',' && decimal_round(&number, 9, time);
}

static bool take(const char **at, const char *any_of) {
    bool found = **at && strchr(any_of, **at);
    *at += found;
    return found;
}

static bool take_number(const char **at, int fewest, int most, int largest, int *number) {
    int length = 0;
    for (*number = 0; length < most && is_digit(**at); length++)
        *number = 10 * *number + (*(*at)++ - '0');
    return length >= fewest && *number <= largest;
}

// 2026-03-01, 2026/3/1 or 20260301. A year that comes last is not read: the order of day and month would be a guess.
static bool take_day(const char **at, int64_t *seconds) {
    int year, month, day;
    if (!take_number(at, 4, 4, 9999, &year))
        return false;
    int fewest = take(at, "-/.") ? 1 : 2;
    if (!take_number(at, fewest, 2, 12, &month) || (fewest == 1 && !take(at, "-/.")) ||
        !take_number(at, fewest, 2, 31, &day))
        return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = timegm(&date);
    return date.tm_mon == month - 1; // 30 February has become a day in March
}

static int64_t take_fraction(const char **at) {
    if ((**at != '.' && **at != ',') || !is_digit((*at)[1]))
        return 0;
    int64_t tenths = 0; // of a nanosecond
    ++*at;
    for (int64_t place = NANOSECONDS_PER_SECOND; is_digit(**at); place /= 10)
        tenths += place * (*(*at)++ - '0');
    return (tenths + 5) / 10;
}

// 10:00:00.5, or after a date also 100000.5 and 10:00.
static bool take_time_of_day(const char **at, bool dated, int64_t *nanoseconds) {
    int hour, minute, second = 0;
    if (!take_number(at, 1, 2, 23, &hour))
        return false;
    bool colons = take(at, ":");
    if ((!colons && !dated) || !take_number(at, 2, 2, 59, &minute))
        return false;
    bool has_seconds = colons ? take(at, ":") : is_digit(**at);
    if (has_seconds ? !take_number(at, 2, 2, 60, &second) : !dated)
        return false;
    *nanoseconds =
        ((hour * 60 + minute) * 60 + second) * NANOSECONDS_PER_SECOND + (has_seconds ? take_fraction(at) : 0);
    return true;
}

static bool read_zone(const char *at, int64_t *seconds_east) {
    *seconds_east = 0;
    take(&at, " ");
    if (!*at || !strcmp(at, "Z") || !strcmp(at, "z") || !strcmp(at, "UTC"))
        return true;
    int sign = *at == '-' ? -1 : 1, hours, minutes = 0;
    if (!take(&at, "+-") || !take_number(&at, 2, 2, 23, &hours))
        return false;
    if ((take(&at, ":") || *at) && !take_number(&at, 2, 2, 59, &minutes))
        return false;
    *seconds_east = (int64_t)sign * (hours * 60 + minutes) * 60;
    return !*at;
}

static bool read_moment(const char *at, bool day_will_do, Epoch *epoch) {
    int64_t zone = 0;
    *epoch = (Epoch){0};
    bool done = take_day(&at, &epoch->seconds) &&
                ((day_will_do && !*at) ||
                 (take(&at, "Tt ") && take_time_of_day(&at, true, &epoch->nanoseconds) && read_zone(at, &zone)));
    epoch->seconds -= zone;
    return done;
}

bool stamp_read_epoch(const char *text, Epoch *epoch) {
    return read_moment(text, true, epoch);
}

bool epoch_nanoseconds(Epoch epoch, int64_t *time) {
    return !__builtin_mul_overflow(epoch.seconds, NANOSECONDS_PER_SECOND, time) &&
           !__builtin_add_overflow(*time, epoch.nanoseconds, time);
}

bool stamp_read_date(const char *text, int64_t *time) {
    Epoch moment;
    if (read_moment(text, false, &moment))
        return epoch_nanoseconds(moment, time);
    return take_time_of_day(&text, false, time) && !*text;
}

bool stamp_may_be_leap_second(int64_t time) {
    StampText date = stamp_date(time);
    return strstr(date.text, "-01-01T00:00:00") || strstr(date.text, "-07-01T00:00:00");
}

StampText stamp_seconds(int64_t time) {
    StampText result;
    *decimal_write_seconds(result.text, time) = '\0';
    return result;
}

StampText stamp_date(int64_t time) {
    int fraction = (int)(time % NANOSECONDS_PER_SECOND);
    time_t seconds = (time_t)(time / NANOSECONDS_PER_SECOND - (fraction < 0));
    struct tm date;
    StampText result;
    size_t length = strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &date));
    snprintf(result.text + length, sizeof result.text - length, ".%09dZ",
             fraction < 0 ? fraction + (int)NANOSECONDS_PER_SECOND : fraction);
    return result;
}
