// Runs the system's C compiler.
#ifndef CLI_COMPILER_H
#define CLI_COMPILER_H

#include "core/arena.h"

// $CC or cc. It may be several words, as "ccache gcc" is.
const char *compiler_name(void);

// Runs it with no shell, on the source that the descriptor `input` holds. `flags` are split at spaces, and `product`
// names the file to make, or is NULL. What it prints goes to `output`. Gives NULL, or why it failed.
RAISES const char *compiler_run(Arena *arena, const char *flags, const char *product, int input, int output);

#endif
