// The least that starts a program on QEMU's mps2-an500, a Cortex-M7, and measures it. Files go through semihosting.
#include "meter.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88)
#define TICK_CONTROL REGISTER(0xE000E010)
#define TICK_RELOAD REGISTER(0xE000E014)
#define TICK_VALUE REGISTER(0xE000E018)

enum {
    TICK_MASK = 0xFFFFFF,
    INSTRUCTIONS_A_TICK = 40, // under -icount shift=0 an instruction takes 1 ns, and the board's clock is 25 MHz
    PAINTED_WORDS = 8192,
    PAINT = 0x5EA5EA5E
};

void _start(void); // newlib's

static void reset(void) {
    COPROCESSOR_ACCESS |= 0xF << 20; // the floating-point unit
    __asm__ volatile("dsb; isb");
    TICK_RELOAD = TICK_MASK;
    TICK_CONTROL = 5; // counts the processor's clock
    _start();
}

static void fault(void) {
    _Exit(EXIT_FAILURE);
}

__attribute__((section(".vectors"), used)) static void (*const VECTORS[])(void) = {(void (*)(void))0x20400000, reset,
                                                                                   fault, fault};

static uint32_t started, lapped, rows, first, longest, stepping, reading, deepest;
static volatile uint32_t *painted;

void meter_start(void) {
    __asm__ volatile("mov %0, sp" : "=r"(painted));
    painted -= PAINTED_WORDS;
    for (int i = 0; i < PAINTED_WORDS; i++)
        painted[i] = PAINT;
    started = TICK_VALUE;
}

void meter_lap(void) {
    lapped = TICK_VALUE;
}

void meter_stop(void) {
    uint32_t read = (lapped - TICK_VALUE) & TICK_MASK, step = (started - lapped) & TICK_MASK, untouched = 0;
    if (rows++) {
        stepping += step;
        reading += read;
        longest = step > longest ? step : longest;
    } else {
        first = step;
    }
    while (untouched < PAINTED_WORDS && painted[untouched] == PAINT)
        untouched++;
    deepest = PAINTED_WORDS - untouched > deepest ? PAINTED_WORDS - untouched : deepest;
}

void meter_report(void) {
    unsigned long each = INSTRUCTIONS_A_TICK;
    printf("stack %lu B; instructions: a step %lu, the longest %lu, the start %lu, reading the columns %lu\n",
           4UL * deepest, each * stepping / (rows - 1), each * longest, each * first, each * reading / (rows - 1));
}
