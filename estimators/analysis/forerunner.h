// Takes the steps of a long log on a second thread, with an observer of its own, so that this thread does nothing else.
//
// The run goes on as it would without it, but each step of the run's observer only copies the estimate that the
// forerunner found. Steps are deterministic, so no result can differ. The forerunner halts at a row that fails, comes
// late or leaves rival hypotheses. The run takes that row itself, and the forerunner sets out again a little later.
#ifndef ANALYSIS_FORERUNNER_H
#define ANALYSIS_FORERUNNER_H

#include "analysis/feed.h"

typedef struct Forerunner Forerunner;

// The run goes alone for `seconds_alone` each time, so that a short log starts no thread. Gives NULL for a log that
// cannot be peeked at, or if there is no memory; the other calls accept that.
Forerunner *forerunner_create(sheave_observer *observer, const Feed *feed, RowSource *log, double seconds_alone);

// Call it before each row is read. The observer's next step must be that row's.
void forerunner_prepare(Forerunner *forerunner);

void forerunner_free(Forerunner *forerunner);

#endif
