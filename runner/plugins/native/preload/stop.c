/* Ends the coverage of a failing C++ test where its framework starts to format the failure.
 *
 * In the program that CROSSTAB_STOP_IN names, the functions that run only for a failure get a trap
 * as their first instruction. At the first that is reached, the counters are written and the traps
 * are removed. The test then goes on to its teardown, and what it counts is thrown away. */
#define _GNU_SOURCE
#include "counters.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__aarch64__)

#ifdef __x86_64__
static const unsigned char trap[] = {0xcc};
enum { ALREADY_PASSED = 1 };
#define NEXT_INSTRUCTION(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define SECOND_ARGUMENT(context) ((context)->uc_mcontext.gregs[REG_RSI])
#else
static const unsigned char trap[] = {0x00, 0x00, 0x20, 0xd4};
enum { ALREADY_PASSED = 0 };
#define NEXT_INSTRUCTION(context) ((context)->uc_mcontext.pc)
#define SECOND_ARGUMENT(context) ((context)->uc_mcontext.regs[1])
#endif

/* Parts of the symbols with which GoogleTest formats a failed comparison or matcher, and Catch2 a
 * failed assertion. */
static const char *const formatters[] = {"CmpHelperEQFailure", "CmpHelperOpFailure", "10DescribeToEPSo",
                                      "streamReconstructedExpression"};
/* GoogleTest records every other failure here. Its second argument is 0 for SUCCEED(). */
static const char recording[] = "_ZN7testing8UnitTest17AddTestPartResult";

static struct stop {
    char *code;
    unsigned char original[sizeof trap];
    int is_recording;
} *stops;
static size_t count;
static struct sigaction earlier;

static int overwrite(char *code, const unsigned char *bytes)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *start = (void *)((uintptr_t)code & ~(page - 1));
    if (mprotect(start, page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return 0;
    memcpy(code, bytes, sizeof trap);
    __builtin___clear_cache(code, code + sizeof trap);
    (void)mprotect(start, page, PROT_READ | PROT_EXEC);
    return 1;
}

static void on_trap(int number, siginfo_t *info, void *state)
{
    static int has_stopped;
    ucontext_t *context = state;
    const char *code = (const char *)NEXT_INSTRUCTION(context) - ALREADY_PASSED;
    const struct stop *stop = stops;
    (void)info;

    while (stop < stops + count && stop->code != code)
        stop++;
    if (stop == stops + count) {
        sigaction(number, &earlier, NULL);
        (void)raise(number);
        return;
    }
    NEXT_INSTRUCTION(context) -= ALREADY_PASSED;
    if (stop->is_recording && (int)SECOND_ARGUMENT(context) == 0) {
        overwrite(stop->code, stop->original);
        return;
    }
    if (__atomic_exchange_n(&has_stopped, 1, __ATOMIC_SEQ_CST))
        return;
    for (size_t i = 0; i < count; i++)
        overwrite(stops[i].code, stops[i].original);
    if (write_counters()) {
        move_counters_to(".late");
        setenv("LLVM_PROFILE_FILE", "/dev/null", 1);
    }
}

static void set_trap(const char *symbol, char *code, void *unused)
{
    struct stop stop = {code, {0}, strncmp(symbol, recording, strlen(recording)) == 0};
    int is_wanted = stop.is_recording;
    (void)unused;
    for (size_t i = 0; i < sizeof formatters / sizeof *formatters; i++)
        is_wanted |= strstr(symbol, formatters[i]) != NULL;
    /* A dot marks a part or a copy that the optimiser made. One function may have two symbols. */
    if (!is_wanted || strchr(symbol, '.') || memcmp(code, trap, sizeof trap) == 0)
        return;
    struct stop *more = realloc(stops, (count + 1) * sizeof *stops);
    if (!more)
        return;
    stops = more;
    memcpy(stop.original, code, sizeof trap);
    if (overwrite(code, trap))
        stops[count++] = stop;
}

static int set_traps_in(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    each_function(object, set_trap, unused);
    return 0;
}

/* A launcher, or a program that the test starts, is left alone. */
static int is_the_program(const char *path)
{
    struct stat wanted, own;
    return path && stat(path, &wanted) == 0 && stat("/proc/self/exe", &own) == 0 &&
           wanted.st_dev == own.st_dev && wanted.st_ino == own.st_ino;
}

__attribute__((constructor)) static void set_traps(void)
{
    const struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    if (is_the_program(getenv("CROSSTAB_STOP_IN")) && sigaction(SIGTRAP, &action, &earlier) == 0)
        dl_iterate_phdr(set_traps_in, NULL);
}

#endif
