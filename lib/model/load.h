#ifndef MODEL_LOAD_H
#define MODEL_LOAD_H

#include <sheave/model.h>

// The same model without the tape of its quantities, which takes much of an observer's memory. Only its columns can be
// read. It shares the other's document, so it must not outlive that.
sheave_status model_with_columns_alone(const sheave_model *whole, sheave_model **model, sheave_error *error);

#endif
