// Lets one observer take a step for another of the same model and options, such as on another thread.
#ifndef OBSERVER_ADOPT_H
#define OBSERVER_ADOPT_H

#include "observer/hypotheses.h"

// The estimate after a step that left no rivals: a memento, and the ranking.
size_t saved_step_size(const sheave_observer *observer);
void observer_save_step(const sheave_observer *observer, void *saved);
void observer_load_step(sheave_observer *observer, const void *saved);

// Stands in for the work of a step while the observer has a `next_step`, and uses that up.
sheave_status observer_adopt_step(sheave_observer *observer);

#endif
