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
void rf_forget_complaints(void);

/* A process that is apart would have written this for another, or ends so. rf_reply is a hash of all that. */
void rf_note_reply(const char *bytes, size_t size);
void rf_note_status(int status, uint64_t death);
uint64_t rf_reply(void);
bool rf_has_bad_status(void);

#endif
