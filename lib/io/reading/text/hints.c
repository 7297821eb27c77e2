#include "io/reading/text/hints.h"

#include <string.h>

#define SEPARATORS ",;\t|\""

const char *hint_for_line(const Mapping *mapping, const Binding *absent, const TextLine *line) {
    const char *name = absent->from ? absent->from : absent->name, *text = line->text, *end = text + line->length;
    size_t length = strlen(name);
    if (*text == '[' && strchr("{\n", text[1 + strspn(text + 1, " ")]))
        return "if it is a JSON array, put each object on a line of its own, as jq -c '.[]' does";
    for (const char *at = text; length && (at = memmem(at, (size_t)(end - at), name, length)); at++) {
        const char *after = at + length;
        if (at > text && is_name_part(at[-1]))
            continue;
        if (!mapping->prefix && memchr(text, '{', (size_t)(at - text)) && !strncmp(after, "\":", 2))
            return "if each line is JSON behind other text, give what ends that text as log.prefix";
        if (*after == ':' || *after == '=')
            return *after == ':' ? "if its cells are NAME:VALUE, set log.labels to colon"
                                 : "if its cells are NAME=VALUE, set log.labels to equals";
        if (!strchr(SEPARATORS " \n", *after))
            continue;
        const char *arrow = memchr(text, '>', (size_t)(at - text));
        if (!mapping->prefix && at > text + 1 && at[-1] == ' ' && (arrow || strchr("]:", at[-2])))
            return "if each line has a prefix, give what ends it as log.prefix";
        const char *digit = strpbrk(after, "0123456789\n");
        if (!mapping->tagged && absent->role == ROLE_CELL && (at == text || strchr(SEPARATORS " ", at[-1])) && digit &&
            digit < end && digit - after < 5)
            return "if each row has a name and a value, give their columns as log.long: {name: ..., value: ...}";
    }
    return NULL;
}
