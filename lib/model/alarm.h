// An alarm, as the observer judges it. Its condition is a tree whose leaves are margins: each is positive once its
// comparison holds, and has an sd.
#ifndef MODEL_ALARM_H
#define MODEL_ALARM_H

#include <sheave/model.h>

typedef enum ClauseKind {
    CLAUSE_POSITIVE,     // the margin is above 0
    CLAUSE_NOT_NEGATIVE, // the margin is 0 or above
    CLAUSE_AND,
    CLAUSE_OR
} ClauseKind;

typedef struct Clause {
    ClauseKind kind;
    int row;         // a leaf's margin, in the model's alarm probe
    bool graded;     // the margin has a unit, so hysteresis applies; a flag's is only 1/2 or -1/2
    int left, right; // the clauses that `and` or `or` joins
} Clause;

typedef struct Alarm {
    sheave_alarm_info info;
    const char *judgement_key, *latch_key; // the names of its blocks in a snapshot
    const Clause *clauses;
    int root;
    double certainty;    // the margin, in sds, at which the probability is reached
    int value_row;       // of the quantity, or -1 for a condition
    int acknowledge_row; // or -1
    const bool *needs;   // [inputs + sensors]: without these it cannot be judged
    bool needs_named;    // the file lists them, so one that is switched off counts as missing
} Alarm;

#endif
