/* Innocent code with probes, of which only a test that takes long runs every line. */
#include "slip.h"

static volatile uint32_t milliseconds, quarter_seconds;

void uptime_tick(void)
{
    if (++milliseconds == 250) {
        milliseconds = 0;
        quarter_seconds++;
    }
}
