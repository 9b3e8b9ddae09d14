/* hangs.h: executions that will not end, also where a thread that still runs, such as a heartbeat, would hide that.
 *
 * Invariant: it looks at fixed step numbers, so a replay comes to the same verdict at the same step.
 */
#ifndef RF_SCHED_HANGS_H
#define RF_SCHED_HANGS_H

#include "sched/fault.h"

enum { RF_FIRST_LOOK = 256 };

/* May end the execution. Returns the step at which to look again. */
uint64_t rf_look_for_hang(void);

_Noreturn void rf_report_hang(enum rf_hang how);
_Noreturn void rf_report_stall(uintptr_t pc);

/* A thread that holds the lock, or null. */
const struct rf_thread *rf_holder_of(uintptr_t address);

/* Of a thread in a hang: it is not simply blocked. */
bool rf_is_spinning(const struct rf_thread *thread);

#endif
