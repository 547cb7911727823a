/* The guide's macros for any harness, and its handler, which a trap calls here. */
#include "../unity/gauge.h"
#include "board.h"

#define uart_write(byte) board_put(NULL, byte)
#include "macros.inc"

/* No RAM survives a reset, so the run ends in the handler, and the emulator waits to be stopped. */
static void NVIC_SystemReset(void)
{
    SUITE_END();
    for (;;)
        __asm__ volatile("wfi");
}

#define NMI_Handler hard_fault_handler
#include "watchdog.inc"

static int flat(void) { return gauge_percent(2900) == 0; }
static int half(void) { return gauge_percent(3600) == 50; }
static int traps(void) { return gauge_percent(3600) && (__builtin_trap(), 1); }

int main(void)
{
    SUITE_BEGIN();
    RUN(flat);
    RUN(half);
    RUN(traps);
    return 0;
}
