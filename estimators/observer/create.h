#ifndef OBSERVER_CREATE_H
#define OBSERVER_CREATE_H

#include "core/arena.h"

#include <sheave/observer.h>

// Makes an observer that takes the arena over. A standalone observer's arena is its caller's memory.
sheave_status observer_create_in(Arena arena, const sheave_model *model, sheave_observer_options options,
                                 sheave_observer **observer, sheave_error *error);

#endif
