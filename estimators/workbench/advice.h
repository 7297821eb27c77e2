// What to tell a user whose readings disagree with the model.
#ifndef WORKBENCH_ADVICE_H
#define WORKBENCH_ADVICE_H

#include <sheave/model.h>

typedef struct Advice {
    char text[400];
} Advice;

Advice disagreement_advice(const sheave_model *model);

#endif
