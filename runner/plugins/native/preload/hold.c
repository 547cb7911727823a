/* Holds a program at its start until a debugger has attached, or Crosstab has passed it over.
 * CROSSTAB_HOLD names the journal. The file that releases the program lies beside it. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_MILLISECONDS = 60000 };

__attribute__((constructor)) static void hold(void)
{
    static char release[4096];
    const char *journal = getenv("CROSSTAB_HOLD"), *tracer = getenv("CROSSTAB_TRACER");
    int file = journal && tracer ? open(journal, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    /* Where only a parent may trace, this admits Crosstab's other children too. */
    (void)prctl(PR_SET_PTRACER, strtoul(tracer, NULL, 10), 0UL, 0UL, 0UL);
    (void)snprintf(release, sizeof release, "%s.%ld", journal, (long)getpid());
    (void)dprintf(file, "{\"event\":\"held\",\"process\":%ld}\n", (long)getpid());
    close(file);
    for (int waited = 0; waited < MOST_MILLISECONDS; waited++) {
        if (unlink(release) == 0 || access(journal, F_OK) != 0)
            return;
        usleep(1000);
    }
}
