/* cases.c: listing cases and running one alone, for cmocka and Check, whose programs have no options for that.
 *
 * Invariant: without RF_LIST_CASES or RF_ONE_CASE the program runs as it was written.
 */
#include "arch/instructions.h"
#include "base/frameworks.h"
#include "harness/harness.h"

#include <stdlib.h>
#include <string.h>

static bool lists;
static const char *wanted;

struct cmocka_test {
    const char *name;
    void *function, *setup, *teardown, *state;
};

extern void _cmocka_run_group_tests(void) __attribute__((weak));
extern void cmocka_set_test_filter(const char *pattern) __attribute__((weak));

static int list_cmocka_group(const char *group, const struct cmocka_test *tests, size_t count) {
    (void)group;
    for (size_t i = 0; i < count; i++)
        if (tests[i].name) printf("\n" RF_LISTED_CASE "%s\n", tests[i].name);
    return 0;
}

/* --wrap will not do for cmocka: a program may use nothing else of it, and the linker would then drop the library. */
void rf_take_case(int argc, char **argv) {
    const char *word = argc > 1 ? argv[argc - 1] : "";
    lists = !strcmp(word, RF_LIST_CASES);
    if (rf_begins_with(word, RF_ONE_CASE)) wanted = word + strlen(RF_ONE_CASE);
    if (lists || wanted) argv[argc - 1] = NULL;
    if (lists && _cmocka_run_group_tests) rf_replace_function(_cmocka_run_group_tests, list_cmocka_group);
    if (wanted && cmocka_set_test_filter) cmocka_set_test_filter(wanted);
}

/* Check's TCase and TTest both begin with their names. The linker sends the program's calls here. */
extern void __real__tcase_add_test(const char **group, const char **test, int signal, int status, int first, int end)
    __attribute__((weak));

RF_EXPORT void __wrap__tcase_add_test(const char **group, const char **test, int signal, int status, int first,
                                      int end) {
    if (lists) printf("\n" RF_LISTED_CASE "%s:%s\n", *group, *test);
    size_t size = wanted ? strlen(*group) : 0;
    if (lists ||
        (wanted && (!rf_begins_with(wanted, *group) || wanted[size] != ':' || strcmp(wanted + size + 1, *test) != 0)))
        return;
    __real__tcase_add_test(group, test, signal, status, first, end);
}
