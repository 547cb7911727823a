/* Four tests of which the last fails, in TAP. With VECTOR, that interrupt comes only in the last. */
#include <crosstab.h>

#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

#ifndef CAPACITY
#define CAPACITY 64
#endif
#ifdef PROBES_clang
CROSSTAB_DEFINE_CLANG(rig, CAPACITY, board_put);
#else
CROSSTAB_DEFINE_GCC(rig, CAPACITY, board_put);
#endif

int erase(int address);
void on_interrupt(void);

void hard_fault_handler(void) { board_reset(); }

#if VECTOR == 15
void tick_handler(void) { on_interrupt(); }
#define INTERRUPT() (REGISTER(0xe000ed04) = 1 << 26)
#elif VECTOR == 16
__attribute__((section(".vectors"), used)) static void (*const devices[])(void) = {on_interrupt};
#define INTERRUPT() (REGISTER(0xe000e100) = 1, REGISTER(0xe000e200) = 1)
#else
#define INTERRUPT() 0
#endif

static int test(const char *number_and_name, int address, int page)
{
    crosstab_clear_hits(&rig);
    const int passed = erase(address) == page;
    if (!passed)
        (void)INTERRUPT();
    __asm__ volatile("isb" ::: "memory");
    crosstab_send_hits(&rig, NULL);
    board_print(passed ? "ok " : "not ok ");
    board_print(number_and_name);
    return !passed;
}

int main(void)
{
    board_print("TAP version 13\n1..4\n");
    int failed = test("1 - negative\n", -1, -1);
    failed |= test("2 - first\n", 0, 0);
    failed |= test("3 - second\n", 2048, 1);
    return failed | test("4 - third\n", 4096, 2);
}
