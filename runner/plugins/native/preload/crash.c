/* Preloaded into tests, so that one that crashes or is stopped still writes its counters.
 *
 * The handler writes them and raises the signal again. A stripped program writes them only as it
 * exits, so there it calls exit(), and the last exit handler raises the signal. */
#define _GNU_SOURCE
#include "counters.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* With no owner, a handler outlasts this library's own destructors, and all others. */
int __cxa_atexit(void (*handler)(void *), void *argument, void *owner);

enum { SECONDS_TO_WRITE = 5, MOST_TRIES = 4, STACK_BYTES = 1 << 18 };

static volatile sig_atomic_t caught;
static char stack[STACK_BYTES]; /* for when the test has overflowed its own */

static void die(int unused)
{
    sigset_t all;
    (void)unused;
    (void)signal(caught, SIG_DFL);
    sigfillset(&all);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    (void)raise(caught);
}

static void after_exit(void *unused)
{
    (void)unused;
    if (caught) {
        (void)fflush(stdout);
        die(0);
    }
}

/* Without us these counters would be lost, so `native/hand_over.rs` keeps them from the user's. */
static void set_counters_apart(void)
{
    static char mark[4096];
    const char *folder = getenv("GCOV_PREFIX");
    if (!folder)
        return;
    (void)mkdir(folder, 0700);
    (void)snprintf(mark, sizeof mark, "%s/%ld.dying", folder, (long)getpid());
    close(open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    move_counters_to(".dying");
}

/* Not safe in a signal handler, but the process is lost anyway, and the alarm ends a deadlock. */
static void on_signal(int number)
{
    static volatile long exiting_thread;
    static volatile sig_atomic_t tries;

    if (!caught) {
        caught = number;
        exiting_thread = syscall(SYS_gettid);
        (void)signal(SIGALRM, die);
        alarm(SECONDS_TO_WRITE);
        if (!has_coverage())
            die(0);
        set_counters_apart();
        if (write_counters())
            after_exit(NULL);
    } else if (number == SIGTERM || number == SIGINT) {
        return;
    }
    /* Destructors may crash on what the test has left, or make another thread crash. A further
     * exit() goes on with the next exit handler. */
    while (exiting_thread != syscall(SYS_gettid))
        pause();
    if (tries++ < MOST_TRIES)
        exit(EXIT_FAILURE);
    die(0);
}

__attribute__((constructor)) static void install(void)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGTERM};
    static const int ending[] = {SIGINT, SIGPIPE};
    const stack_t spare = {.ss_sp = stack, .ss_size = sizeof stack};
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_NODEFER};
    struct sigaction before;
    stack_t current;

    /* A wrapper's programs are only looked at by divert.c, and must not notice. Under a debugger
     * no counters are read, and Rust must find that nothing handles an overflow of the stack. */
    if (getenv("CROSSTAB_DIVERT") || getenv("CROSSTAB_HOLD"))
        return;
    if (sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE))
        sigaltstack(&spare, NULL);
    __cxa_atexit(after_exit, NULL, NULL);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    /* An interpreter such as Python's handles Ctrl-C only if it finds that nobody else does.
     * Catch2 reports Ctrl-C to a CTest that has gone, and so dies of SIGPIPE. */
    if (!has_coverage())
        return;
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++)
        if (sigaction(ending[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(ending[i], &action, NULL);
}
