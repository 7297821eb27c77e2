// A watchdog's view of the work. A program's signal handlers read it to tell work that is slow from work that is stuck.
#ifndef IO_VIGIL_H
#define IO_VIGIL_H

#include <signal.h>

typedef struct Vigil {
    volatile sig_atomic_t beats;   // changes with each row, and with each call of HDF5 on a log
    volatile sig_atomic_t patient; // set during a long piece of work that is sure to end
    const char *volatile parsing;  // the log that HDF5 is reading, or NULL; a damaged one can crash it, or hang it
} Vigil;

// These accept NULL.
static inline void vigil_beat(Vigil *vigil) {
    if (vigil)
        vigil->beats = (vigil->beats + 1) & 0x3fffffff;
}

static inline void vigil_parse(Vigil *vigil, const char *log) {
    vigil_beat(vigil);
    if (vigil)
        vigil->parsing = log;
}

static inline void vigil_wait(Vigil *vigil, sig_atomic_t patient) {
    vigil_beat(vigil);
    if (vigil)
        vigil->patient = patient;
}

#endif
