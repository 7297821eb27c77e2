#include "dynamics/symbol.h"

#include "core/names.h"

#include <string.h>

// The keywords of C11 and C23, and the names in the standard headers that are likeliest to be chosen.
static const char RESERVED[] =
    " alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern false "
    "float for goto if inline int long nullptr register restrict return short signed sizeof static static_assert "
    "struct "
    "switch thread_local true typedef typeof union unsigned void volatile while main NULL NAN INFINITY errno assert "
    "memcpy memmove memset memcmp strlen strcmp abs sin cos tan exp log pow round floor ceil gamma remainder y0 y1 yn "
    "j0 j1 jn ";

static sheave_status refuse_taken(const char *symbol, sheave_error *error) {
    return fail(error, SHEAVE_BAD_ARGUMENT, "C or the generated code already uses the name '%s'; try %s_kernel", symbol,
                symbol + strspn(symbol, "_"));
}

static bool is_word_at(const char *text, const char *at, size_t length) {
    return (at == text || !is_name_part(at[-1])) && !is_name_part(at[length]);
}

sheave_status symbol_check(const char *symbol, sheave_error *error) {
    bool ascii = true;
    for (const char *at = symbol; *at; at++)
        ascii &= (unsigned char)*at < 128;
    if (!ascii || !is_name(symbol))
        return fail(error, SHEAVE_BAD_ARGUMENT, "'%s' cannot be a symbol in C; use letters, digits and _", symbol);
    size_t length = strlen(symbol);
    bool taken = *symbol == '_' && (symbol[1] == '_' || (symbol[1] >= 'A' && symbol[1] <= 'Z'));
    for (const char *at = RESERVED; !taken && (at = strstr(at, symbol)); at++)
        taken = is_word_at(RESERVED, at, length);
    return taken ? refuse_taken(symbol, error) : SHEAVE_OK;
}

static bool ends_with(const char *line, const char *at, const char *text) {
    return (size_t)(at - line) >= strlen(text) && !strncmp(at - strlen(text), text, strlen(text));
}

// The code is laid out as this project's is: what is declared outside functions starts its line, and the names of
// types, macros and constants begin with a capital or end in _t.
static bool clashes_at(const char *source, const char *at, size_t length) {
    const char *line = at;
    while (line > source && line[-1] != '\n')
        line--;
    size_t before = (size_t)(at - line);
    if (memmem(line, before, "//", 2) || ends_with(line, at, "sheave_kernel ") || ends_with(line, at, ".") ||
        ends_with(line, at, "->"))
        return false;
    bool declared =
        *line != ' ' && !memchr(line, '(', before) && !memchr(line, '=', before) && strchr("([ ;", at[length]);
    return declared || at[length] == '(' || (*at >= 'A' && *at <= 'Z') || ends_with(at, at + length, "_t");
}

sheave_status symbol_check_unused(const char *symbol, const char *source, sheave_error *error) {
    size_t length = strlen(symbol);
    for (const char *at = source; (at = strstr(at, symbol)); at++)
        if (is_word_at(source, at, length) && clashes_at(source, at, length))
            return refuse_taken(symbol, error);
    return SHEAVE_OK;
}
