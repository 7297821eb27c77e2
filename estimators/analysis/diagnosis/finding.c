#include "analysis/diagnosis/finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static Texts copied(Arena *arena, const Texts *texts) {
    Texts copy = {0};
    for (int i = 0; texts && i < texts->count; i++)
        texts_include(arena, &copy, arena_print(arena, "%s", texts->items[i]));
    return copy;
}

static Finding *insert(Arena *arena, Findings *findings, Finding finding) {
    Finding *at = PUSH(arena, *findings);
    for (; at > findings->items && at[-1].grade < finding.grade; at--)
        *at = at[-1];
    *at = finding;
    return at;
}

Finding *finding_add(Arena *arena, Findings *findings, const char *kind, Grade grade, const Texts *subjects,
                     const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = NEW(arena, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return insert(arena, findings, (Finding){kind, grade, copied(arena, subjects), .text = text});
}

void findings_merge(Arena *arena, Findings *findings, const Findings *others) {
    FOR_EACH (other, *others) {
        Finding copy = *other;
        copy.subjects = copied(arena, &other->subjects);
        copy.settings = copied(arena, &other->settings);
        copy.text = arena_print(arena, "%s", other->text);
        insert(arena, findings, copy);
    }
}

const Texts *subject(Arena *arena, const char *name) {
    Texts *subjects = NEW(arena, Texts, 1);
    texts_add(arena, subjects, name);
    return subjects;
}

const Finding *findings_find(const Findings *findings, const char *kind) {
    FOR_EACH (finding, *findings)
        if (strcmp(finding->kind, kind) == 0)
            return finding;
    return NULL;
}

Verdict findings_verdict(const Findings *findings) {
    Grade gravest = findings->count ? findings->items[0].grade : GRADE_GOOD;
    return gravest == GRADE_UNRELIABLE ? VERDICT_UNRELIABLE : gravest == GRADE_CARE ? VERDICT_CARE : VERDICT_SOUND;
}

const char *grade_name(Grade grade) {
    static const char *const NAMES[] = {"good", "note", "care", "unreliable"};
    return NAMES[grade];
}

const char *verdict_name(Verdict verdict) {
    static const char *const NAMES[] = {"sound", "care", "unreliable"};
    return NAMES[verdict];
}
