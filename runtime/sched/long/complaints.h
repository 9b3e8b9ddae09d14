/* complaints.h: output that reads like a failed check.
 *
 * Test frameworks print such a check and go on, and only the exit status tells. An execution that is cut has none.
 *
 * Invariant: a complaint only decides which executions are run to their end. It is never a verdict.
 */
#ifndef RF_SCHED_LONG_COMPLAINTS_H
#define RF_SCHED_LONG_COMPLAINTS_H

#include "base/util.h"

/* The program has written this to its standard output or error. */
void rf_note_output(const char *text, size_t size);

bool rf_has_complained(void);

#endif
