// Calibrates a model's parameters or tunes its noise levels, and writes the model file anew.
#ifndef WORKBENCH_FIT_CALIBRATE_H
#define WORKBENCH_FIT_CALIBRATE_H

#include "workbench/account.h"
#include "workbench/fit/witness.h"

typedef struct Calibration {
    Workbench workbench;
    const char *output;   // or NULL
    const LogFile *truth; // or NULL; it is needed only by calibration_find()
    bool noise;
    bool keeps_text; // even with no output

    Witness witness;
    const Study *study; // the witness's, or the workbench's
    Fit fit;
    Account account;
    Texts settings;   // those that give the fitted model
    const char *text; // of the fitted model's file
} Calibration;        // starts with its task and options, and must stay in one place

// The long work, up to the account. Close the calibration even if it fails.
sheave_status calibration_find(Calibration *calibration, sheave_error *error);

// Then the fitted model and the page.
sheave_status calibration_save(Calibration *calibration, sheave_error *error);

void calibration_close(Calibration *calibration);

#endif
