#include "cli/interrupt.h"

#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum {
    GRACE_SECONDS = 2,        // with no progress, after a request to stop
    LONGEST_HDF5_SECONDS = 10 // of the processor's time, in one call
};

static volatile sig_atomic_t caught, closed, beats_seen;
static Vigil vigil;

static void end_by(int number) {
    const struct sigaction usual = {.sa_handler = SIG_DFL};
    if (sigaction(number, &usual, NULL) == 0)
        (void)raise(number);
}

// Tools such as timeout send one request as two signals, so only a later one counts as a second.
static void note(int number) {
    static volatile time_t first;
    if (number == SIGPIPE) {
        closed = true;
    } else if (!caught) {
        first = time(NULL);
        caught = number;
        beats_seen = vigil.beats;
        alarm(GRACE_SECONDS);
    } else if (time(NULL) - first > 1) {
        end_by(number);
    }
}

// A read or a write may hang, and a step may be very long. What has been flushed is safe, as after a kill.
static void end_if_stuck(int number) {
    if (!caught || (vigil.beats == beats_seen && !vigil.patient))
        end_by(caught ? caught : number);
    beats_seen = vigil.beats;
    alarm(GRACE_SECONDS);
}

static _Noreturn void blame_log(void) {
    const char *const words[] = {vigil.parsing, ": the HDF5 file is damaged; copy it again\n"};
    for (int i = 0; i < 2 && write(STDERR_FILENO, words[i], strlen(words[i])) >= 0;)
        i++;
    _exit(EXIT_FAILURE);
}

static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
static struct sigaction before_crash[sizeof CRASHES / sizeof *CRASHES];

// A crash outside HDF5 is passed on: the earlier handlers are put back, and the fault then repeats.
static void note_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    if (vigil.parsing)
        blame_log();
    for (size_t i = 0; i < sizeof CRASHES / sizeof *CRASHES; i++)
        sigaction(CRASHES[i], &before_crash[i], NULL);
    if (info->si_code <= 0) // it came from kill() or abort(), so it would not repeat
        (void)raise(number);
}

static void note_second(int number) {
    static volatile sig_atomic_t beats, seconds;
    (void)number;
    seconds = vigil.parsing && vigil.beats == beats ? seconds + 1 : 0;
    beats = vigil.beats;
    if (seconds >= LONGEST_HDF5_SECONDS)
        blame_log();
}

void interrupt_start(void) {
    static char stack[1 << 16]; // for a crash that has used up the usual one
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction crashing = {.sa_sigaction = note_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof CRASHES / sizeof *CRASHES; i++)
        sigaction(CRASHES[i], &crashing, &before_crash[i]);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = note_second, .sa_flags = SA_RESTART}, NULL);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    interrupt_start_clock();
}

void interrupt_start_clock(void) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_interval.tv_sec = 1, .it_value.tv_sec = 1}, NULL);
}

void interrupt_catch(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction noting = {.sa_handler = note};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction earlier;
        if (sigaction(numbers[i], NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN) // as under nohup
            sigaction(numbers[i], &noting, NULL);
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_if_stuck}, NULL);
}

int interrupted(void) {
    return caught;
}

const volatile sig_atomic_t *interrupt_flag(void) {
    return &caught;
}

Vigil *interrupt_vigil(void) {
    return &vigil;
}

bool pipe_closed(void) {
    return closed;
}

void interrupt_pass_on(void) {
    if (caught || closed)
        end_by(caught ? caught : SIGPIPE);
}
