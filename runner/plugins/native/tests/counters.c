/* Tests the reader of symbol tables on this program's own file. */
#include "../preload/counters.c"

#include <assert.h>

static void find_visit_file(const char *symbol, char *code, void *found)
{
    if (strcmp(symbol, "visit_file") == 0)
        *(char **)found = code;
}

static int search_program(struct dl_phdr_info *program, size_t size, void *found)
{
    (void)size;
    each_function(program, find_visit_file, found);
    return 1;
}

static void a_function_that_is_not_exported_is_found(void)
{
    char *found = NULL;
    dl_iterate_phdr(search_program, &found);
    assert(found == (char *)visit_file);
}

static void a_table_beyond_the_end_of_the_file_is_not_read(void)
{
    const ElfW(Ehdr) header = {.e_shoff = SIZE_MAX / 2, .e_shnum = 1};
    char *found = NULL;
    visit_file((const char *)&header, sizeof header, 0, find_visit_file, &found);
    assert(found == NULL);
    assert(fits(2, 2, 4) && !fits(2, 3, 4) && !fits(2, SIZE_MAX, 4));
}

static void counters_move_only_once(void)
{
    setenv("GCOV_PREFIX", "/test", 1);
    move_counters_to("first");
    move_counters_to("second");
    const char *folder = getenv("GCOV_PREFIX");
    assert(folder && strcmp(folder, "/test/first") == 0);
}

int main(void)
{
    a_function_that_is_not_exported_is_found();
    a_table_beyond_the_end_of_the_file_is_not_read();
    counters_move_only_once();
    return 0;
}
