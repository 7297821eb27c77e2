// Includes run one way: a folder uses only the folders and the outside libraries that are listed for it here.
#include "support/suite.h"

#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MECHANICS " core linalg graph model dynamics kernels "

static const struct {
    const char *folder, *uses;
} layers[] = {
    {"lib/include", " "},
    {"lib/core", " core "},
    {"lib/linalg", " core linalg "},
    {"lib/graph", " core linalg graph "},
    {"lib/model", " core linalg graph model "},
    {"lib/dynamics", MECHANICS},
    {"lib/io", " core graph model io hdf5.h csv.h jansson.h "},
    {"estimators/include", " "},
    {"estimators/filters", " core linalg filters "},
    {"estimators/observer", MECHANICS "filters observer "},
    {"estimators/analysis", MECHANICS "filters observer analysis "},
    {"estimators/report", " core model analysis report jansson.h "},
    {"estimators/workbench", " core model io analysis report workbench csv.h jansson.h "},
    {"estimators/export", MECHANICS "filters observer export "},
    {"estimators/cli", " core model io analysis export workbench cli jansson.h "},
};

static const char commands_libraries[] = " hdf5.h csv.h jansson.h ";

static bool lists(const char *words, const char *word) {
    char spaced[260];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return strstr(words, spaced) != NULL;
}

static const char *uses_of(const char *path) {
    for (int i = 0; i < COUNT(layers); i++)
        if (strncmp(path, layers[i].folder, strlen(layers[i].folder)) == 0)
            return layers[i].uses;
    ck_abort_msg("%s is in no layer", path);
}

static bool is_estimators_header(const char *name) {
    char path[300];
    snprintf(path, sizeof path, "estimators/include/%s", name);
    return access(path, F_OK) == 0;
}

// A quoted name with no folder is the file's neighbour.
static bool may_include(const char *path, const char *line) {
    char name[256];
    if (sscanf(line, " # include <%255[^>]", name) == 1) {
        if (is_estimators_header(name))
            return strncmp(path, "lib/", 4) != 0;
        return !lists(commands_libraries, name) || lists(uses_of(path), name);
    }
    if (sscanf(line, " # include \"%255[^\"]", name) != 1 || !strchr(name, '/'))
        return true;
    *strchr(name, '/') = '\0';
    return lists(uses_of(path), name);
}

static int files_read;

static int check_file(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)walk;
    const char *extension = strrchr(path, '.');
    if (kind != FTW_F || !extension || !lists(" .c .h ", extension))
        return 0;
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    char line[512];
    for (int number = 1; fgets(line, sizeof line, file); number++)
        if (!may_include(path, line))
            ck_abort_msg("%s:%d: this runs against the layers: %s", path, number, line);
    files_read++;
    return fclose(file);
}

START_TEST(includes_run_one_way) {
    ck_assert_int_eq(nftw("lib", check_file, 16, 0), 0);
    ck_assert_int_eq(nftw("estimators", check_file, 16, 0), 0);
    ck_assert_int_gt(files_read, COUNT(layers));
}
END_TEST

START_TEST(an_include_the_wrong_way_is_noticed) {
    ck_assert(!may_include("lib/graph/a.c", "#include \"model/model.h\""));
    ck_assert(!may_include("lib/graph/a.c", "#include \"../model/model.h\""));
    ck_assert(!may_include("lib/model/a.c", "#include <sheave/observer.h>"));
    ck_assert(!may_include("estimators/analysis/a.c", "#include \"io/log.h\""));
    ck_assert(!may_include("estimators/observer/a.c", "#include <hdf5.h>"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, includes_run_one_way);
    tcase_add_test(tests, an_include_the_wrong_way_is_noticed);
}
