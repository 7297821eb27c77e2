#include "io/output.h"

#include "io/places.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

static sheave_status write_failure(const char *name, int number, sheave_error *error) {
    const char *advice = number == ENOSPC || number == EDQUOT ? "free some space, or write elsewhere"
                         : number == ENOENT                   ? "create its folder first"
                         : number == EPIPE                    ? "whatever was reading it has stopped"
                                                              : "write elsewhere";
    return fail(error, number == ENOMEM ? SHEAVE_NO_MEMORY : SHEAVE_IO_FAILED, "%s: cannot be written: %s; %s", name,
                strerror(number), advice);
}

sheave_status output_failure(const Output *output, int number, sheave_error *error) {
    return write_failure(output->name, number ? number : EIO, error);
}

int write_all(int descriptor, const void *bytes, size_t size) {
    for (const char *at = bytes, *end = at + size; at < end;) {
        ssize_t written = write(descriptor, at, (size_t)(end - at));
        if (written > 0)
            at += written;
        else if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (written == 0 || errno != EINTR)
            return written ? errno : EIO;
    }
    return 0;
}

// ---- Names ----

sheave_status output_check(const char *path, const char *const *inputs, sheave_error *error) {
    Place ours, theirs;
    if (!place_find(path, STDOUT_FILENO, &ours) || !ours.exists || !S_ISREG(ours.facts.st_mode))
        return SHEAVE_OK;
    for (; inputs && *inputs; inputs++)
        if (place_find(*inputs, STDIN_FILENO, &theirs) && places_match(&ours, &theirs))
            return fail(error, SHEAVE_BAD_INPUT, "%s: the output would replace the input %s; choose another name", path,
                        *inputs);
    return SHEAVE_OK;
}

// out.csv becomes out.partial.csv, so that whatever opens the one opens the other.
static bool name_partial(char name[PATH_MAX], const char *target, const char *tag) {
    const char *slash = strrchr(target, '/'), *base = slash ? slash + 1 : target, *extension = strrchr(base, '.');
    if (!extension || extension == base)
        extension = base + strlen(base);
    return snprintf(name, PATH_MAX, "%.*s.partial%s%s", (int)(extension - target), target, tag, extension) < PATH_MAX;
}

static bool is_partial_of(const Place *place, const Place *whole) {
    char name[PATH_MAX];
    Place partial;
    return name_partial(name, whole->path, "") && place_find(name, STDOUT_FILENO, &partial) &&
           places_match(place, &partial);
}

// A terminal or /dev/null can take any number of outputs.
sheave_status output_check_distinct(const char *a, const char *b, sheave_error *error) {
    Place first, second;
    if (!a || !b || !place_find(a, STDOUT_FILENO, &first) || !place_find(b, STDOUT_FILENO, &second))
        return SHEAVE_OK;
    bool shared = first.exists && S_ISCHR(first.facts.st_mode) && !(!strcmp(a, "-") && !strcmp(b, "-"));
    if (shared || !(places_match(&first, &second) || is_partial_of(&first, &second) || is_partial_of(&second, &first)))
        return SHEAVE_OK;
    if (!strcmp(a, b))
        return fail(error, SHEAVE_BAD_ARGUMENT, "%s is named for two outputs; give each a file of its own", a);
    return fail(error, SHEAVE_BAD_ARGUMENT, "%s and %s would be one file for two outputs; give each a file of its own",
                a, b);
}

// ---- Files ----

// The working name also says "partial", because that is the name that stays if the process is killed.
static int create_working(Output *output) {
    for (int attempt = 0;; attempt++) {
        char tag[32];
        snprintf(tag, sizeof tag, "-%ld", (long)getpid() + attempt);
        if (!name_partial(output->working, output->target, tag)) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int descriptor = open(output->working, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

// Through a symbolic link, the file that it points to is the one made or replaced.
static int open_beside(Output *output, const Place *place, const char *const *inputs) {
    if (place->exists && access(place->path, W_OK))
        return -1;
    memcpy(output->target, place->path, sizeof output->target);
    int descriptor = create_working(output);
    if (descriptor < 0)
        return -1;
    output->replaces = place->exists;
    output->has_twins = place->exists && place->facts.st_nlink > 1;
    if (place->exists)
        fchmod(descriptor, (place->facts.st_mode & 0777) | S_IRUSR | S_IWUSR);
    if (!name_partial(output->partial, output->target, "") || output_check(output->partial, inputs, NULL))
        memcpy(output->partial, output->working, sizeof output->partial);
    return descriptor;
}

sheave_status output_open(Output *output, const char *path, const char *const *inputs, sheave_error *error) {
    *output = (Output){.descriptor = -1, .name = strcmp(path, "-") ? path : "standard output"};
    if (!*path)
        return fail(error, SHEAVE_BAD_ARGUMENT,
                    "the output's name is empty; give a file name, or - for standard output");
    TRY(output_check(path, inputs, error));
    Place place;
    if (place_find(path, STDOUT_FILENO, &place))
        output->descriptor = place.descriptor >= 0 ? fcntl(place.descriptor, F_DUPFD_CLOEXEC, 0)
                             : place.exists && !S_ISREG(place.facts.st_mode)
                                 ? open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY)
                                 : open_beside(output, &place, inputs);
    return output->descriptor < 0 ? output_failure(output, errno, error) : SHEAVE_OK;
}

sheave_status output_write(const Output *output, const void *bytes, size_t size, sheave_error *error) {
    int number = write_all(output->descriptor, bytes, size);
    return number ? output_failure(output, number, error) : SHEAVE_OK;
}

// This and the next two give 0 or an error number. A pipe cannot be synchronised, and need not be.
static int send_to_disk(int descriptor) {
    return fsync(descriptor) && errno != EINVAL && errno != EROFS ? errno : 0;
}

static int close_descriptor(int *descriptor) {
    int number = *descriptor >= 0 && close(*descriptor) ? errno : 0;
    *descriptor = -1;
    return number;
}

// Renaming would leave the file's other names with the old text. Room is claimed first, so a full disk spoils nothing.
static int copy_into_target(const Output *output) {
    off_t done = 0, size = lseek(output->descriptor, 0, SEEK_END);
    int target = open(output->target, O_WRONLY | O_CLOEXEC);
    int number = target < 0 || size < 0 ? errno : size ? posix_fallocate(target, 0, size) : 0;
    while (!number && done < size) {
        ssize_t copied = sendfile(target, output->descriptor, &done, (size_t)(size - done));
        number = copied > 0 || (copied < 0 && errno == EINTR) ? 0 : copied ? errno : EIO;
    }
    if (!number)
        number = ftruncate(target, size) ? errno : send_to_disk(target);
    int closing = close_descriptor(&target);
    return number ? number : closing;
}

sheave_status output_sync(const Output *output, sheave_error *error) {
    int number = send_to_disk(output->descriptor);
    return number ? output_failure(output, number, error) : SHEAVE_OK;
}

sheave_status output_finish(Output *output, sheave_error *error) {
    // A power cut must not leave an empty file where a good one was. A new name risks nothing, and need not wait.
    int number = output->replaces ? send_to_disk(output->descriptor) : 0;
    if (!number && output->has_twins)
        number = copy_into_target(output);
    int closing = close_descriptor(&output->descriptor);
    number = number ? number : closing;
    if (!number && *output->working &&
        (output->has_twins ? unlink(output->working) : rename(output->working, output->target)))
        number = errno;
    if (number)
        return output_failure(output, number, error);
    *output->working = '\0';
    return SHEAVE_OK;
}

const char *output_keep(Output *output) {
    close_descriptor(&output->descriptor);
    if (!*output->working)
        return NULL;
    if ((output->continues && !access(output->partial, F_OK)) || rename(output->working, output->partial))
        memcpy(output->partial, output->working, sizeof output->partial);
    *output->working = '\0';
    return output->partial;
}

void output_discard(Output *output) {
    close_descriptor(&output->descriptor);
    if (*output->working)
        unlink(output->working);
    *output->working = '\0';
}

static sheave_status save(Output *output, const void *bytes, size_t size, sheave_error *error) {
    sheave_status status = output_write(output, bytes, size, error);
    if (status == SHEAVE_OK)
        status = output_finish(output, error);
    output_discard(output);
    return status;
}

sheave_status output_save(const char *path, const char *const *inputs, const void *bytes, size_t size,
                          sheave_error *error) {
    Output output;
    TRY(output_open(&output, path, inputs, error));
    return save(&output, bytes, size, error);
}

sheave_status output_save_at_once(const char *path, const char *const *inputs, const void *bytes, size_t size,
                                  sheave_error *error) {
    Output output;
    TRY(output_open(&output, path, inputs, error));
    output.has_twins = false;
    output.replaces = true;
    return save(&output, bytes, size, error);
}

sheave_status output_try(const char *path, const char *const *inputs, sheave_error *error) {
    Place place;
    if (place_find(path, STDOUT_FILENO, &place) && place.exists && S_ISFIFO(place.facts.st_mode))
        return SHEAVE_OK;
    Output output;
    TRY(output_open(&output, path, inputs, error));
    output_discard(&output);
    return SHEAVE_OK;
}
