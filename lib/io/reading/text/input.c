#include "io/reading/text/input.h"

#include "io/format.h"
#include "io/reading/text/foreign.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STOP_CHECK_MILLISECONDS = 100 // for a signal that comes just before the wait begins
};

void input_open(Arena *arena, ByteStream *input, Table *table, const char *path) {
    // Without O_NONBLOCK, opening a named pipe would wait for its writer and ignore `stop`.
    *input = (ByteStream){.table = table,
                          .path = path,
                          .descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)
                                                          : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)};
    struct stat facts;
    sheave_error error;
    if (input->descriptor < 0 || fstat(input->descriptor, &facts))
        arena_raise(arena, SHEAVE_IO_FAILED, "%s: cannot be read: %s; check its name", table->name, strerror(errno));
    if (S_ISDIR(facts.st_mode))
        arena_raise(arena, refuse_folder(table, path, input->descriptor, &error), "%s", error.message);
    table->stream = !S_ISREG(facts.st_mode);
    input->size = facts.st_size;
    if (!table->stream && !(input->file = gzdopen(input->descriptor, "rb"))) // which passes other files through
        arena_raise(arena, SHEAVE_NO_MEMORY, "out of memory");
    input->raw = table->mapping->encoding ? NEW(arena, char, INPUT_BYTES) : NULL;
}

static void end_conversion(ByteStream *input) {
    if (input->encoding)
        iconv_close(input->converter);
    input->encoding = NULL;
    input->raw_count = 0;
}

void input_close(ByteStream *input) {
    end_conversion(input);
    if (input->file)
        gzclose(input->file);
    else if (input->table && input->descriptor >= 0)
        close(input->descriptor);
}

// ---- Bytes ----

static sheave_status read_stream(ByteStream *input, char *bytes, size_t *count, int64_t line, sheave_error *error) {
    const LogRequest *request = input->table->tally->request;
    while (!(input->stopped = table_is_stopped(input->table))) {
        if (request->wait)
            TRY(request->wait(request->waiter, error));
        int ready = poll(&(struct pollfd){.fd = input->descriptor, .events = POLLIN}, 1, STOP_CHECK_MILLISECONDS);
        ssize_t got = ready > 0 ? read(input->descriptor, bytes, *count) : -1;
        if (got >= 0) {
            *count = (size_t)got;
            return SHEAVE_OK;
        }
        if (ready && errno != EINTR && errno != EAGAIN)
            return fail(error, SHEAVE_IO_FAILED, "%s:%" PRId64 ": cannot be read: %s", input->table->name, line,
                        strerror(errno));
    }
    *count = 0;
    return SHEAVE_OK;
}

// *count is the room, and then what was read.
static sheave_status read_raw(ByteStream *input, char *bytes, size_t *count, int64_t line, sheave_error *error) {
    if (!input->file)
        return read_stream(input, bytes, count, line, error);
    int got = gzread(input->file, bytes, (unsigned)*count), fault = Z_OK;
    if (got <= 0)
        gzerror(input->file, &fault);
    *count = got > 0 ? (size_t)got : 0;
    if (fault == Z_MEM_ERROR)
        return out_of_memory(error);
    if (fault == Z_ERRNO)
        return fail(error, SHEAVE_IO_FAILED, "%s:%" PRId64 ": cannot be read: %s", input->table->name, line,
                    strerror(errno));
    return fault == Z_OK ? SHEAVE_OK
                         : fail(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": the gzip file is %s; copy it again",
                                input->table->name, line, fault == Z_BUF_ERROR ? "cut short" : "damaged");
}

// ---- Encodings ----

static sheave_status read_converted(ByteStream *input, char *bytes, size_t *count, int64_t line, sheave_error *error) {
    for (size_t more = 1; more;) {
        char *from = input->raw, *to = bytes;
        size_t room = INPUT_BYTES;
        bool wrong = iconv(input->converter, &from, &input->raw_count, &to, &room) == (size_t)-1 && errno == EILSEQ;
        memmove(input->raw, from, input->raw_count);
        if ((*count = INPUT_BYTES - room))
            break;
        if (wrong)
            return fail(error, SHEAVE_BAD_INPUT, "%s:%" PRId64 ": this is not %s; correct %s.encoding",
                        input->table->name, line, input->encoding, input->table->mapping->section);
        more = INPUT_BYTES - input->raw_count;
        TRY(read_raw(input, input->raw + input->raw_count, &more, line, error));
        input->raw_count += more;
    }
    return SHEAVE_OK;
}

// What Sheave wrote is UTF-8, whatever the model says of its user's files.
static sheave_status begin(ByteStream *input, const char *bytes, size_t count, sheave_error *error) {
    const Table *table = input->table;
    const char *encoding = table->mapping->encoding;
    input->begun = true;
    TRY(refuse_foreign(table, input->path, bytes, count, error));
    if (!encoding || memmem(bytes, count, FORMAT_MARK, strlen(FORMAT_MARK)))
        return SHEAVE_OK;
    input->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)input->converter == -1)
        return fail(error, SHEAVE_BAD_INPUT,
                    "%s: '%s' is no known encoding; set %s.encoding to one that `iconv -l` lists, such as cp1252 or "
                    "utf-16",
                    table->name, encoding, table->mapping->section);
    input->encoding = encoding;
    memcpy(input->raw, bytes, input->raw_count = count);
    return SHEAVE_OK;
}

sheave_status input_read(ByteStream *input, char *bytes, size_t *count, int64_t line, sheave_error *error) {
    *count = INPUT_BYTES;
    if (!input->encoding)
        TRY(read_raw(input, bytes, count, line, error));
    if (!input->begun)
        TRY(begin(input, bytes, *count, error));
    return input->encoding ? read_converted(input, bytes, count, line, error) : SHEAVE_OK;
}

sheave_status input_rewind(ByteStream *input, sheave_error *error) {
    if (input->file)
        gzclearerr(input->file);
    if (!input->file || gzrewind(input->file))
        return fail(error, SHEAVE_BAD_INPUT, READ_TWICE, input->table->name);
    end_conversion(input);
    input->begun = false;
    return SHEAVE_OK;
}

double input_progress(const ByteStream *input, size_t unused) {
    if (!input->file || !input->size)
        return 1;
    double read = (double)gzoffset(input->file), unpacked = (double)gztell(input->file);
    return fmax(0, fmin(1, read * (1 - (double)unused / fmax(unpacked, 1)) / (double)input->size));
}
