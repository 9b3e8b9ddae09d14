/* harness.h: programs that start campaigns over parts of themselves: RF_TESTs, explored callbacks and fuzz targets.
 *
 * Invariant: a worker learns which part to run from its arguments and input alone, which a schedule file stores.
 */
#ifndef RF_HARNESS_HARNESS_H
#define RF_HARNESS_HARNESS_H

#include "supervisor/command.h"

/* Whether main reads RF_OPTIONS itself, so that the program is not to be searched whole. */
bool rf_has_tests(void);      /* tests.c */
bool rf_is_fuzz_target(void); /* libfuzzer.c */

extern bool rf_is_recorded; /* startup.c: `rf test` has run the program, and will search it afterwards */

/* explore.c. In a worker, before main: takes the argument that names a callback, if it is there. */
void rf_take_explored(int argc, char **argv);

/* cases.c. Before main: takes the argument that lists cases or names one, if it is there. */
void rf_take_case(int argc, char **argv);

/* self.c. A command that runs this program's file. */
struct rf_command rf_own_command(struct rf_pool *pool, char *const *argv);

/* Runs a campaign over this program, with options as RF_OPTIONS holds them in `text`; returns the exit status. */
int rf_supervise_self(const char *text, char **argv);

#endif
