/* loop.h: the loop over executions: ask the chooser for a plan, run it, send the results, undo it.
 *
 *   rewind  takes a checkpoint where the first execution starts, and goes back to it
 *   fork    spawns a child there
 *   fresh   spawns it before any constructor
 *
 * Invariant: each calls rf_begin at the same point of the program.
 */
#ifndef RF_WORKER_LOOP_H
#define RF_WORKER_LOOP_H

#include "sched/world.h"

/* Fills in the loop's part of the host. */
void rf_loop_provide(struct rf_host *host);

/* Returns into the program: once, or under `fresh` in each child. */
void rf_loop_begin(struct rf_chooser chooser, bool fibers);

/* See rf_search_link.overhead. */
uint64_t rf_loop_overhead(uint64_t steps);

bool rf_loop_uses_fibers(void);

/* In place of rf_loop_begin, in a program that an execution has started. */
void rf_loop_join(bool fibers);

#endif
