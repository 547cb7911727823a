/* The little that the tests need from the board. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

void board_put(void *context, uint8_t byte);
void board_print(const char *text);
_Noreturn void board_reset(void);

/* Starts the watchdog anew, or with 0 stops it. */
void board_watch(uint32_t milliseconds);

/* The firmware defines these. A hard fault and the watchdog both call the second. */
int main(void);
void fault_handler(void);

#endif
