// Formats the names, figures and times that a finding's text quotes.
#include "analysis/diagnosis/tallies.h"

enum {
    NAMES_SHOWN = 4
};

void suspect(const Judging *judging, Suspects *suspects, int index, double figure) {
    struct Suspect *at = PUSH(judging->arena, suspects->ranked);
    for (; at > suspects->ranked.items && at[-1].figure < figure; at--)
        *at = at[-1];
    *at = (struct Suspect){index, figure};
}

const char *suspect_names(const Judging *judging, const Suspects *suspects) {
    Texts names = {0};
    int count = suspects->ranked.count, shown = count <= NAMES_SHOWN ? count : NAMES_SHOWN - 1;
    for (int i = 0; i < shown; i++)
        texts_add(judging->arena, &names,
                  sheave_model_name(judging->model, suspects->list, suspects->ranked.items[i].index));
    if (shown < count)
        texts_add(judging->arena, &names, arena_print(judging->arena, "%d more", count - shown));
    return texts_in_words(judging->arena, &names);
}

const Texts *suspect_parts(const Judging *judging, const Suspects *suspects) {
    Texts *parts = NEW(judging->arena, Texts, 1);
    FOR_EACH (one, suspects->ranked)
        texts_include(judging->arena, parts, sheave_model_part(judging->model, suspects->list, one->index));
    return parts;
}

const char *suspect_figure(const Judging *judging, const Suspects *suspects) {
    return arena_print(judging->arena, "%s%s", suspects->ranked.count > 1 ? "up to " : "",
                       to_digits(judging->arena, suspects->ranked.items[0].figure, 2));
}

const char *moment(const Judging *judging, int64_t time) {
    return arena_print(judging->arena, "t = %.12g s", round((double)time / 1e6) / 1e3);
}

void began_at(Finding *finding, int64_t time) {
    finding->timed = true;
    finding->time = time;
}

void count_occasion(Occasions *occasions, int64_t time, double figure) {
    if (occasions->count++ == 0)
        occasions->first = time;
    occasions->latest = time;
    occasions->largest = fmax(occasions->largest, figure);
}
