// A mistake in words, with the settings that mend it.
#include "analysis/culprits/search.h"

#include "analysis/diagnosis/thresholds.h"
#include "analysis/wording.h"
#include "core/numbers.h"
#include "core/shell.h"

#include <string.h>

// A channel's entry under log.columns, or under the one file that lists it.
typedef struct ColumnKey {
    const char *path;
    const Node *node; // or NULL
} ColumnKey;

static ColumnKey column_of(const Search *search, int channel) {
    const char *name = channel_entry(search, channel)->name, *quote = strchr(name, '.') ? "\"" : "";
    const Node *section = node_get(search->model->document->root, "log"), *files = node_get(section, "files");
    for (int i = 0; files && files->kind == NODE_MAP && i < files->count; i++)
        if (node_get(node_get(files->items[i], "columns"), name) && strcmp(files->keys[i]->text, "truth") != 0)
            section = files->items[i];
    return (ColumnKey){
        arena_print(search->arena, "%s.columns.%s%s%s", section ? section->path : "log", quote, name, quote),
        node_get(node_get(section, "columns"), name)};
}

static double column_number(const Search *search, ColumnKey column, const char *key, double otherwise) {
    const Node *node = node_get(column.node, key);
    return node ? node_number(search->arena, node) : otherwise;
}

static const char *setting(const Search *search, const char *path, const char *key, double value) {
    return arena_print(search->arena, "%s%s%s=%.12g", path, *key ? "." : "", key, value);
}

static void mend_scale(const Search *search, int channel, double factor, Texts *settings) {
    Arena *arena = search->arena;
    if (channel_counts(search, channel)) {
        const Remedies *own = &channel_sensor(search, channel)->remedies;
        texts_add(arena, settings,
                  factor < 0 ? own->reverse
                             : setting(search, own->count_key, "", own->count_value * pow(factor, own->count_power)));
        return;
    }
    ColumnKey column = column_of(search, channel);
    texts_add(arena, settings,
              setting(search, column.path, "scale", factor * column_number(search, column, "scale", 1)));
    if (column_number(search, column, "offset", 0) != 0)
        texts_add(arena, settings,
                  setting(search, column.path, "offset", factor * column_number(search, column, "offset", 0)));
}

// The text as a YAML value, quoted if need be so that a number stays a number and a text a text.
static const char *as_value(Arena *arena, const char *text, bool plain) {
    if (plain && !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-/")])
        return text;
    char *quoted = NEW(arena, char, 2 * strlen(text) + 3), *at = quoted;
    *at++ = '"';
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            *at++ = '\\';
        *at++ = *text;
    }
    *at = '"';
    return quoted;
}

// Makes one channel read the other's column, and read it as that did.
static void mend_swap(const Search *search, int channel, int other, Texts *settings) {
    static const char *const KEYS[][2] = {{"unit", "off"}, {"scale", "1"}, {"offset", "0"}};
    Arena *arena = search->arena;
    ColumnKey ours = column_of(search, channel), theirs = column_of(search, other);
    const Node *from = theirs.node && theirs.node->kind == NODE_TEXT ? theirs.node : node_get(theirs.node, "from");
    const char *source = from ? as_value(arena, from->text, from->plain) : channel_entry(search, other)->name;
    texts_add(arena, settings, arena_print(arena, "%s.from=%s", ours.path, source));
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++) {
        const Node *had = node_get(ours.node, KEYS[i][0]), *wanted = node_get(theirs.node, KEYS[i][0]);
        if ((had || wanted) && !(had && wanted && strcmp(had->text, wanted->text) == 0))
            texts_add(arena, settings,
                      arena_print(arena, "%s.%s=%s", ours.path, KEYS[i][0],
                                  wanted ? as_value(arena, wanted->text, true) : KEYS[i][1]));
    }
}

static double delay_of(const Search *search, const Mistake *mistake, int channel) {
    int64_t first = 0, last = search->rows - 1;
    while (first < last && !recording_row(search->log, first).cells[channel].present)
        first++;
    while (last > first && !recording_row(search->log, last).cells[channel].present)
        last--;
    double span = ((double)search->log->rows[last].time - (double)search->log->rows[first].time) / 1e9;
    return round(1e6 * mistake->lag * span / (double)(search->readings[channel] - 1)) / 1e6;
}

static Texts settings_for(const Search *search, const Mistake *mistake) {
    Texts settings = {0};
    const int *members = mistake->members.items;
    for (int i = 0; i < mistake->members.count; i++) {
        if (mistake->kind == MISTAKE_DISTURBED) {
            const NoiseLevel *level = &search->model->noise_levels.items[members[i]];
            texts_include(search->arena, &settings, setting(search, level->path, "", mistake->factor * level->value));
            continue;
        }
        ColumnKey column = column_of(search, members[i]);
        if (mistake->kind == MISTAKE_SCALE)
            mend_scale(search, members[i], mistake->factor, &settings);
        else if (mistake->kind == MISTAKE_SWAP)
            mend_swap(search, members[i], members[1 - i], &settings);
        else if (mistake->kind == MISTAKE_DELAY)
            texts_add(search->arena, &settings,
                      setting(search, column.path, "delay",
                              column_number(search, column, "delay", 0) + delay_of(search, mistake, members[i])));
        else
            texts_add(search->arena, &settings,
                      arena_print(search->arena, "sensors.%s=off", channel_entry(search, members[i])->part));
    }
    return settings;
}

// The settings as --set flags, quoted for a shell.
const char *as_flags(Arena *arena, const Texts *settings) {
    const char *flags = "";
    FOR_EACH (one, *settings) {
        char *word = NEW(arena, char, shell_room(*one));
        shell_quote(word, *one);
        flags = arena_print(arena, "%s --set %s", flags, word);
    }
    return flags;
}

const char *gain_text(Arena *arena, double gain, bool first, bool doubtful) {
    if (!(gain > DECISIVE))
        return doubtful ? "" : " The other readings agree with the model.";
    return arena_print(arena, " Allowing for this%s makes the readings 10^%s times as likely, %s.", first ? "" : " too",
                       to_digits(arena, floor(gain / M_LN10), 2),
                       doubtful ? "though they still disagree with the model" : "and they then agree with the model");
}

static const char *factor_text(Arena *arena, double factor) {
    double size = fmax(factor, 1 / factor);
    const char *number = fabs(size - 2 * M_PI) < 1e-9     ? "2 pi (turns and radians)"
                         : fabs(size - 180 / M_PI) < 1e-9 ? "180/pi (degrees and radians)"
                                                          : to_digits(arena, size, 4);
    return arena_print(arena, "too %s by a factor of %s", factor < 1 ? "large" : "small", number);
}

// Gives the kind of the finding, and its first sentence.
static const char *describe(const Search *search, const Mistake *mistake, const char *names, const char **sentence) {
    Arena *arena = search->arena;
    bool several = mistake->members.count > 1;
    const char *is = several ? "are" : "is";
    double time = round((double)search->log->rows[mistake->onset].time / 1e7) / 100;
    switch (mistake->kind) {
    case MISTAKE_SCALE:
        *sentence = arena_print(arena, "%s %s %s.", names, is,
                                mistake->factor < 0 ? "reversed" : factor_text(arena, mistake->factor));
        return mistake->factor < 0 ? "reversed" : "wrong_factor";
    case MISTAKE_SWAP:
        *sentence = arena_print(arena, "The columns of %s are swapped.", names);
        return "swapped";
    case MISTAKE_DELAY:
        *sentence = arena_print(arena, "%s %s late by about %s.", names, is,
                                amount_text(delay_of(search, mistake, mistake->members.items[0]), "s").text);
        return "delayed";
    case MISTAKE_STUCK:
        *sentence = arena_print(arena, "%s is stuck from t = %.12g s on.", names, time);
        return "frozen_sensor";
    case MISTAKE_ASTRAY:
        *sentence = arena_print(
            arena, "%s goes astray at about t = %.12g s, as when its wheel spins or its coupling slips.", names, time);
        return "sensor_astray";
    default:
        if (search->model->noise_levels.items[mistake->members.items[0]].kind == SHEAVE_KIND_SLIP_NOISE) {
            *sentence = arena_print(arena, "%s spins or skids from about t = %.12g s on.", names, time);
            return "wheel_spin";
        }
        *sentence =
            arena_print(arena, "Something that the model lacks disturbs %s from about t = %.12g s on.", names, time);
        return "disturbed";
    }
}

void tell_mistake(const Search *search, const Mistake *mistake, Grade grade, const char *closing, Findings *findings) {
    Arena *arena = search->arena;
    Texts names = {0}, parts = {0}, settings = settings_for(search, mistake);
    FOR_EACH (member, mistake->members) {
        const Entry *entry = mistake->kind == MISTAKE_DISTURBED
                                 ? &search->model->lists[SHEAVE_NOISE_LEVELS].items[*member]
                                 : channel_entry(search, *member);
        texts_include(arena, &names, mistake->kind == MISTAKE_DISTURBED ? entry->part : entry->name);
        texts_include(arena, &parts, entry->part);
    }
    const char *sentence, *kind = describe(search, mistake, texts_in_words(arena, &names), &sentence);
    bool timed = mistake->kind >= MISTAKE_STUCK;
    if (mistake->kind == MISTAKE_ASTRAY)
        closing = arena_print(
            arena, "%s But it may be the only sensor that shows a fault of the model, so look at the rig.", closing);
    Finding *finding =
        finding_add(arena, findings, kind, grade, &parts, "%s%s %s%s", sentence, closing,
                    timed ? "Use only the log before then, or:" : "To mend it:", as_flags(arena, &settings));
    finding->settings = settings;
    finding->timed = timed;
    finding->time = search->log->rows[mistake->onset].time;
}
