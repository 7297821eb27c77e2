// Time stamps as text, exact to the nanosecond.
#ifndef IO_STAMPS_H
#define IO_STAMPS_H

#include <stdbool.h>
#include <stdint.h>

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)

typedef struct StampText {
    char text[32];
} StampText;

// A decimal number of seconds, to the nearest nanosecond.
bool stamp_read_seconds(const char *text, int64_t *time);

// An ISO 8601 date and time as epoch nanoseconds, in UTC unless it names a zone; or hh:mm:ss alone, from midnight.
bool stamp_read_date(const char *text, int64_t *time);

// A moment that may lie outside the years that nanoseconds can span, from 1970.
typedef struct Epoch {
    int64_t seconds, nanoseconds;
} Epoch;

// An ISO 8601 date, with or without a time.
bool stamp_read_epoch(const char *text, Epoch *epoch);
bool epoch_nanoseconds(Epoch epoch, int64_t *time);

// Whether it is the start of January or July, before which leap seconds are put.
bool stamp_may_be_leap_second(int64_t time);

StampText stamp_seconds(int64_t time); // "12.05"
StampText stamp_date(int64_t time);    // "2026-03-01T10:00:00.050000000Z"

#endif
