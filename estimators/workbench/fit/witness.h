// Makes a truth part of a study: what it holds is read by sensors that only the fit knows of.
#ifndef WORKBENCH_FIT_WITNESS_H
#define WORKBENCH_FIT_WITNESS_H

#include "workbench/truth.h"
#include "workbench/workbench.h"

typedef struct Witness {
    Study study;
    sheave_model *model;
    LIST(int) quantities;      // that the further sensors read
    struct WitnessedLog *logs; // [the workbench's]
} Witness;                     // starts zeroed

// For a workbench whose logs have been read, and one truth for each. Close the witness even if this fails.
sheave_status witness_open(Witness *witness, const Workbench *workbench, const LogFile *truths, sheave_error *error);
void witness_close(Witness *witness);

#endif
