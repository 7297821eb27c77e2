#include "cli/fmu.h"

#include "cli/compiler.h"
#include "io/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zip.h>

#define FLAGS "-O2 -ffp-contract=fast -fno-math-errno -fPIC -fvisibility=hidden -shared -s -lm"

typedef struct Package {
    Export *export;
    int version, lines;
    int source;         // a descriptor, or -1
    const char *binary; // a temporary file, or NULL
    zip_source_t *buffer;
    zip_t *archive;
    void *bytes;
    size_t size;
} Package;

static void build_binary(Package *package, const char *source) {
    Arena *arena = &package->export->arena;
    const char *folder = getenv("TMPDIR") && *getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
    char *path = arena_print(arena, "%s/sheave-XXXXXX", folder);
    int file = mkstemp(path);
    package->binary = file >= 0 ? path : NULL;
    ssize_t size = (ssize_t)strlen(source);
    if (file < 0 || close(file) != 0 || (package->source = memfd_create("source", MFD_CLOEXEC)) < 0 ||
        pwrite(package->source, source, (size_t)size, 0) != size)
        arena_raise(arena, SHEAVE_IO_FAILED, "%s: cannot build the FMU there: %s; set TMPDIR", folder, strerror(errno));
    const char *failure = compiler_run(arena, FLAGS, path, package->source, STDERR_FILENO);
    if (failure)
        arena_raise(arena, SHEAVE_IO_FAILED, "%s: %s; set CC to a working C compiler", compiler_name(), failure);
}

static void require(const Package *package, bool done) {
    if (!done)
        arena_raise(&package->export->arena, SHEAVE_IO_FAILED, "cannot pack the FMU; check for free memory and disk");
}

static void add_entry(const Package *package, const char *name, zip_source_t *source) {
    bool added = source && zip_file_add(package->archive, name, source, 0) >= 0;
    if (!added)
        zip_source_free(source);
    require(package, added);
}

static void add_text(const Package *package, const char *name, const char *text) {
    if (text)
        add_entry(package, name, zip_source_buffer(package->archive, text, strlen(text), 0));
}

static const char *binary_entry(const Package *package) {
    struct utsname machine;
    require(package, uname(&machine) == 0);
    Arena *arena = &package->export->arena;
    const char *platform = package->version == 2 ? arena_print(arena, "linux%zu", 8 * sizeof(void *))
                                                 : arena_print(arena, "%s-linux", machine.machine);
    return arena_print(arena, "binaries/%s/%s.so", platform, package->export->prefix);
}

static void pack(void *context) {
    Package *package = context;
    Arena *arena = &package->export->arena;
    FmuFiles files = fmu_files(package->export, package->version, package->lines);
    build_binary(package, files.source);

    require(package, (package->buffer = zip_source_buffer_create(NULL, 0, 0, NULL)));
    require(package, (package->archive = zip_open_from_source(package->buffer, ZIP_TRUNCATE, NULL)));
    zip_source_keep(package->buffer);
    add_text(package, "modelDescription.xml", files.description);
    add_text(package, arena_print(arena, "sources/%s.c", package->export->prefix), files.source);
    add_text(package, "sources/buildDescription.xml", files.build_description);
    add_entry(package, binary_entry(package), zip_source_file(package->archive, package->binary, 0, -1));
    require(package, zip_close(package->archive) == 0);
    package->archive = NULL;

    zip_stat_t status;
    require(package, zip_source_stat(package->buffer, &status) == 0 && zip_source_open(package->buffer) == 0);
    package->size = status.size;
    package->bytes = arena_allocate(arena, package->size, 1);
    require(package, zip_source_read(package->buffer, package->bytes, package->size) == (zip_int64_t)package->size);
}

sheave_status save_fmu(Export *export, int version, int lines, const char *path, const char *const *inputs,
                       sheave_error *error) {
    TRY(output_try(path, inputs, error));
    Package package = {export, version, lines, .source = -1};
    sheave_status status = arena_guard(&export->arena, pack, &package, error);
    zip_discard(package.archive);
    zip_source_free(package.buffer);
    if (package.source >= 0)
        close(package.source);
    if (package.binary)
        unlink(package.binary);
    return status == SHEAVE_OK ? output_save(path, inputs, package.bytes, package.size, error) : status;
}
