/* Start-up, serial port and watchdog of QEMU's mps2-an385. */
#include "board.h"

#include <stddef.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA REGISTER(0x40004000)
#define UART_CONTROL REGISTER(0x40004008)
#define WATCHDOG_LOAD REGISTER(0x40008000)
#define WATCHDOG_CONTROL REGISTER(0x40008008)
#define SCB_AIRCR REGISTER(0xe000ed0c)

extern uint32_t data_start[], data_end[], data_image[], bss_start[], bss_end[], stack_top[];
void vPortSVCHandler(void);
void xPortPendSVHandler(void);
void xPortSysTickHandler(void);

void board_put(void *context, uint8_t byte)
{
    (void)context;
    UART_DATA = byte;
    /* The emulated port takes no time. A real one takes about this long at 115,200 baud. */
    for (volatile int wait = 0; wait < 400; wait++) {
    }
}

void board_print(const char *text)
{
    while (*text)
        board_put(NULL, (uint8_t)*text++);
}

_Noreturn void board_reset(void)
{
    __asm__ volatile("dsb" ::: "memory");
    SCB_AIRCR = 0x05fa0004;
    for (;;) {
    }
}

/* It raises the non-maskable interrupt, and so ends a hang in a critical section too. */
void board_watch(uint32_t milliseconds)
{
    WATCHDOG_LOAD = milliseconds ? milliseconds * 25000 : UINT32_MAX;
    WATCHDOG_CONTROL = milliseconds != 0;
}

static void reset_handler(void)
{
    const volatile uint32_t *image = data_image;
    for (volatile uint32_t *word = data_start; word != data_end; word++)
        *word = *image++;
    for (volatile uint32_t *word = bss_start; word != bss_end; word++)
        *word = 0;
    UART_CONTROL = 1;
    main();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[15])(void);
} vectors = {stack_top,
             {reset_handler, fault_handler, fault_handler, [10] = vPortSVCHandler,
              [13] = xPortPendSVHandler, xPortSysTickHandler}};
