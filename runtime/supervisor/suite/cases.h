/* cases.h: the cases that a program would run, by the table of frameworks, and the arguments that run one alone.
 *
 * Invariant: where rf cannot tell which cases the arguments select, it names none, and the program is searched whole.
 */
#ifndef RF_SUPERVISOR_SUITE_CASES_H
#define RF_SUPERVISOR_SUITE_CASES_H

#include "base/frameworks.h"
#include "supervisor/command.h"
#include "supervisor/options/options.h"

struct rf_case {
    const char *name;
    const char *options, *expected; /* of an RF_TEST; else empty */
};

struct rf_cases {
    struct rf_case *all;
    size_t count;
};

/* Null for none. */
const struct rf_framework *rf_framework_of(const char *program);

/* Whether the arguments ask for a list or for help. */
bool rf_runs_no_case(const struct rf_framework *framework, char *const *argv);

/* Runs the program to ask it. The command's name is a path. */
struct rf_cases rf_list_cases(struct rf_pool *pool, const struct rf_framework *framework,
                              const struct rf_command *command);

/* Returns the arguments for one case, and sets the options that it needs. */
char **rf_select_case(struct rf_pool *pool, const struct rf_framework *framework, char *const *argv, const char *name,
                      struct rf_options *options);

#endif
