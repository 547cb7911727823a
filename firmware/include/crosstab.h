/* Crosstab's test recorder for C firmware. It uses no heap and no C library.
 *
 * With Unity, unity/crosstab_unity.c does all that follows. Otherwise define one recorder, in a
 * file that is compiled without probes:
 *
 *     CROSSTAB_DEFINE(rig, 1024, uart_put);
 *
 * and run the tests like this, at every boot:
 *
 *     uint32_t next = 0, slots[5];
 *     crosstab_status status = crosstab_start(&rig, NULL);
 *     if (!status)
 *         status = crosstab_tests(&rig, &next);
 *     for (; !status && next < count; next++) {
 *         status = crosstab_begin(&rig, tests[next].name);
 *         if (!status)
 *             status = crosstab_end(&rig, tests[next].run() ? CROSSTAB_PASSED : CROSSTAB_FAILED);
 *     }
 *     if (!status)
 *         status = crosstab_finish(&rig);
 *     if (!status)
 *         status = crosstab_print_top(&rig, slots, 5);
 *     if (status)
 *         uart_print(crosstab_explain(status));
 *     return status ? 2 : crosstab_exit_status(&rig);
 *
 * Link with libcrosstab.a, crosstab.ld and --build-id. docs/guides/firmware.md is the manual.
 *
 * These settings may be defined before this header:
 *
 *     CROSSTAB_MOST_TESTS    Sizes the counters for this many tests of each verdict: up to 255 take
 *                            2 bytes a probe, and more take 4. With 0 only the host ranks.
 *     CROSSTAB_NO_SCRIPT     Needs neither crosstab.ld nor a build ID. The linker must be told
 *                            __crosstab_code_start and __crosstab_code_end, with --defsym.
 *     CROSSTAB_KEPT_SECTION  A section that start-up code does not clear, such as ".noinit".
 *                            With CROSSTAB_NO_SCRIPT, a run survives a reset only if it is given.
 *
 * crosstab_mark may be called from anywhere, and crosstab_freeze and crosstab_crash from any
 * handler that does not return. So may crosstab_send_hits, once the handler has set lock to NULL.
 * The other calls belong to the one thread that runs the tests.
 */
#ifndef CROSSTAB_H
#define CROSSTAB_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The types are integers because compilers differ on the size of an enum. */
typedef int32_t crosstab_status;
enum {
    CROSSTAB_OK = 0,
    CROSSTAB_ERROR_ARGUMENT = 1,  /* A null pointer, or a value that is not listed here. */
    CROSSTAB_ERROR_CAPACITY = 2,  /* More probes than the capacity. The log says how many. */
    CROSSTAB_ERROR_NO_PROBES = 3, /* Nothing was compiled with the probe flags. */
    CROSSTAB_ERROR_SPREAD = 4,    /* GCC's probes are spread over too much code. */
    CROSSTAB_ERROR_ORDER = 5,     /* Not start, then begin and end for each test, then finish. */
    CROSSTAB_ERROR_FULL = 6,      /* The counters are full. This test is only in the totals. */
    CROSSTAB_ERROR_DAMAGED = 7,   /* Something else wrote to the recorder's memory. */
    CROSSTAB_ERROR_NO_TALLY = 8   /* The call needs counters, and CROSSTAB_MOST_TESTS is 0. */
};

typedef uint32_t crosstab_verdict;
enum {
    CROSSTAB_PASSED = 1,
    CROSSTAB_FAILED = 2,
    CROSSTAB_SKIPPED = 3 /* The test counts for nothing. */
};

typedef uint32_t crosstab_boot;
enum {
    CROSSTAB_BOOT_FRESH = 0,   /* A new run has begun. */
    CROSSTAB_BOOT_RESUMED = 1, /* A reset came between two tests. The run goes on. */
    CROSSTAB_BOOT_CRASHED = 2, /* A reset came in a test, which has now failed. The run goes on. */
    CROSSTAB_BOOT_LOST = 3     /* The run was overwritten. A new one has begun. */
};

/* Who placed the probes. */
enum { CROSSTAB_PROBES_BY_HAND = 0, CROSSTAB_PROBES_FLAGS = 1, CROSSTAB_PROBES_CALLS = 2 };

/* The size of the counters, if it is not 16 bits. */
enum { CROSSTAB_COUNTERS_NARROW = 0x100, CROSSTAB_COUNTERS_NONE = 0x200 };

/* How the tests of a run have ended, across resets. */
typedef struct crosstab_totals {
    uint32_t passed;
    uint32_t failed; /* Those that crashed too. */
    uint32_t skipped;
} crosstab_totals;

/* A recorder. The CROSSTAB_DEFINE macros fill it in. You may set the first four fields before
 * crosstab_start, to the same values at every boot. */
typedef struct crosstab_rig {
    uint32_t board;      /* Tells apart boards that share a log. */
    uint32_t tally_only; /* Not zero: send no rows, and the tally when the run finishes. */
    void *context;       /* Passed to put and lock. */

    /* NULL, or what keeps other tasks off the line: it is called with 1 before a frame may be sent,
     * and with 0 afterwards. crosstab_crash does not call it. */
    void (*lock)(void *context, int32_t is_locked);

    void (*put)(void *context, uint8_t byte); /* Where the output goes. */
    const uint8_t *build;                     /* The build's identity: 8 bytes. */
    uint32_t *memory;                         /* Of any content. It holds the whole run. */
    size_t memory_words;                      /* CROSSTAB_MEMORY_WORDS(capacity). */
    uint32_t probes;                          /* CROSSTAB_PROBES_, plus CROSSTAB_COUNTERS_. */
    uint8_t *flags, *flags_end;               /* A byte a probe. */

    /* What crosstab_start calls first, or NULL. */
    crosstab_status (*find_probes)(struct crosstab_rig *rig);

    /* For CROSSTAB_PROBES_CALLS alone. */
    uint32_t *index;                /* What crosstab_index_calls fills. */
    const uint8_t *code, *code_end; /* The code that holds the probes. */
    void (*callback)(void);         /* What the probes call. */
    uint32_t found;                 /* Zero at first. crosstab_start sets it. */
} crosstab_rig;

/* The words of memory that a recorder needs. */
#define CROSSTAB_MEMORY_WORDS(probes) (26 + (probes) + ((probes) + 31) / 32)

/* The same with counters for this many tests of each verdict. */
#define CROSSTAB_MEMORY_WORDS_FOR(probes, tests)                                                   \
    (26 + ((tests) > 255 ? (probes) : (tests) > 0 ? ((probes) + 1) / 2 : 0) + ((probes) + 31) / 32)

/* The words that crosstab_index_calls fills. They cover 256 bytes of code for each probe of the
 * capacity, and at least 128 KiB. */
#define CROSSTAB_INDEX_WORDS(probes) (7 + ((probes) + ((probes) > 512 ? (probes) : 512) + 5) / 4)

/* Checks the capacity, and begins a run or takes up the one that a reset stopped. Call it at every
 * boot, before any code that has probes. boot may be NULL. */
crosstab_status crosstab_start(crosstab_rig *rig, crosstab_boot *boot);

/* How many tests this run has begun: after a reset, the index of the test to go on with. */
crosstab_status crosstab_tests(const crosstab_rig *rig, uint32_t *tests);

/* How this run's tests have ended. A reset wipes a harness's own count, and not this one. */
crosstab_status crosstab_read_totals(const crosstab_rig *rig, crosstab_totals *totals);

/* What the firmware should exit with: 0 if no test of the run has failed or crashed, 1 if one has,
 * and 2 if that is not known. */
int crosstab_exit_status(const crosstab_rig *rig);

/* A status in words. */
const char *crosstab_explain(crosstab_status status);

/* Begins a test and clears the hits. The first 64 bytes of the name are kept. It may be NULL. */
crosstab_status crosstab_begin(const crosstab_rig *rig, const char *name);

/* Marks a hit on a hand-placed probe. If there is no such probe, the host is told. */
void crosstab_mark(const crosstab_rig *rig, size_t probe);

/* Ends the test: tallies its hits and sends its row. */
crosstab_status crosstab_end(const crosstab_rig *rig, crosstab_verdict verdict);

/* Keeps the running test's hits as they are now. A fault handler calls this and then resets. */
void crosstab_freeze(const crosstab_rig *rig);

/* Ends the test as crashed and sends its row, from a fault handler in which put still works. */
crosstab_status crosstab_crash(const crosstab_rig *rig);

/* Finishes the run: sends the tally if no rows were sent, and then the last frame. */
crosstab_status crosstab_finish(const crosstab_rig *rig);

/* Gives up the run in memory, so that the next crosstab_start begins a new one. */
void crosstab_forget(const crosstab_rig *rig);

/* Prints the count most suspicious probes, a line each, and leaves their numbers in slots.
 * With no failing test it prints only the totals. */
crosstab_status crosstab_print_top(const crosstab_rig *rig, uint32_t *slots, size_t count);

/* For a harness whose own log gives the verdicts: call the first before each test and the second
 * after it, and nothing else. They keep no run. The name may be NULL. Sending clears the hits. */
crosstab_status crosstab_clear_hits(crosstab_rig *rig);
crosstab_status crosstab_send_hits(const crosstab_rig *rig, const char *name);

/* unity/crosstab_unity.c defines these two, for a fault handler. The first fails the running test,
 * and is not zero if the run will go on after a reset. If it is zero, Unity's totals are printed.
 * The second, on a Cortex-M, calls the first and then resets the board or exits with status 1. */
int crosstab_unity_crash(void);
void crosstab_unity_fault(void);

/* That file's recorder, whose first fields you may set before UNITY_BEGIN. */
extern crosstab_rig crosstab_unity;

/* The macros below use the rest. crosstab_start reaches the first two through find_probes, so
 * that other firmware does not link them. */

/* Numbers GCC's probes for crosstab_trace, in CROSSTAB_INDEX_WORDS words at index. */
crosstab_status crosstab_index_calls(crosstab_rig *rig);

/* Makes a build's identity from its code. */
crosstab_status crosstab_identify(const uint8_t *code, const uint8_t *code_end, uint8_t build[8]);

/* Marks a hit on the probe of GCC's that returns to this address. No argument may be NULL. */
void crosstab_trace(const void *address, const uint32_t *index, uint8_t *flags, uint32_t *memory);

/* crosstab.ld defines these. */
extern const uint8_t __crosstab_build[], __crosstab_code_start[], __crosstab_code_end[];
extern uint8_t __crosstab_flags_start[], __crosstab_flags_end[];

/* The compilers call these. The macros below define them. */
void __sanitizer_cov_trace_pc(void);
void __sanitizer_cov_bool_flag_init(void *start, void *end);
void __sanitizer_cov_pcs_init(const void *start, const void *end);

#ifndef CROSSTAB_MOST_TESTS
#define CROSSTAB_MOST_TESTS 65535
#endif

/* RAM that survives a reset, if there is any. */
#if defined CROSSTAB_KEPT_SECTION
#define CROSSTAB_KEPT __attribute__((section(CROSSTAB_KEPT_SECTION)))
#elif defined CROSSTAB_NO_SCRIPT
#define CROSSTAB_KEPT
#else
#define CROSSTAB_KEPT __attribute__((section(".crosstab_kept")))
#endif

/* A recorder for up to capacity probes of the compiler that is in use. */
#ifdef __clang__
#define CROSSTAB_DEFINE CROSSTAB_DEFINE_CLANG
#else
#define CROSSTAB_DEFINE CROSSTAB_DEFINE_GCC
#endif

/* A recorder for up to capacity probes of gcc -fsanitize-coverage=trace-pc, in Thumb or RV32. */
#define CROSSTAB_DEFINE_GCC(name, capacity, put)                                                   \
    CROSSTAB_MEMORY_(name, capacity);                                                              \
    static uint8_t name##_flags[capacity] CROSSTAB_KEPT;                                           \
    static uint32_t name##_index[CROSSTAB_INDEX_WORDS(capacity)];                                  \
    CROSSTAB_CALLBACK_ void __sanitizer_cov_trace_pc(void)                                         \
    {                                                                                              \
        crosstab_trace(__builtin_return_address(0), name##_index, name##_flags, name##_memory);    \
    }                                                                                              \
    CROSSTAB_RIG_(name, put, CROSSTAB_PROBES_CALLS, name##_flags, name##_flags + (capacity),       \
                  crosstab_index_calls, name##_index, __crosstab_code_start,                       \
                  __crosstab_code_end, __sanitizer_cov_trace_pc)

/* A recorder for up to capacity probes of clang -fsanitize-coverage=inline-bool-flag,pc-table. */
#define CROSSTAB_DEFINE_CLANG(name, capacity, put)                                                 \
    CROSSTAB_MEMORY_(name, capacity);                                                              \
    void __sanitizer_cov_bool_flag_init(void *start, void *end) { (void)start, (void)end; }        \
    void __sanitizer_cov_pcs_init(const void *start, const void *end) { (void)start, (void)end; }  \
    CROSSTAB_RIG_(name, put, CROSSTAB_PROBES_FLAGS, CROSSTAB_FLAGS_, CROSSTAB_FLAGS_END_, NULL,    \
                  NULL, NULL, NULL, NULL)

/* A recorder for count probes that you place with CROSSTAB_PROBE. */
#define CROSSTAB_DEFINE_BY_HAND(name, count, put)                                                  \
    CROSSTAB_MEMORY_(name, count);                                                                 \
    static uint8_t name##_flags[count] CROSSTAB_KEPT;                                              \
    CROSSTAB_RIG_(name, put, CROSSTAB_PROBES_BY_HAND, name##_flags, name##_flags + (count), NULL,  \
                  NULL, NULL, NULL, NULL)

#define CROSSTAB_MEMORY_(name, capacity)                                                           \
    static uint32_t name##_memory[CROSSTAB_MEMORY_WORDS_FOR(capacity, CROSSTAB_MOST_TESTS)]        \
        CROSSTAB_KEPT

#define CROSSTAB_FIELDS_(name, put, build, probes, ...)                                            \
    crosstab_rig name = {0, 0, NULL, NULL, put, build, name##_memory,                              \
                         sizeof name##_memory / sizeof(uint32_t),                                  \
                         (uint32_t)(probes) + (CROSSTAB_MOST_TESTS > 255 ? 0                       \
                                               : CROSSTAB_MOST_TESTS > 0 ? CROSSTAB_COUNTERS_NARROW\
                                                                         : CROSSTAB_COUNTERS_NONE),\
                         __VA_ARGS__, 0}

#ifdef CROSSTAB_NO_SCRIPT
/* A linker defines these for a section that its script does not name. */
extern uint8_t __start___sancov_bools[] __attribute__((weak));
extern uint8_t __stop___sancov_bools[] __attribute__((weak));
static inline crosstab_status crosstab_prepare_(crosstab_rig *rig, uint8_t build[8],
                                                crosstab_status (*find)(crosstab_rig *))
{
    const crosstab_status status =
        crosstab_identify(__crosstab_code_start, __crosstab_code_end, build);
    if (status || find == NULL)
        return status;
    return find(rig);
}
#define CROSSTAB_FLAGS_ __start___sancov_bools
#define CROSSTAB_FLAGS_END_ __stop___sancov_bools
#define CROSSTAB_RIG_(name, put, probes, flags, flags_end, find_probes, ...)                       \
    static uint8_t name##_build[8];                                                                \
    static crosstab_status name##_prepare(crosstab_rig *self)                                      \
    {                                                                                              \
        return crosstab_prepare_(self, name##_build, find_probes);                                 \
    }                                                                                              \
    CROSSTAB_FIELDS_(name, put, name##_build, probes, flags, flags_end, name##_prepare, __VA_ARGS__)
#else
#define CROSSTAB_FLAGS_ __crosstab_flags_start
#define CROSSTAB_FLAGS_END_ __crosstab_flags_end
#define CROSSTAB_RIG_(name, put, ...) CROSSTAB_FIELDS_(name, put, __crosstab_build, __VA_ARGS__)
#endif

/* Every probe calls it, so it is optimised in any build, and must have no probe of its own. */
#if defined __clang__
#define CROSSTAB_CALLBACK_
#elif __GNUC__ >= 12
#define CROSSTAB_CALLBACK_ __attribute__((used, optimize("O2"), no_sanitize_coverage))
#else
#define CROSSTAB_CALLBACK_ __attribute__((used, optimize("O2")))
#endif

/* Marks a hit on a hand-placed probe, whose number is a constant, and leaves its file and line in
 * the ELF for the host. The record takes no flash. */
#define CROSSTAB_PROBE(rig, probe)                                                                 \
    do {                                                                                           \
        static const struct __attribute__((packed)) {                                              \
            char file[sizeof __FILE__];                                                            \
            uint32_t line, number;                                                                 \
        } crosstab_place __attribute__((section(".crosstab_places"), used, aligned(1))) = {        \
            __FILE__, __LINE__, probe};                                                            \
        crosstab_mark(rig, probe);                                                                 \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
