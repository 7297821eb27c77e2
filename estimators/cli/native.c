// The cache holds code that gets run, so its folder must be the user's alone. The folder is checked once it is open,
// and code is loaded through that descriptor, so that nobody can put another folder in its place meanwhile.
#include "cli/native.h"

#include "cli/compiler.h"
#include "core/hash.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYMBOL "sheave_native_kernel"
#define FLAGS "-O2 -march=native -ffp-contract=fast -fno-math-errno -fPIC"

typedef struct Build {
    Arena arena;
    const char *source;
    const char *cache;
    int folder, input, output; // descriptors, or -1
    const char *unfinished;    // a file in the cache to remove at the end
    const sheave_kernel *kernel;
} Build;

static _Noreturn void raise_system_error(Build *build, const char *subject, const char *what) {
    arena_raise(&build->arena, SHEAVE_IO_FAILED, "%s: cannot %s: %s; set XDG_CACHE_HOME, or leave out --native",
                subject, what, strerror(errno));
}

static void open_cache(Build *build) {
    Arena *arena = &build->arena;
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!base || *base != '/') {
        if (!home || *home != '/')
            arena_raise(arena, SHEAVE_IO_FAILED, "--native has no folder for its cache; set XDG_CACHE_HOME or HOME");
        base = arena_print(arena, "%s/.cache", home);
    }
    build->cache = arena_print(arena, "%s/sheave", base);
    if ((mkdir(base, 0700) != 0 && errno != EEXIST) || (mkdir(build->cache, 0700) != 0 && errno != EEXIST))
        raise_system_error(build, build->cache, "make the cache");
    struct stat status;
    build->folder = open(build->cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (build->folder < 0 || fstat(build->folder, &status) != 0)
        raise_system_error(build, build->cache, "open the cache");
    if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
        arena_raise(arena, SHEAVE_IO_FAILED,
                    "%s: others can write to this cache, so its code is not run; remove it, or set XDG_CACHE_HOME",
                    build->cache);
}

static void run_compiler(Build *build, const char *more_flags, const char *product) {
    Arena *arena = &build->arena;
    const char *failure =
        compiler_run(arena, arena_print(arena, FLAGS " %s", more_flags),
                     product ? arena_print(arena, "%s/%s", build->cache, product) : NULL, build->input, build->output);
    if (failure)
        arena_raise(arena, SHEAVE_IO_FAILED, "%s: %s; set CC to a working C compiler, or leave out --native",
                    compiler_name(), failure);
}

static uint64_t hash_file(uint64_t hash, int file, int64_t length) {
    char block[4096];
    for (ssize_t at = 0, size; at < length && (size = pread(file, block, sizeof block, at)) > 0; at += size)
        hash = hash_bytes(hash, block, (size_t)(size < length - at ? size : length - at));
    return hash;
}

// Loading a damaged library can crash, or compute wrongly. So each ends in the hash of the rest of it, and of its name.
static bool seal(const Build *build, const char *name) {
    int file = openat(build->folder, build->unfinished, O_RDWR | O_APPEND | O_CLOEXEC);
    uint64_t hash = hash_file(hash_text(HASH_START, name), file, INT64_MAX);
    bool done = write(file, &hash, sizeof hash) == sizeof hash;
    return file >= 0 && !close(file) && done;
}

static bool is_sealed(const Build *build, const char *name) {
    int file = openat(build->folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    uint64_t hash;
    off_t length = lseek(file, -(off_t)sizeof hash, SEEK_END);
    bool sealed =
        read(file, &hash, sizeof hash) == sizeof hash && hash == hash_file(hash_text(HASH_START, name), file, length);
    close(file);
    return sealed;
}

// The compiler's predefined macros tell both its version and what this processor can do.
static const char *name_in_cache(Build *build) {
    run_compiler(build, "-E -dM", NULL);
    uint64_t hash = hash_text(hash_text(hash_text(HASH_START, build->source), compiler_name()), FLAGS);
    return arena_print(&build->arena, "%016" PRIx64 ".so", hash_file(hash, build->output, INT64_MAX));
}

// Compiles under a temporary name and then renames, so that no other process sees half a library.
static void compile(Build *build, const char *name) {
    char *path = arena_print(&build->arena, "%s/unfinished-XXXXXX", build->cache);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0 || close(file) != 0)
        raise_system_error(build, build->cache, "write to the cache");
    build->unfinished = strrchr(path, '/') + 1;
    ssize_t size = (ssize_t)strlen(build->source);
    if (pwrite(build->input, build->source, (size_t)size, 0) != size)
        raise_system_error(build, "--native", "hand the code to the compiler");
    run_compiler(build, "-shared -lm", build->unfinished);
    if (fchmodat(build->folder, build->unfinished, 0700, 0) != 0 || !seal(build, name) ||
        renameat(build->folder, build->unfinished, build->folder, name) != 0)
        raise_system_error(build, build->cache, "write to the cache");
    build->unfinished = NULL;
}

static void find_kernel(void *context) {
    Build *build = context;
    open_cache(build);
    build->input = memfd_create("source", MFD_CLOEXEC);
    build->output = memfd_create("macros", MFD_CLOEXEC);
    if (build->input < 0 || build->output < 0)
        raise_system_error(build, "--native", "make a file in memory");
    const char *name = name_in_cache(build);
    const char *path = arena_print(&build->arena, "/proc/self/fd/%d/%s", build->folder, name);
    void *library = is_sealed(build, name) ? dlopen(path, RTLD_NOW) : NULL;
    if (!library) {
        compile(build, name);
        library = dlopen(path, RTLD_NOW);
    }
    if (!library || !(build->kernel = dlsym(library, SYMBOL)))
        arena_raise(&build->arena, SHEAVE_IO_FAILED,
                    "%s/%s: cannot load it (%s); set XDG_CACHE_HOME, or leave out --native", build->cache, name,
                    dlerror());
}

sheave_status native_kernel(const Invocation *call, const sheave_model *model, const sheave_kernel **kernel,
                            sheave_error *error) {
    *kernel = NULL;
    if (!call->native)
        return SHEAVE_OK;
    char *source;
    TRY(sheave_model_compile(model, SYMBOL, &source, error));
    Build build = {.source = source, .folder = -1, .input = -1, .output = -1};
    sheave_status status = arena_guard(&build.arena, find_kernel, &build, error);
    if (build.unfinished)
        unlinkat(build.folder, build.unfinished, 0);
    const int descriptors[] = {build.folder, build.input, build.output};
    for (int i = 0; i < 3; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    arena_free(&build.arena);
    free(source);
    *kernel = build.kernel;
    return status;
}
