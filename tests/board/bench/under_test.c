/* A flash driver, with what each of the runs in `run` adds to it. */
#include <stdint.h>

int erase(int address);

#ifdef IN_RAM
__attribute__((section(".ramfunc")))
#endif
int page_of(int address)
{
    if (address >= 4096)
        return address / 1024; /* PLANTED BUG: a page has 2,048 bytes. */
    return address / 2048;
}

#ifdef NAKED
__attribute__((naked)) void barrier(void) { __asm__ volatile("dsb\n bx lr"); }
#else
static void barrier(void) {}
#endif

static volatile int ticks;

static void count_tick(void) { ticks++; }

/* It is in the vector table, as SysTick's handler or as a device's. */
void on_interrupt(void) { count_tick(); }

int erase(int address)
{
    barrier();
    if (address < 0)
        return -1;
    return page_of(address);
}
