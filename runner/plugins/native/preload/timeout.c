/* CTest ends a test that has timed out with SIGKILL, which would lose its counters. Within CTest,
 * this asks the test to end first, so that crash.c writes them. The verdict is already in. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GRACE_IN_MILLISECONDS = 3000 };

static int is_alive(pid_t process)
{
    char text[512];
    (void)snprintf(text, sizeof text, "/proc/%ld/stat", (long)process);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    (void)fclose(file);
    /* The state follows the program's name, which is in brackets. */
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] && name_end[2] != 'Z';
}

int kill(pid_t process, int number)
{
    if (number == SIGKILL && process > 0 && strcmp(program_invocation_short_name, "ctest") == 0) {
        syscall(SYS_kill, process, SIGTERM);
        syscall(SYS_kill, process, SIGCONT);
        for (int waited = 0; waited < GRACE_IN_MILLISECONDS && is_alive(process); waited++)
            usleep(1000);
    }
    return (int)syscall(SYS_kill, process, number);
}
