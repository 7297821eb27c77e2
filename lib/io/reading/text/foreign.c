#include "io/reading/text/foreign.h"

#include "core/shell.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FROM_PANDAS(reader) "give pandas." reader "(FILE) to sheave.run() in Python, or save that with to_csv()"
#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static const struct {
    const char *signature;
    size_t length;
    const char *name, *way; // `way` tells how to convert it; a bag has none, since its advice is a command
} FORMATS[] = {
    {SIGNATURE("#ROSBAG V"), "a ROS bag", NULL},
    {SIGNATURE("\x89MCAP"), "an MCAP file, such as a ROS bag", NULL},
    {SIGNATURE("SQLite format 3"), "an SQLite database, such as a ROS bag", NULL},
    {SIGNATURE("PAR1"), "a Parquet file", FROM_PANDAS("read_parquet")},
    {SIGNATURE("ARROW1"), "an Arrow or Feather file", FROM_PANDAS("read_feather")},
    {SIGNATURE("PK\3\4"), "a spreadsheet or another zip archive", "save the sheet as CSV, or unpack the archive"},
    {SIGNATURE("\xd0\xcf\x11\xe0"), "an Excel spreadsheet", "save the sheet as CSV"},
    {SIGNATURE("MATLAB 5.0"), "a MATLAB file older than v7.3", "save it with -v7.3"},
    {SIGNATURE("CDF"), "a classic netCDF file", "convert it with nccopy -k nc4"},
    {SIGNATURE("\x93NUMPY"), "a NumPy array", "give its columns to sheave.run() in Python, or use numpy.savetxt()"},
    {SIGNATURE("TDSm"), "a TDMS file", "export it as CSV or HDF5"},
    {SIGNATURE("MDF     "), "an MDF file", "export it as CSV or HDF5"},
    {SIGNATURE("\x89HDF"), "HDF5 inside gzip or in a pipe", "give an HDF5 file by its name, unpacked"},
    {SIGNATURE("\x1f\x8b"), "gzip in a pipe, or gzip twice over", "pipe it through zcat"},
    {SIGNATURE("\x28\xb5\x2f\xfd"), "compressed with zstd", "pipe it through zstdcat, and give - as the log"},
    {SIGNATURE("\xfd"
               "7zXZ"),
     "compressed with xz", "pipe it through xzcat, and give - as the log"},
    {SIGNATURE("BZh"), "compressed with bzip2", "pipe it through bzcat, and give - as the log"},
};

typedef struct ShellWord {
    char text[1024];
} ShellWord;

// A path as one word for a shell, or `otherwise` if it is none or too long.
static ShellWord shell_word(const char *path, const char *otherwise) {
    ShellWord word;
    bool usable = path && strcmp(path, "-") != 0 && shell_room(path) <= sizeof word.text;
    shell_quote(word.text, usable ? path : otherwise);
    return word;
}

static sheave_status refuse_bag(const Table *table, const char *path, const char *kind, sheave_error *error) {
    ShellWord model = shell_word(table->tally->request->model, "MODEL");
    return fail(error, SHEAVE_BAD_INPUT,
                "%s: this is %s; stream its rows with the Python package's command: sheave-bag rows %s %s | sheave run "
                "%s -",
                table->name, kind, model.text, shell_word(path, "BAG").text, model.text);
}

sheave_status refuse_foreign(const Table *table, const char *path, const char *bytes, size_t count,
                             sheave_error *error) {
    // A heading may begin as a signature does, but text has no zero byte.
    bool binary = memchr(bytes, 0, count) != NULL;
    for (size_t i = 0; binary && i < sizeof FORMATS / sizeof *FORMATS; i++) {
        if (count < FORMATS[i].length || memcmp(bytes, FORMATS[i].signature, FORMATS[i].length) != 0)
            continue;
        if (!FORMATS[i].way)
            return refuse_bag(table, path, FORMATS[i].name, error);
        return fail(error, SHEAVE_BAD_INPUT, "%s: this is %s, which is not read; %s", table->name, FORMATS[i].name,
                    FORMATS[i].way);
    }
    return SHEAVE_OK;
}

sheave_status refuse_folder(const Table *table, const char *path, int descriptor, sheave_error *error) {
    if (!faccessat(descriptor, "metadata.yaml", F_OK, 0))
        return refuse_bag(table, path, "the folder of a ROS bag", error);
    return fail(error, SHEAVE_BAD_INPUT, "%s: this is a folder; name the logs in it", table->name);
}
