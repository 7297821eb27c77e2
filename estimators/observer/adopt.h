// Lets one observer take a step for another of the same model and options, such as on another thread.
#ifndef OBSERVER_ADOPT_H
#define OBSERVER_ADOPT_H

#include "observer/hypotheses.h"

// The size of a saved step: a memento and the ranking. Only a step that left no rivals can be saved.
size_t saved_step_size(const sheave_observer *observer);
void observer_save_step(const sheave_observer *observer, void *saved);
void observer_load_step(sheave_observer *observer, const void *saved);

// Loads the observer's `next_step` in place of computing the step, and clears it.
sheave_status observer_adopt_step(sheave_observer *observer);

#endif
