// What a piece of work concludes, and the one verdict that follows. docs/checking.md lists the kinds of finding.
#ifndef ANALYSIS_DIAGNOSIS_FINDING_H
#define ANALYSIS_DIAGNOSIS_FINDING_H

#include "analysis/study.h"

typedef enum Grade {
    GRADE_GOOD, // a test that was passed
    GRADE_NOTE, // worth knowing, and no cause for doubt
    GRADE_CARE,
    GRADE_UNRELIABLE
} Grade;

typedef enum Verdict {
    VERDICT_SOUND,
    VERDICT_CARE,
    VERDICT_UNRELIABLE
} Verdict;

typedef struct Finding {
    const char *kind; // a literal that never changes, such as "frozen_sensor"
    Grade grade;
    Texts subjects; // the model's own names of parts, or of inputs; the most affected first
    const char *text;
    Texts settings; // each PATH=VALUE, as for --set, that together mend it
    bool timed;     // it began at a known moment:
    int64_t time;
} Finding;

// The gravest first, and equals in the order in which they were added. Starts zeroed.
typedef LIST(Finding) Findings;

// Adds a finding whose text is whole sentences. The subjects, which may be NULL, are copied. The address holds until
// the next is added.
RAISES Finding *finding_add(Arena *arena, Findings *findings, const char *kind, Grade grade, const Texts *subjects,
                            const char *format, ...) PRINTF_LIKE(6);

// Adds a copy of each of `others`, which then need not outlive it.
RAISES void findings_merge(Arena *arena, Findings *findings, const Findings *others);

// The subjects of a finding about one part.
RAISES const Texts *subject(Arena *arena, const char *name);

// The first of that kind, or NULL.
const Finding *findings_find(const Findings *findings, const char *kind);

Verdict findings_verdict(const Findings *findings);

const char *grade_name(Grade grade);       // "good", "note", "care" or "unreliable"
const char *verdict_name(Verdict verdict); // "sound", "care" or "unreliable"

#endif
