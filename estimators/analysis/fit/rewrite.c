// The text is edited at its first difference from the model that is wanted, and read again, until none is left. So
// whatever `extends`, tables and aliases make of an edit, a text that comes out is known to be right.
#include "analysis/fit/rewrite.h"

#include "analysis/fit/edit.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_PATH = 40,
    MOST_STALLS = 200 // edits that bring the text no nearer, as when an alias is written out
};

typedef struct Difference {
    const char *keys[DEEPEST_PATH]; // as far as the first list
    int depth;
    const Node *wanted;    // at those keys; NULL if they are to go
    const Node *from, *to; // the single values that differ, if that is all
} Difference;

// A text, and how it differs from the model that is wanted.
typedef struct ModelDraft {
    Arena *arena;
    const char *name, *text;
    const Node *wanted, *root;
    int differences;
    Difference first;
} ModelDraft;

static bool is_void(const Node *node) {
    return node->count == 0 && node->kind != NODE_LIST && !*node->text;
}

// `here` holds the keys so far. Inside a list they stay as they are.
static void compare(ModelDraft *draft, const Node *have, const Node *want, Difference here, bool in_list) {
    bool alike = have && want && have->kind == want->kind;
    if (alike && have->kind == NODE_MAP) {
        for (int i = 0; i < want->count + have->count; i++) {
            const char *key = i < want->count ? want->keys[i]->text : have->keys[i - want->count]->text;
            // Tables count only by what they generate, which lets a cell be edited.
            if ((i >= want->count && node_get(want, key)) || (have == draft->root && !strcmp(key, "tables")))
                continue;
            Difference inner = here;
            if (!in_list) {
                inner.keys[inner.depth++] = key;
                inner.wanted = node_get(want, key);
            }
            compare(draft, node_get(have, key), node_get(want, key), inner, in_list);
        }
    } else if (alike && have->kind == NODE_LIST && have->count == want->count) {
        for (int i = 0; i < want->count; i++)
            compare(draft, have->items[i], want->items[i], here, true);
    } else if (alike && have->kind == NODE_TEXT) {
        here.from = have;
        here.to = want;
        if (strcmp(have->text, want->text) != 0 && draft->differences++ == 0)
            draft->first = here;
    } else if (!(have && want && is_void(have) && is_void(want)) && draft->differences++ == 0) {
        draft->first = here;
    }
}

static void read_draft(void *context) {
    ModelDraft *draft = context;
    draft->root = document_load(draft->arena, &(DocumentRequest){.name = draft->name, .text = draft->text})->root;
    compare(draft, draft->root, draft->wanted, (Difference){0}, false);
}

// How many differences a text has; INT_MAX if it is no model.
static int differences_of(const ModelDraft *draft, const char *text) {
    Arena scratch = {0};
    ModelDraft trial = {.arena = &scratch, .name = draft->name, .text = text, .wanted = draft->wanted};
    sheave_status status = arena_guard(&scratch, read_draft, &trial, NULL);
    arena_free(&scratch);
    if (status == SHEAVE_NO_MEMORY)
        arena_raise(draft->arena, status, "%s", sheave_status_text(status));
    return status == SHEAVE_OK ? trial.differences : INT_MAX;
}

// How many values of the model come from one place in the text.
static int uses_of(const Node *node, const Node *place) {
    int uses = node->kind == NODE_TEXT && node->start == place->start && !strcmp(node->file, place->file);
    for (int i = 0; i < node->count; i++)
        if (strcmp(node->items[i]->path, "tables") != 0)
            uses += uses_of(node->items[i], place);
    return uses;
}

// The key, such as wheel$i, from which a table made the entry that differs and others too; or NULL. Sets its entry.
static const Node *pattern_of(const ModelDraft *draft, const Node **entry) {
    const Difference *first = &draft->first;
    const Node *made = first->depth > 2 ? node_get(draft->root, first->keys[0]) : NULL;
    const Node *written =
        made ? node_get(document_read_text(draft->arena, draft->name, draft->text), first->keys[0]) : NULL;
    for (int i = 0; written && written->kind == NODE_MAP && i < written->count; i++) {
        int copies = 0;
        bool makes_it = false;
        for (int j = 0; j < made->count; j++) {
            bool copy = made->keys[j]->start == written->keys[i]->start && !strcmp(made->keys[j]->file, draft->name);
            copies += copy;
            makes_it |= copy && !strcmp(made->keys[j]->text, first->keys[1]);
        }
        *entry = written->items[i];
        if (makes_it && copies > 1)
            return written->keys[i];
    }
    return NULL;
}

// A key that is new to all the entries of a pattern is written there once. Gives NULL if that does not suit them.
static const char *added_to_pattern(const ModelDraft *draft, const Node *pattern) {
    Difference general = draft->first;
    general.keys[1] = pattern->text;
    const char *text =
        edit_path(draft->arena, draft->text, general.keys, general.depth, edit_print(draft->arena, general.wanted));
    return differences_of(draft, text) < draft->differences - 1 ? text : NULL;
}

static const char *edited(const ModelDraft *draft) {
    Arena *arena = draft->arena;
    const Difference *first = &draft->first;
    const Node *entry = NULL, *pattern = pattern_of(draft, &entry);
    const char *general = pattern && first->wanted && !first->from ? added_to_pattern(draft, pattern) : NULL;
    if (general)
        return general;
    // Best is to change a value where it is written, if that suits everything that uses it. But a pattern does not get
    // the value of the last entry to use it.
    bool in_pattern = pattern && first->from && first->from->start >= entry->start && first->from->start < entry->end;
    if (first->from && !strcmp(first->from->file, draft->name) &&
        !(in_pattern && uses_of(draft->root, first->from) == 1)) {
        const char *text = edit_replace(arena, draft->text, first->from, edit_print(arena, first->to));
        if (differences_of(draft, text) <= draft->differences - uses_of(draft->root, first->from))
            return text;
    }
    if (first->wanted)
        return edit_path(arena, draft->text, first->keys, first->depth, edit_print(arena, first->wanted));
    const char *text = edit_path(arena, draft->text, first->keys, first->depth, NULL);
    if (differences_of(draft, text) < draft->differences)
        return text;
    return edit_path(arena, draft->text, first->keys, first->depth, "off");
}

// ---- Moving to another folder ----

// The real path of a file's folder, ending in a slash.
static const char *folder_of(Arena *arena, const char *file) {
    const char *slash = strrchr(file, '/');
    char real[PATH_MAX];
    if (!realpath(slash ? arena_print(arena, "%.*s/", (int)(slash - file), file) : ".", real))
        arena_raise(arena, SHEAVE_IO_FAILED, "%s: cannot find its folder: %s; check the path", file, strerror(errno));
    return arena_print(arena, "%s%s", real, real[1] ? "/" : "");
}

static const char *with_extends_moved(Arena *arena, const SourceFile *file, const Document *document,
                                      const char *destination) {
    const Node *extends = node_get(document_read_text(arena, file->name, file->text), "extends");
    if (!extends || *extends->text == '/')
        return file->text;
    const char *base = document->files.items[1].name, *slash = strrchr(base, '/');
    const char *from = folder_of(arena, destination), *to = folder_of(arena, base);
    if (!strcmp(from, folder_of(arena, file->name)))
        return file->text;
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    // Folders with nothing in common are not going to be moved together.
    Node path = {.text = arena_print(arena, "%s%s", to + (shared > 1 ? shared : 0), slash ? slash + 1 : base),
                 .plain = true};
    for (const char *c = from + shared; shared > 1 && *c; c++)
        if (*c == '/')
            path.text = arena_print(arena, "../%s", path.text);
    return edit_replace(arena, file->text, extends, edit_print(arena, &path));
}

// ---- The loop ----

typedef struct Rewriting {
    Arena *arena;
    Arena scratch; // for one edit
    const SourceFile *file;
    const char *const *settings;
    const char *destination;
    ModelDraft draft;
    const char *text;
} Rewriting;

static void begin(void *context) {
    Rewriting *rewriting = context;
    const SourceFile *file = rewriting->file;
    DocumentRequest request = {.name = file->name, .text = file->text, .settings = rewriting->settings};
    const Document *wanted = document_load(rewriting->arena, &request);
    rewriting->draft.wanted = wanted->root;
    rewriting->text = with_extends_moved(rewriting->arena, file, wanted, rewriting->destination);
}

static void improve(void *context) {
    Rewriting *rewriting = context;
    ModelDraft *draft = &rewriting->draft;
    *draft = (ModelDraft){
        .arena = &rewriting->scratch, .name = rewriting->destination, .text = rewriting->text, .wanted = draft->wanted};
    read_draft(draft);
    if (draft->differences)
        draft->text = edited(draft);
}

sheave_status rewrite_model(Arena *arena, const SourceFile *file, const char *const *settings, const char *destination,
                            const char **text, sheave_error *error) {
    Rewriting rewriting = {.arena = arena, .file = file, .settings = settings, .destination = destination};
    TRY(arena_guard(arena, begin, &rewriting, error));
    for (int fewest = INT_MAX, stalls = 0; fewest > 0;) {
        sheave_status status = arena_guard(&rewriting.scratch, improve, &rewriting, error);
        if (status == SHEAVE_OK)
            rewriting.text = arena_print(arena, "%s", rewriting.draft.text);
        arena_free(&rewriting.scratch);
        if (status == SHEAVE_NO_MEMORY || !rewriting.text)
            return out_of_memory(error);
        stalls = rewriting.draft.differences < fewest ? 0 : stalls + 1;
        fewest = stalls ? fewest : rewriting.draft.differences;
        if (status != SHEAVE_OK || stalls == MOST_STALLS)
            return fail(error, SHEAVE_BAD_INPUT, "%s: the changes cannot be written into this file; make them by hand",
                        file->name);
    }
    *text = rewriting.text;
    return SHEAVE_OK;
}
