// The program's own malloc() comes before the C library's and a sanitizer's, and passes the call on to them.
#include "allocations.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

// These run before a sanitizer has started, so it must leave them alone.
#ifdef __clang__
#define UNWATCHED __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "thread", "undefined")))
#else
#define UNWATCHED __attribute__((no_sanitize("address", "thread", "undefined")))
#endif
#define EXPORTED UNWATCHED __attribute__((visibility("default"), noinline))

#define UNDERLYING(name, parameters)                                                                                   \
    void *library_##name parameters __asm__("__libc_" #name);                                                          \
    void *sanitizer_##name parameters __asm__("__interceptor_" #name) __attribute__((weak))
#define PASS_ON(name, ...) (sanitizer_##name ? sanitizer_##name(__VA_ARGS__) : library_##name(__VA_ARGS__))

UNDERLYING(malloc, (size_t));
UNDERLYING(calloc, (size_t, size_t));
UNDERLYING(realloc, (void *, size_t));
UNDERLYING(memalign, (size_t, size_t));

extern const char program_start[] __asm__("__executable_start"), program_end[] __asm__("etext");

static _Thread_local struct {
    long made, until_failure;
    bool armed, libraries_too, failed, paused;
} state;

long allocations_made(void) {
    return state.made;
}

void allocations_fail_at(long index, bool libraries_too) {
    state.until_failure = index;
    state.libraries_too = libraries_too;
    state.armed = true;
    state.failed = false;
}

bool allocations_recover(void) {
    state.armed = false;
    return state.failed;
}

void allocations_pause(bool paused) {
    state.paused = paused;
}

UNWATCHED static bool fails(const void *caller) {
    if (state.paused)
        return false;
    state.made++;
    bool ours = (uintptr_t)caller >= (uintptr_t)program_start && (uintptr_t)caller < (uintptr_t)program_end;
    if (!state.armed || !(ours || state.libraries_too) || state.until_failure-- != 0)
        return false;
    errno = ENOMEM;
    return state.failed = true;
}

EXPORTED void *malloc(size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : PASS_ON(malloc, size);
}

EXPORTED void *calloc(size_t count, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : PASS_ON(calloc, count, size);
}

EXPORTED void *realloc(void *block, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : PASS_ON(realloc, block, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : PASS_ON(memalign, alignment, size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = fails(__builtin_return_address(0)) ? NULL : PASS_ON(memalign, alignment, size);
    return *block ? 0 : ENOMEM;
}
