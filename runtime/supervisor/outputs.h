/* outputs.h: the files that --json, --junit, --sarif, --html and --stats name.
 *
 * Invariant: however a command ends, none of them holds the result of an earlier one.
 */
#ifndef RF_SUPERVISOR_OUTPUTS_H
#define RF_SUPERVISOR_OUTPUTS_H

#include "supervisor/options/options.h"

enum { RF_OUTPUT_COUNT = 5 };

const char **rf_output_path(struct rf_options *options, size_t index);

/* Only what rf wrote: after a slip such as `rf replay --html SCHEDULE`, a path may name anything. */
void rf_remove_old_outputs(struct rf_options *options);

/* Ends a command that cannot begin: says why, and returns the exit status. */
int rf_reject_options(struct rf_options *options, const char *message);

#endif
