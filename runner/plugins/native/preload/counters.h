/* What the parts of the preloaded library share. */
#include <link.h>

#pragma GCC visibility push(hidden)

typedef void (*visitor)(const char *symbol, char *code, void *state);

/* Visits each function in the symbols of a loaded program or library. */
void each_function(const struct dl_phdr_info *object, visitor visit, void *state);

/* Whether any part of this process was built with coverage. */
int has_coverage(void);

/* Writes the counters and runs none of the program's code. If some part of it is stripped of the
 * symbols for that, it writes nothing and gives 0. */
int write_counters(void);

/* Sends what gcov writes from now on to a folder of this name within the test's own. */
void move_counters_to(const char *name);

#pragma GCC visibility pop
