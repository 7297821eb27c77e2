// Standard output and standard error, made safe to print to.
#ifndef CLI_STREAMS_H
#define CLI_STREAMS_H

#include "core/error.h"

// Call it before anything is opened. A standard descriptor that is closed is filled, so that no file takes its number
// and gets the warnings. Printing then waits for a pipe that does not block, and remembers a write that failed.
void streams_open(void);

// Fails if anything that was printed could not be written.
sheave_status streams_check(sheave_error *error);

#endif
