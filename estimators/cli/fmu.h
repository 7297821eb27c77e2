// Builds an FMU's binary for this machine, and packs it with the other files.
#ifndef CLI_FMU_H
#define CLI_FMU_H

#include "export/export.h"

// `lines` is for a crowfoot. `inputs` are the files that the FMU may not replace.
sheave_status save_fmu(Export *export, int version, int lines, const char *path, const char *const *inputs,
                       sheave_error *error);

#endif
