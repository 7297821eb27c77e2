// What the runtime gets in place of the C library's text, locale and allocator. Each definition here replaces the
// library's own of that name.

#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#ifndef M_SQRT2
#define M_SQRT2 1.41421356237309504880
#endif
#ifndef M_SQRT1_2
#define M_SQRT1_2 0.70710678118654752440
#endif

#undef htole64
#undef le64toh
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define htole64(word) __builtin_bswap64(word)
#else
#define htole64(word) (word)
#endif
#define le64toh(word) htole64(word)

static inline void *copy_on(void *to, const void *from, size_t size) {
    return (char *)memcpy(to, from, size) + size;
}

// Volatile, or the compiler would see what the loop does and call strlen().
static inline size_t text_length(const volatile char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

static inline int text_order(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return (unsigned char)*a - (unsigned char)*b;
}

#undef mempcpy
#undef strlen
#undef strcmp
#define mempcpy copy_on
#define strlen text_length
#define strcmp text_order

// The model was checked when it was printed, and the memory's size before creation, so nothing is raised.
#define RAISES
#define arena_raise(...) __builtin_trap()
#define spelling_offer(spelling, valid) ((void)0)
#define spelling_advice(spelling) ""

// The step is compiled for the model's sizes, with the dense kernels.
#define consider_sparse_kernels(arena, motion) ((void)0)

// Without SHEAVE_MESSAGES an error has only its status, and no text takes room.
#ifdef SHEAVE_MESSAGES
#define error_set(error, code, ...)                                                                                    \
    ((error) ? ((error)->status = (code), (void)snprintf((error)->message, sizeof(error)->message, __VA_ARGS__))       \
             : (void)0)
#else
#define error_set(error, code, ...) ((error) ? (void)((error)->status = (code), (error)->message[0] = 0) : (void)0)
#endif

// The caller's memory, handed out from the front.
typedef struct Arena {
    char *next;
} Arena;

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    void *block = memset(arena->next, 0, count * size);
    arena->next += (count * size + 7) / 8 * 8;
    return block;
}

void arena_free(Arena *arena) {
    (void)arena;
}

sheave_status arena_guard(Arena *arena, void (*work)(void *context), void *context, sheave_error *error) {
    (void)arena, (void)error;
    work(context);
    return SHEAVE_OK;
}

NumberText number_rounded(double value, int digits) {
    NumberText number = {""};
#ifdef SHEAVE_MESSAGES
    snprintf(number.text, sizeof number.text, "%.*g", digits, value);
#endif
    return (void)value, (void)digits, number;
}

NumberText number_text(double value) {
    return number_rounded(value, 15);
}
