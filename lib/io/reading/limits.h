// Limits on logs, each far above real use. docs/files.md gives the main ones.
#ifndef IO_READING_LIMITS_H
#define IO_READING_LIMITS_H

enum {
    MOST_COLUMNS = 16384,
    LONGEST_LINE = 1 << 20,     // bytes
    MOST_TITLE_LINES = 1000,    // above the header
    MOST_REORDERED_ROWS = 4096, // held at once
    MOST_FILLED_ROWS = 1000000, // put into one gap by log.time.period
    MOST_NESTING = 32           // of JSON, and of HDF5 groups and compounds
};

#endif
