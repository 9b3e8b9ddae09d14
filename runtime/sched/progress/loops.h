/* loops.h: waiting loops that change memory as they go, by counting their turns or by adding and undoing.
 *
 * Threads are in a waiting loop while they touch nothing new, one of them keeps reading the same value somewhere, and
 * neither time nor another process could be what they wait for. That is no proof: a count may end the loop.
 *
 * Invariant: in a search, watching leaves the execution as it would have been. It becomes exact, and may cause other
 * choices, only in a replay that is past the end of its schedule.
 */
#ifndef RF_SCHED_PROGRESS_LOOPS_H
#define RF_SCHED_PROGRESS_LOOPS_H

#include "sched/world.h"

extern struct rf_loop_watch *rf_loop_watch; /* null unless it is watching */

/* Begins to watch, if the plan asks for that. */
void rf_watch_loops(void);

/* While it watches: before each step, which may end the execution; after each operation; and for each plain access
 * that is checked. */
void rf_watch_step(void);
void rf_watch_operation(const struct rf_thread *self);
void rf_watch_access(struct rf_thread *self, uint32_t site, uintptr_t address, size_t bytes_read, bool ends_budget);

/* Whether the execution was given up in such a loop. */
bool rf_gave_up_in_loop(void);

/* Of a thread in an endless loop: the address that it keeps reading, or 0. */
uintptr_t rf_awaited_in_loop(const struct rf_thread *thread);

#endif
