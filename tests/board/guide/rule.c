/* The guide's ZTEST_RULE, with as much of Zephyr as it needs. */
#include <stddef.h>

#include "../unity/gauge.h"
#include "board.h"

struct ztest_unit_test {
    const char *name;
    int millivolts, percent;
};
typedef void hook(const struct ztest_unit_test *test, void *data);

#define printk(format, byte) board_put(NULL, byte)
#define ZTEST_RULE(name, before, after) static hook *const hooks[] = {before, after}

#include "rule.inc"

void hard_fault_handler(void) { board_reset(); }

int main(void)
{
    static const struct ztest_unit_test tests[] = {{"flat", 2900, 0}, {"half", 3600, 50}};
    int failed = 0;
    board_print("Running TESTSUITE gauge\n");
    for (const struct ztest_unit_test *test = tests; test < tests + 2; test++) {
        board_print("START - ");
        board_print(test->name);
        board_print("\n");
        hooks[0](test, NULL);
        const int passed = gauge_percent(test->millivolts) == test->percent;
        hooks[1](test, NULL);
        board_print(passed ? " PASS - " : " FAIL - ");
        board_print(test->name);
        board_print(" in 0.001 seconds\n");
        failed |= !passed;
    }
    board_print(failed ? "PROJECT EXECUTION FAILED\n" : "PROJECT EXECUTION SUCCESSFUL\n");
    return failed;
}
