/* Writes a program's counters before it exits.
 *
 * gcov and LLVM have functions for that in each program and library, but do not export them. So
 * they are looked up in the symbol table of its file. */
#define _GNU_SOURCE
#include "counters.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_WRITERS = 1024 };

static int fits(size_t offset, size_t length, size_t size)
{
    return offset <= size && length <= size - offset;
}

static void visit_file(const char *file, size_t size, uintptr_t base, visitor visit, void *state)
{
    const ElfW(Ehdr) *header = (const void *)file;
    if (size < sizeof *header || !fits(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), size))
        return;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff), *table = NULL;
    for (int i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table))
            table = &sections[i];
    if (!table || table->sh_link >= header->e_shnum)
        return;
    const ElfW(Shdr) *names = &sections[table->sh_link];
    if (!fits(table->sh_offset, table->sh_size, size) ||
        !fits(names->sh_offset, names->sh_size, size))
        return;
    const ElfW(Sym) *symbols = (const void *)(file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const ElfW(Sym) *it = &symbols[i];
        if (ELF64_ST_TYPE(it->st_info) == STT_FUNC && it->st_shndx != SHN_UNDEF &&
            it->st_name < names->sh_size)
            visit(file + names->sh_offset + it->st_name, (char *)(base + it->st_value), state);
    }
}

void each_function(const struct dl_phdr_info *object, visitor visit, void *state)
{
    struct stat about;
    int file = open(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    const size_t size = fstat(file, &about) == 0 ? (size_t)about.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return;
    visit_file(bytes, size, object->dlpi_addr, visit, state);
    munmap(bytes, size);
}

/* A coverage run-time gives itself away by the name of the variable that it reads. */
static int is_measured(struct dl_phdr_info *object, size_t size, void *unused)
{
    static const char *const marks[] = {"GCOV_PREFIX", "LLVM_PROFILE_FILE"};
    const char *path = object->dlpi_name;
    (void)size;
    (void)unused;
    if (strstr(path, "/lib/") == path || strstr(path, "/usr/lib/") == path)
        return 0;
    /* Texts follow the code, so this order spares most of the search. */
    for (int i = object->dlpi_phnum - 1; i >= 0; i--) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_W)) != PF_R)
            continue;
        if (marks[0] >= start && marks[0] < start + segment->p_filesz)
            return 0;
        for (size_t m = 0; m < sizeof marks / sizeof *marks; m++)
            if (memmem(start, segment->p_filesz, marks[m], strlen(marks[m])))
                return 1;
    }
    return 0;
}

int has_coverage(void)
{
    return dl_iterate_phdr(is_measured, NULL);
}

struct writers {
    size_t count;
    void (*write[MOST_WRITERS])(void);
};

/* GCC's, that of Clang's --coverage, and that of LLVM's profiles. */
static void add_writer(const char *symbol, char *code, void *state)
{
    static const char *const names[] = {"__gcov_exit", "llvm_writeout_files", "__llvm_profile_dump"};
    struct writers *writers = state;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(symbol, names[i]) == 0 && writers->count < MOST_WRITERS)
            writers->write[writers->count++] = (void (*)(void))code;
}

static int lacks_writer(struct dl_phdr_info *object, size_t size, void *state)
{
    const struct writers *writers = state;
    const size_t before = writers->count;
    if (!is_measured(object, size, NULL))
        return 0;
    each_function(object, add_writer, state);
    return writers->count == before;
}

int write_counters(void)
{
    static struct writers writers;
    writers.count = 0;
    if (dl_iterate_phdr(lacks_writer, &writers))
        return 0;
    for (size_t i = 0; i < writers.count; i++)
        writers.write[i]();
    return 1;
}

void move_counters_to(const char *name)
{
    /* Unlike setenv, putenv needs no memory from a heap that may be broken. */
    static char setting[4096];
    const char *folder = getenv("GCOV_PREFIX");
    if (!folder || folder == setting + strlen("GCOV_PREFIX="))
        return;
    (void)snprintf(setting, sizeof setting, "GCOV_PREFIX=%s/%s", folder, name);
    putenv(setting);
}
