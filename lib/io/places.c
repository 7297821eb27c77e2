#include "io/places.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40
};

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool examine_folder(const char *path, struct stat *facts) {
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)(basename(path) - path), path);
    return !stat(folder, facts);
}

// Opening /dev/fd/1 afresh would lose the descriptor's position, and that it appends.
static int descriptor_named(const char *path) {
    const char *name = basename(path);
    struct stat folder, own;
    bool ours = *name && !name[strspn(name, "0123456789")] && strlen(name) < 9 && examine_folder(path, &folder) &&
                !stat("/dev/fd", &own) && same_file(&folder, &own);
    return ours ? (int)strtol(name, NULL, 10) : -1;
}

// Another process's descriptor of a pipe is a link that only the system can follow.
static bool leads_to_stream(const char *path) {
    struct stat facts;
    return !stat(path, &facts) && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode);
}

static bool follow_links(Place *place) {
    char *path = place->path, target[PATH_MAX];
    for (int links = 0; (place->descriptor = descriptor_named(path)) < 0; links++) {
        ssize_t length = readlink(path, target, sizeof target);
        if (length <= 0)
            break;
        size_t kept = *target == '/' ? 0 : (size_t)(basename(path) - path);
        errno = links == MOST_LINKS ? ELOOP : ENAMETOOLONG;
        if (links == MOST_LINKS || kept + (size_t)length >= PATH_MAX)
            return false;
        *(char *)mempcpy(path + kept, target, (size_t)length) = '\0';
    }
    return true;
}

bool place_find(const char *path, int standard, Place *place) {
    place->descriptor = standard;
    place->exists = false;
    errno = ENAMETOOLONG;
    if (snprintf(place->path, PATH_MAX, "%s", path) >= PATH_MAX || (strcmp(path, "-") != 0 && !follow_links(place)))
        return false;
    if (place->descriptor < 0 && leads_to_stream(path))
        snprintf(place->path, PATH_MAX, "%s", path);
    place->exists =
        !(place->descriptor >= 0 ? fstat(place->descriptor, &place->facts) : stat(place->path, &place->facts));
    return true;
}

bool places_match(const Place *a, const Place *b) {
    if (a->exists || b->exists)
        return a->exists && b->exists && same_file(&a->facts, &b->facts);
    struct stat first, second;
    return !strcmp(a->path, b->path) ||
           (!strcmp(basename(a->path), basename(b->path)) && examine_folder(a->path, &first) &&
            examine_folder(b->path, &second) && same_file(&first, &second));
}

bool path_is_stream(const char *path) {
    Place place;
    return place_find(path, STDOUT_FILENO, &place) && (place.descriptor >= 0 || leads_to_stream(path));
}
