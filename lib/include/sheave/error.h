/* Sheave: the version, and how calls report failure. */
#ifndef SHEAVE_ERROR_H
#define SHEAVE_ERROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SHEAVE_VERSION "1.1.0"

#ifdef __cplusplus
#define SHEAVE_API extern "C" __attribute__((visibility("default")))
#else
#define SHEAVE_API extern __attribute__((visibility("default")))
#endif

/* Every status with its text. New ones are added at the end. */
#define SHEAVE_STATUSES(X)                                                                                             \
    X(SHEAVE_OK, "done")                                                                                               \
    X(SHEAVE_BAD_INPUT, "a file, a reading or a snapshot is wrong")                                                    \
    X(SHEAVE_BAD_ARGUMENT, "the call is wrong")                                                                        \
    X(SHEAVE_ESTIMATE_FAILED, "the motion cannot be followed")                                                         \
    X(SHEAVE_NO_MEMORY, "out of memory")                                                                               \
    X(SHEAVE_IO_FAILED, "a file cannot be read or written")                                                            \
    X(SHEAVE_CANCELLED, "the work was cancelled")

#define SHEAVE_STATUS_NAME(name, text) name,
typedef enum sheave_status {
    SHEAVE_STATUSES(SHEAVE_STATUS_NAME)
} sheave_status;
#undef SHEAVE_STATUS_NAME

/* Filled by a call that fails, and left alone otherwise. Wherever one is asked for, NULL will do. */
typedef struct sheave_error {
    sheave_status status;
    char message[1020]; /* "FILE:LINE:COLUMN: what is wrong; what to do", the place given where there is one */
} sheave_error;

/* The version of the library in use, which may be later than SHEAVE_VERSION. */
SHEAVE_API const char *sheave_version(void);

/* A few words for a status. */
SHEAVE_API const char *sheave_status_text(sheave_status status);

#endif
