/* Under a wrapper such as `make test`, sends CTest and the programs of GoogleTest and Catch2 to the
 * shim that CROSSTAB_DIVERT names. They are started by their paths, so the PATH cannot. */
#define _GNU_SOURCE
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Searching a compiler or an interpreter at each of its starts would slow a build down. */
enum { LARGEST_SEGMENT = 16 << 20 };

/* The routine for exceptions, which only a program with the C++ library has. */
extern const char __gxx_personality_v0 __attribute__((weak));

/* Looks in the first object, which is the program, for what `Framework::of` looks for. */
static int find_framework(struct dl_phdr_info *object, size_t size, void *found)
{
    static const char *const signs[] = {"--list-test-names-only", "N5Catch12ITestInvokerE",
                                        "_ZN5Catch7AutoReg", "N7testing4TestE",
                                        "_ZN7testing4TestC"};
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_W)) != PF_R ||
            segment->p_filesz > LARGEST_SEGMENT)
            continue;
        for (size_t s = 0; s < sizeof signs / sizeof *signs; s++)
            if (memmem(start, segment->p_filesz, signs[s], strlen(signs[s])))
                *(int *)found = 1;
    }
    return 1;
}

static int is_test_program(const char *path, const char *shim)
{
    struct stat own, its;
    int found = 0;
    if (!&__gxx_personality_v0 || strncmp(path, "/usr/lib/", strlen("/usr/lib/")) == 0)
        return 0;
    /* The shim holds the signs too. */
    if (stat(path, &own) != 0 || stat(shim, &its) != 0 ||
        (own.st_dev == its.st_dev && own.st_ino == its.st_ino))
        return 0;
    dl_iterate_phdr(find_framework, &found);
    return found;
}

/* The GNU C library gives constructors the program's arguments. */
#ifdef __GLIBC__
__attribute__((constructor)) static void divert(int count, char **arguments)
{
    static char path[4096];
    char *shim = getenv("CROSSTAB_DIVERT");
    const char *preloaded = getenv("LD_PRELOAD");

    /* Valgrind has a verdict of its own, which would be lost outside it. */
    if (!shim || count < 1 || (preloaded && strstr(preloaded, "vgpreload")))
        return;
    if (readlink("/proc/self/exe", path, sizeof path - 1) <= 0)
        return;
    if (strcmp(strrchr(path, '/'), "/ctest") != 0 && !is_test_program(path, shim))
        return;
    char **words = calloc((size_t)count + 2, sizeof *words);
    if (!words)
        return;
    words[0] = shim;
    words[1] = path;
    memcpy(words + 2, arguments + 1, (size_t)(count - 1) * sizeof *words);
    execv(shim, words);
    free(words);
}
#endif
