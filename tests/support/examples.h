// The models in datasets/, each with its folder's log, which is its own truth. A model that extends another may be
// another mechanism, so its log is simulated afresh: the same stamps and true columns, and the noise that it states.
#ifndef TESTS_SUPPORT_EXAMPLES_H
#define TESTS_SUPPORT_EXAMPLES_H

#include "analysis/feed.h"
#include "analysis/recording.h"
#include "rig.h"

int example_count(void);
const char *example_path(int index);

// It lasts until the test ends.
typedef struct Example {
    Rig *rig;
    Feed feed;
    Recording log;
    Recording truth; // a cell for each of the model's columns
} Example;

// An observer whose alarms do not look ahead, which would take most of the time. It takes at most 14 settings.
Rig *example_observer(const char *path, const char *const *settings);

Example *example_open(const char *path, const char *const *settings);

// Feeds a row to an observer of the same mechanism, and gives its time. Allocates nothing unless it fails the test.
int64_t example_feed(const Example *example, Rig *rig, int64_t row);

// Feeds a row and steps to it.
void example_step(const Example *example, Rig *rig, int64_t row);

#endif
