/* execution.h: the beginning and the end of an execution. */
#ifndef RF_SCHED_EXECUTION_H
#define RF_SCHED_EXECUTION_H

#include "sched/world.h"

/* Makes the calling thread T0. Until rf_start, it runs alone and makes no choice. */
void rf_sched_init(const struct rf_host *host);

/* In place of that, in a program that an execution has started. The first comes before it has the turn.  */
void rf_sched_attach(struct rf_tree *tree, struct rf_space *space);
void rf_sched_join(const struct rf_host *host, struct rf_thread *thread);

/* Has a plan made, so that scheduling points can be asked about, while steps go on not being counted. */
static inline void rf_checkpoint_early(void) {
    if (rf_world.started) return;
    rf_sites_forget_nearness();
    rf_host.start();
}

/* Called before the first thing that a snapshot could not hold, or that needs a choice. */
static inline void rf_start(void) {
    rf_checkpoint_early();
    rf_world.recording = true;
}

/* A signal handler or a spurious wake-up may come soon, which is as good as a second thread. */
void rf_expect_company(struct rf_thread *self);

/* The execution depends on another process, whose timing no search enumerates. Starting it leaves the verdict on
 * completeness to the search. */
static inline void rf_note_outside(void) { rf_approximate("the timing of other processes"); }
static inline void rf_involve_outside(void) {
    rf_start();
    rf_note_outside();
}

/* The program has got at data from outside, of which this is a hash. */
static inline void rf_note_input(uint64_t hash) { rf_world.inputs += rf_mix(hash); }

/* For the host's `start` to call, on the way into each execution. */
void rf_begin(struct rf_chooser chooser, const struct rf_plan *plan);

_Noreturn void rf_end(enum rf_ending ending, const struct rf_verdict *verdict);
_Noreturn void rf_exit(struct rf_thread *self, int status);
_Noreturn void rf_report_status(int status); /* of the program, as wait gives it */
_Noreturn void rf_out_of_steps(void);

/* Has the execution given up at its next step. A signal handler may call the first. */
static inline void rf_give_up_soon(void) { rf_world.max_steps = 0; }
static inline bool rf_is_giving_up(void) { return !rf_world.max_steps; }

RF_PRINTF(1) _Noreturn void rf_refuse(const char *format, ...);

/* Scheduling points: the steps and choices that are taken only once some execution has shown that they matter. One is
 * a site's id, a hash of that, or one of these, which stand for all of a kind. Schedules store them. */
enum rf_general_point {
    RF_UNLOCK_POINT = 2,
    RF_CLOCK_PHASE_POINT,
    RF_HEAP_REUSE_POINT,
    RF_LENDING_POINT,
    RF_PROTECTION_POINT,
    RF_TIMER_POINT,
    RF_UNSAFE_CALL_POINT,
    RF_ALONE_POINT,
    RF_PRIVATE_CATCH_POINT,
    RF_INITIALIZATION_POINT,
    RF_THREAD_CACHE_POINT,
    RF_PENDING_SIGNAL_POINT,
    RF_DESCRIPTOR_POINT = 32,
    RF_INTERRUPTED_WAIT_POINT,
    RF_TIMER_STOP_POINT,
    RF_EXPOSURE_POINT = 48,  /* files that the program maps may be mapped by a child outside too */
    RF_LINGERING_POINT = 56, /* a process gives up what it holds a step before it ends */
    RF_SHORT_DELAY_POINT = 64,
    RF_DISTINCT_THREADS_POINT = RF_EXACT_POINT + 1,
    RF_PATIENCE_POINT = 112, /* a call to an object spins for long before it counts as blocked */
    RF_POLLING_POINT,        /* ... and one that keeps sleeping soon does */
    RF_WHOLE_LOCALS_POINT,   /* combined with a thread's name; see rf_checked_part_of_local */
};
static inline bool rf_is_point(uint64_t point) { return rf_table_get(&rf_world.points, point) == RF_POINT_NOW; }

/* For the rest of this execution, and for later ones. */
void rf_learn_point(uint64_t point);

/* For later executions alone. Every new kind of point is learned so, and an old schedule thus keeps its steps. */
void rf_learn_for_later(uint64_t point);

/* False where the points are given, as in a replay. */
static inline bool rf_can_learn(void) { return rf_world.chooser.learn && !rf_world.plan->lockset; }

/* Whether it is a point; if not, it will be. */
static inline bool rf_want_point(uint64_t point) {
    if (rf_is_point(point)) return true;
    rf_learn_for_later(point);
    return false;
}

#endif
