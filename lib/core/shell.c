#include "core/shell.h"

char *shell_quote(char *out, const char *word) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    const char *quote = *word && !word[strspn(word, PLAIN)] ? "" : "'";
    for (out = stpcpy(out, quote); *word; word++)
        out = *word == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, word, 1);
    return stpcpy(out, quote);
}
