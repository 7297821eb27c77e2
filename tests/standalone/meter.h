// Counts the instructions and the stack that each row takes on a Cortex-M (board.c). On a host it does nothing.
#ifndef TESTS_STANDALONE_METER_H
#define TESTS_STANDALONE_METER_H

#ifdef __ARM_ARCH_7EM__
void meter_start(void);
void meter_lap(void); // between the step and the reading of its columns
void meter_stop(void);
void meter_report(void);
#else
#define meter_start()
#define meter_lap()
#define meter_stop()
#define meter_report()
#endif

#endif
