// Runs what the manual prints. docs/contributing.md says which blocks are run, and how.
#include "support/command.h"

#include <sheave/model.h>

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Block {
    const char *page, *language;
    int line;
    char *text;
} Block;

static glob_t pages;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void assert_block_ran(const Block *block, Outcome outcome) {
    size_t length = strlen(outcome.err);
    ck_assert_msg(outcome.status == 0, "%s:%d: status %d: %s", block->page, block->line, outcome.status,
                  outcome.err + (length > 900 ? length - 900 : 0));
}

static void run_commands(const Block *block) {
    put_file(".block.sh", "%s", block->text);
    assert_block_ran(block, shell("bash -e .block.sh > .printed 2>&1 || { cat .printed >&2; false; }"));
}

// The last commands must have printed each line of the block, in order. "..." stands for any text.
static void assert_printed(const Block *block) {
    const char *printed = file_text(".printed");
    for (char *rest = block->text, *line; (line = strsep(&rest, "\n"));)
        for (char *piece = line, *gap; piece; piece = gap ? gap + 3 : NULL) {
            if ((gap = strstr(piece, "...")))
                *gap = '\0';
            printed = strstr(printed, piece);
            ck_assert_msg(printed, "%s:%d: the commands did not print '%s'", block->page, block->line, piece);
            printed += strlen(piece);
        }
}

static void run_program(const Block *block) {
    put_file(".block.c", "%s", block->text);
    assert_block_ran(block, shell("cc -std=c11 -Wall -Wextra -Werror .block.c $(pkg-config --cflags --libs sheave) -lm "
                                  "-o .block && ./.block"));
}

// A page's blocks of Python are one program, which runs at the page's end. Its lines keep their numbers.
static void gather_python(const Block *block) {
    put_file(".block.py", "%s", block->text);
    succeed("touch .page.py && yes '' | head -n $((%d - $(wc -l < .page.py))) >> .page.py; cat .block.py >> .page.py",
            block->line);
}

static bool is_whole_model(const char *text) {
    while (*text == '#' || *text == '\n')
        text = strchr(text, '\n') + 1;
    return starts_with(text, "sheave: 1");
}

static void load_model(const Block *block) {
    char name[100];
    if (sscanf(block->text, "# %99[-_a-zA-Z0-9.]", name) != 1 || !strstr(name, ".yaml"))
        strcpy(name, ".block.yaml");
    put_file(name, "%s", block->text);
    sheave_model *model;
    sheave_error error;
    sheave_status status = sheave_model_load(name, NULL, &model, &error);
    ck_assert_msg(status == SHEAVE_OK, "%s:%d: %s", block->page, block->line, error.message);
    sheave_model_free(model);
}

static void try_block(const Block *block) {
    if (strcmp(block->language, "sh") == 0)
        run_commands(block);
    else if (strcmp(block->language, "output") == 0)
        assert_printed(block);
    else if (strcmp(block->language, "c") == 0 && strstr(block->text, "int main("))
        run_program(block);
    else if (strcmp(block->language, "python") == 0)
        gather_python(block);
    else if (strcmp(block->language, "yaml") == 0 && is_whole_model(block->text))
        load_model(block);
    ck_assert_msg(strcmp(block->language, "bash") != 0 && strcmp(block->language, "shell") != 0,
                  "%s:%d: mark the block sh, so that it is run", block->page, block->line);
}

// Reads up to the closing fence, and takes the fence's indentation off every line.
static void read_block(Block *block, char **rest, int *number, size_t indent) {
    size_t size;
    FILE *text = open_memstream(&block->text, &size);
    for (;;) {
        const char *line = strsep(rest, "\n");
        ck_assert_msg(line, "%s:%d: the block has no end", block->page, block->line);
        ++*number;
        size_t spaces = strspn(line, " ");
        if (starts_with(line + spaces, "```"))
            break;
        fprintf(text, "%s\n", line + (spaces < indent ? spaces : indent));
    }
    fclose(text);
}

static char *read_page(const char *page) {
    return strdup(succeed("cat 'datasets/../%s'", page).out);
}

START_TEST(every_block_of_a_page_works) {
    const char *page = pages.gl_pathv[_i], *previous = "";
    char *text = read_page(page), *rest = text;
    succeed("root=$(realpath datasets/..) && rm datasets && cp -r \"$root/datasets\" \"$root/docs\" . && "
            "mkdir build && ln -s \"$SHEAVE\" build/sheave");
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        size_t indent = strspn(line, " ");
        if (starts_with(line + indent, "```")) {
            Block block = {.page = page, .language = line + indent + 3, .line = number};
            read_block(&block, &rest, &number, indent);
            if (!strstr(previous, "<!-- not run"))
                try_block(&block);
            free(block.text);
        }
        previous = line;
    }
    if (file_exists(".page.py"))
        assert_block_ran(&(Block){.page = page}, shell("python3 -B .page.py"));
    free(text);
}
END_TEST

// A heading's anchor is its text in lower case, without punctuation and with hyphens for spaces.
static bool has_anchor(const char *path, const char *anchor) {
    return shell("sed -n 's/^#\\+ //p' '%s' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\\n-' | grep -qxF '%s'", path, anchor)
               .status == 0;
}

START_TEST(every_link_of_a_page_leads_to_a_file_and_its_heading) {
    const char *page = pages.gl_pathv[_i], *slash = strrchr(page, '/');
    char *links = strdup(succeed("sed '/^ *```/,/^ *```/d; s/`[^`]*`//g' 'datasets/../%s' | "
                                 "grep -oE '\\]\\([^):]+\\)' | sed 's/^..//; s/.$//' | sort -u",
                                 page)
                             .out);
    for (char *rest = links, *anchor; (anchor = strsep(&rest, "\n")) && *anchor;) {
        const char *file = strsep(&anchor, "#");
        char path[300];
        int folder = *file ? (slash ? (int)(slash + 1 - page) : 0) : (int)strlen(page);
        ck_assert_int_gt(snprintf(path, sizeof path, "datasets/../%.*s%s", folder, page, file), 0);
        ck_assert_msg(file_exists(path), "%s links to %s, which is not there", page, file);
        ck_assert_msg(!anchor || has_anchor(path, anchor), "%s links to %s#%s, which is no heading", page, file,
                      anchor);
    }
    free(links);
}
END_TEST

void add_tests(TCase *tests) {
    const char *chosen = getenv("PAGE");
    if (glob(chosen ? chosen : "{README.md,docs/*.md,datasets/README.md,datasets/*/README.md}", GLOB_BRACE, NULL,
             &pages) != 0) {
        fputs("there is no such page\n", stderr);
        exit(EXIT_FAILURE);
    }
    use_scratch_folders(tests);
    tcase_add_loop_test(tests, every_block_of_a_page_works, 0, (int)pages.gl_pathc);
    tcase_add_loop_test(tests, every_link_of_a_page_leads_to_a_file_and_its_heading, 0, (int)pages.gl_pathc);
}
