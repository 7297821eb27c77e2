// Judges one run of an observer, in one pass and constant memory.
#ifndef ANALYSIS_DIAGNOSIS_DIAGNOSIS_H
#define ANALYSIS_DIAGNOSIS_DIAGNOSIS_H

#include "analysis/diagnosis/finding.h"
#include "analysis/score.h"

#include <sheave/observer.h>

typedef struct Diagnosis Diagnosis;

// The observer must outlive it. Nothing here changes the estimate.
sheave_status diagnosis_create(sheave_observer *observer, Diagnosis **diagnosis, sheave_error *error);
void diagnosis_free(Diagnosis *diagnosis);

// Takes in the step that the observer has just made with this row. It allocates nothing.
void diagnosis_step(Diagnosis *diagnosis, const Row *row);

// The same for a step to an earlier time, of which only the innovations count.
void diagnosis_late_step(Diagnosis *diagnosis);

// Whether that step was far longer than the usual one.
bool diagnosis_crossed_gap(const Diagnosis *diagnosis);

// That usual step, in nanoseconds. After the observer has been restored, diagnosis_resume() goes on from it.
uint64_t diagnosis_usual_step(const Diagnosis *diagnosis);
void diagnosis_resume(Diagnosis *diagnosis, uint64_t usual_step);

// Whether a sensor's latest readings are far from their predictions.
bool diagnosis_disagrees_now(const Diagnosis *diagnosis, int sensor);

// A few words on how a sensor has done so far, such as "agrees with the model".
const char *diagnosis_of_sensor(const Diagnosis *diagnosis, int sensor);

// The same for an estimated parameter, or "".
const char *diagnosis_of_parameter(const Diagnosis *diagnosis, int parameter);

// What filter.adapt has made of one of SHEAVE_NOISE_LEVELS so far. False if that does not adapt.
typedef struct LevelRange {
    double stated, least, typical, most;
} LevelRange;
bool diagnosis_of_level(const Diagnosis *diagnosis, int level, LevelRange *range);

// The causes for doubt that have arisen or grown graver since the last call. Call it after every step: it looks only
// now and then. They hold until the next call.
sheave_status diagnosis_news(Diagnosis *diagnosis, const Findings **news, sheave_error *error);

// The errors against a truth. Zeros mean that there is none.
typedef struct Errors {
    const ScoredColumn *columns; // [count]
    const Score *scores;         // [count]
    int count;
} Errors;

// Adds the findings on all the steps so far to those that the caller has made. They live in the arena.
sheave_status diagnosis_conclude(Diagnosis *diagnosis, Errors errors, Arena *arena, Findings *findings,
                                 sheave_error *error);

// Whether any is of a kind that a mistake in the model or the log would cause.
bool findings_suggest_mistake(const Findings *findings);

#endif
