/* accesses.h: when a traced execution made the plain accesses that were no steps, so that one which turns out to race
 * can be put in its place.
 *
 * Invariant: an access is recalled rightly or not at all. Only the latest stretches of each thread and stack are kept.
 */
#ifndef RF_DIAGNOSE_ACCESSES_H
#define RF_DIAGNOSE_ACCESSES_H

#include "base/util.h"

/* `position` is the length of the trace. */
void rf_remember_access(uint32_t epoch, uint32_t where, uintptr_t address, size_t size, uint32_t position);
bool rf_recall_access(uint32_t epoch, uint32_t where, uintptr_t address, uint32_t *position);

#endif
