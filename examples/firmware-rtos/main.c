/* The tests of slip.c in one task, beside another that logs. This file has no probes. */
#include <crosstab.h>
#include <string.h>

#include "FreeRTOS.h"
#include "board.h"
#include "slip.h"
#include "task.h"

CROSSTAB_DEFINE(rig, 1024, board_put);

static const struct test {
    const char *name, *sent, *packet;
} tests[] = {
    {"reads plain bytes", "abc\xc0", "abc"},
    {"reads an empty packet", "\xc0", ""},
    {"reads an escaped end", "x\xdb\xdc\xc0", "x\xc0"},
    {"skips a stray escape", "x\xdby\xc0", "xy"},
    {"reads an escaped escape", "\xdb\xddz\xc0", "\xdbz"},
    {"waits for the end", "abc", NULL},
    {"waits after an escape", "x\xdb", NULL},
};

static volatile int is_done;

static int passes(const struct test *test)
{
    uint8_t bytes[16];
    const size_t sent = strlen(test->sent);
    memcpy(bytes, test->sent, sent);
    const int length = slip_decode(bytes, sent);
    if (!test->packet)
        return length < 0;
    return length == (int)strlen(test->packet) && !memcmp(bytes, test->packet, (size_t)length);
}

/* The running test fails with the lines that it has run, and the next boot goes on after it. */
void fault_handler(void)
{
    crosstab_crash(&rig);
    board_reset();
}

#ifndef WITHOUT_LOCK
static void lock(void *context, int32_t is_locked)
{
    (void)context;
    if (is_locked)
        vTaskSuspendAll();
    else
        xTaskResumeAll();
}
#endif

static void run_tests(void *argument)
{
    uint32_t next = 0;
    (void)argument;
#ifndef WITHOUT_LOCK
    rig.lock = lock;
#endif
    for (crosstab_tests(&rig, &next); next < sizeof tests / sizeof *tests; next++) {
        crosstab_begin(&rig, tests[next].name);
        vTaskDelay(2);
        board_watch(500);
        const int passed = passes(&tests[next]);
        board_watch(0);
        crosstab_end(&rig, passed ? CROSSTAB_PASSED : CROSSTAB_FAILED);
    }
    crosstab_finish(&rig);
    is_done = 1;
    for (;;)
        vTaskDelay(portMAX_DELAY);
}

/* It logs fast at first, and never stops. */
static void run_logger(void *argument)
{
    (void)argument;
    for (int beats = 0;; beats++) {
        vTaskDelay(is_done || beats >= 10 ? 1000 : 4);
        board_print("heartbeat\r\n");
    }
}

void vApplicationTickHook(void) { uptime_tick(); }

void vApplicationIdleHook(void) { __asm__ volatile("wfi"); }

int main(void)
{
    static StackType_t stacks[2][configMINIMAL_STACK_SIZE];
    static StaticTask_t tasks[2];
    const crosstab_status status = crosstab_start(&rig, NULL);
    if (status)
        board_print(crosstab_explain(status));
    xTaskCreateStatic(run_tests, "tests", configMINIMAL_STACK_SIZE, NULL, 1, stacks[0], &tasks[0]);
    xTaskCreateStatic(run_logger, "log", configMINIMAL_STACK_SIZE, NULL, 2, stacks[1], &tasks[1]);
    vTaskStartScheduler();
    return 2;
}
