// Words for a shell, in messages and in the record of a command.
#ifndef CORE_SHELL_H
#define CORE_SHELL_H

#include <string.h>

// The bytes that shell_quote() may write, its terminator included.
static inline size_t shell_room(const char *word) {
    return 4 * strlen(word) + 3;
}

// Writes the text as one word, in quotes if it needs them. Gives the address of the terminator.
char *shell_quote(char *out, const char *word);

#endif
