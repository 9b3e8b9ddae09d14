/* lending.h: which of the program's memory a library that was not instrumented can reach.
 *
 * Invariant: it errs towards yes. A library reaches its own memory, what the program exports, and what lies a few
 * pointers from any that it was ever given.
 */
#ifndef RF_SCHED_LENDING_H
#define RF_SCHED_LENDING_H

#include "base/util.h"

void rf_lend(const void *pointer);
void rf_lend_everything(void); /* for a call whose arguments are not known */
bool rf_is_lent(uintptr_t address);

#endif
