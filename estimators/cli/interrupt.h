// Stopping in good order when the user or the system asks.
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include "io/vigil.h"

#include <stdbool.h>

// From now on a log that crashes or hangs HDF5 is an error, and a limit on file size is a failed write.
void interrupt_start(void);
void interrupt_start_clock(void); // again, in a process that was forked
Vigil *interrupt_vigil(void);

// From now on SIGINT, SIGTERM and SIGHUP only break off a wait and make interrupted() true. Another, two seconds later,
// ends the program, as do two seconds with no sign of life. A closed pipe becomes a failed write.
void interrupt_catch(void);

// The signal that was caught, or 0.
int interrupted(void);
const volatile sig_atomic_t *interrupt_flag(void);

// Whether something was written to a pipe that nobody reads any more, as after `| head`.
bool pipe_closed(void);

// Ends the program by the signal that was caught, if there was one, so that a shell's loop stops too.
void interrupt_pass_on(void);

#endif
