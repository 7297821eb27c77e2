// Whether a name that a user chose can be a symbol of generated C. Each refusal is SHEAVE_BAD_ARGUMENT.
#ifndef DYNAMICS_SYMBOL_H
#define DYNAMICS_SYMBOL_H

#include "core/error.h"

// Refuses what is no identifier, and what C keeps for itself.
sheave_status symbol_check(const char *symbol, sheave_error *error);

// Refuses a name that `source` calls, or gives to a type, a macro or anything else outside its functions. The symbol's
// own declarations, as a struct sheave_kernel, are no clash.
sheave_status symbol_check_unused(const char *symbol, const char *source, sheave_error *error);

#endif
