/* execution.h: the beginning and the end of an execution. */
#ifndef RF_SCHED_EXECUTION_H
#define RF_SCHED_EXECUTION_H

#include "sched/world.h"

/* Makes the calling thread T0. Until rf_start, it runs alone and makes no choice. */
void rf_sched_init(const struct rf_host *host);

/* Called before the first thing that a snapshot could not hold, or that needs a choice. */
static inline void rf_start(void) {
    if (!rf_world.started) rf_host.start();
}

/* The execution depends on another process, whose timing no search enumerates. Starting it leaves the verdict on
 * completeness to the search. */
static inline void rf_note_outside(void) { rf_world.outside = true; }
static inline bool rf_is_outside_involved(void) { return rf_world.outside; }
static inline void rf_involve_outside(void) {
    rf_start();
    rf_note_outside();
}

/* For the host's `start` to call, on the way into each execution. */
void rf_begin(struct rf_chooser chooser, const struct rf_plan *plan);

_Noreturn void rf_end(enum rf_ending ending, const struct rf_verdict *verdict);
_Noreturn void rf_exit(struct rf_thread *self, int status);
_Noreturn void rf_out_of_steps(void);

/* Has the execution given up at its next step. A signal handler may call the first. */
static inline void rf_give_up_soon(void) { rf_world.max_steps = 0; }
static inline bool rf_is_giving_up(void) { return !rf_world.max_steps; }

RF_PRINTF(1) _Noreturn void rf_refuse(const char *format, ...);

/* Scheduling points. A pseudo-site stands for all unlocks. */
enum { RF_UNLOCK_POINT = 2 };
bool rf_is_point(uint64_t site_id);
void rf_learn_point(uint64_t site_id);

#endif
