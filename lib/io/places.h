// Where a path leads, whatever its spelling. "-" is a standard stream.
#ifndef IO_PLACES_H
#define IO_PLACES_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct Place {
    int descriptor;      // of this process, if the path names one as - and /dev/stdout do; or else -1
    char path[PATH_MAX]; // with any links at its end followed, even to a file that is not there yet
    bool exists;
    struct stat facts;
} Place;

// `standard` is the descriptor that "-" stands for. Fails with errno set.
bool place_find(const char *path, int standard, Place *place);

// Whether they are one file, or would be once it was created.
bool places_match(const Place *a, const Place *b);

// Whether it is a descriptor, a pipe or a device, which is read or written where it stands.
bool path_is_stream(const char *path);

#endif
