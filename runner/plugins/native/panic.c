/* Linked into Rust's test programs, so that a failing test's coverage can end where it fails.
 *
 * The linker sends two functions of the standard library through here: the one with which every
 * panic starts, and the one that prints the error that a test returns. Both come before any Debug
 * or Display code formats the failure, and before any Drop code unwinds. Each call saves the counters
 * over those of the call before, since an earlier panic was caught. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define IF_LINKED __attribute__((weak, visibility("hidden")))
IF_LINKED char *__llvm_profile_begin_counters(void);
IF_LINKED char *__llvm_profile_end_counters(void);
/* How far the counters in use, which lie in a mapped file, are from the program's own. */
IF_LINKED extern intptr_t __llvm_profile_counter_bias;

static char folder[4000];

/* A test may change the environment, so it is read at the start. */
__attribute__((constructor)) static void find_folder(void)
{
    const char *named = getenv("CROSSTAB_COUNTERS_AT_PANIC");
    if (named && &__llvm_profile_counter_bias && __llvm_profile_begin_counters)
        (void)snprintf(folder, sizeof folder, "%s", named);
}

static void save_counters(void)
{
    char path[sizeof folder + 32];
    if (!folder[0])
        return;
    (void)snprintf(path, sizeof path, "%s/%ld.panic", folder, (long)getpid());
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    const char *first = __llvm_profile_begin_counters();
    const ssize_t size = __llvm_profile_end_counters() - first;
    if (write(file, first + __llvm_profile_counter_bias, (size_t)size) != size)
        (void)unlink(path);
    (void)close(file);
}

/* Each takes at most two words, which arrive in the same registers as in C. */
#define WRAP(name, symbol)                                                  \
    __attribute__((weak)) void real_##name(void *, void *) __asm__("__real_" symbol); \
    void name(void *, void *) __asm__("__wrap_" symbol);                    \
    void name(void *first, void *second)                                    \
    {                                                                       \
        save_counters();                                                    \
        real_##name(first, second);                                         \
    }

#ifdef PANIC
WRAP(panic, PANIC)
#endif
#ifdef PRINT_ERROR
WRAP(print_error, PRINT_ERROR)
#endif
