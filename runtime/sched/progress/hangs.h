/* hangs.h: executions that will not end, also where a thread that still runs, such as a heartbeat, would hide that.
 *
 * Invariant: it looks at fixed step numbers, so a replay comes to the same verdict at the same step. A verdict that
 * rests on processor time comes no earlier than the end of the schedule.
 */
#ifndef RF_SCHED_PROGRESS_HANGS_H
#define RF_SCHED_PROGRESS_HANGS_H

#include "sched/fault.h"

enum { RF_FIRST_LOOK = 256 };

/* May end the execution. Returns the step at which to look again. */
uint64_t rf_look_for_hang(void);

_Noreturn void rf_report_hang(enum rf_hang how);

/* Nothing has changed for --timeout, and the running thread is at `pc`. Returns only if a replay must go on. */
void rf_time_out(bool stepping, uintptr_t pc);

/* A hash of where the threads are, which stays the same while they go round their loops. */
uint64_t rf_place_of_threads(void);

/* Then the others may be rightly waiting for it. */
bool rf_some_thread_sleeps_long(void);

/* A thread that holds the lock, or null. */
const struct rf_thread *rf_holder_of(uintptr_t address);

/* Of a thread in a hang: it is not simply blocked. */
bool rf_is_spinning(const struct rf_thread *thread);

/* Reports threads that wait for each other for good, if there are any. */
void rf_look_for_cycle(void);

#endif
