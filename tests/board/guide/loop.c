/* The loop at the top of crosstab.h, with two tests. */
#include <crosstab.h>

#include "../unity/gauge.h"
#include "board.h"

#define uart_put board_put
#define uart_print board_print

static int flat(void) { return gauge_percent(2900) == 0; }
static int half(void) { return gauge_percent(3600) == 50; }

static const struct {
    const char *name;
    int (*run)(void);
} tests[] = {{"flat", flat}, {"half", half}};
static const uint32_t count = sizeof tests / sizeof *tests;

#include "define.inc"

void hard_fault_handler(void) { board_reset(); }

int main(void)
{
#include "loop.inc"
}
