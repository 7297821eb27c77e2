// What readers and writers agree on about the files that Sheave writes.
#ifndef IO_FORMAT_H
#define IO_FORMAT_H

#include <stdint.h>

// A CSV column or an HDF5 root attribute that holds FORMAT_VERSION. A file that has it is in the model's own names and
// SI units, so the model's log: mapping does not apply.
#define FORMAT_MARK "sheave_format"
#define FORMAT_VERSION 1

// The HDF5 attribute for the value that stands for an empty cell, as netCDF names it.
#define FORMAT_FILL_ATTRIBUTE "_FillValue"
#define FORMAT_NO_COUNT INT64_MIN

#endif
