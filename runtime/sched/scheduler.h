/* scheduler.h: the step loop.
 *
 * An operation is announced with rf_prepare, waits its turn in rf_step or rf_await, takes effect, and is closed with
 * rf_done. One that no other thread could tell apart from the step before it skips the wait.
 *
 * Invariant: a thread is ready exactly when its operation could go on, so whoever changes what a waiter's condition
 * looks at calls rf_recheck before the next step.
 */
#ifndef RF_SCHED_SCHEDULER_H
#define RF_SCHED_SCHEDULER_H

#include "sched/crowd.h"

enum rf_op_trait { RF_READS = 1, RF_WRITES = 2, RF_UPDATES = RF_READS | RF_WRITES, RF_GLOBAL = 4 };

/* `address` may be 0. Traits are a set of enum rf_op_trait. */
void rf_prepare(struct rf_thread *self, enum rf_op_kind kind, uint32_t site, uintptr_t address, size_t size,
                unsigned traits);

enum rf_wake { RF_WAIT_OVER, RF_TIMED_OUT, RF_INTERRUPTED, RF_CANCELLED, RF_RESTARTED };

enum rf_wake rf_await(struct rf_thread *self, const struct rf_wait *wait);
void rf_step(struct rf_thread *self); /* the same without a wait */

void rf_done(struct rf_thread *self);

/* A plain write is closed once its value is in memory, which is at the thread's next operation or outside call. */
static inline bool rf_store_is_pending(void) { return rf_world.store_pending; }
void rf_close_store(struct rf_thread *self);
static inline void rf_settle(struct rf_thread *self) {
    if (RF_UNLIKELY(rf_world.store_pending)) rf_close_store(self);
}

/* After rf_atomic_begin, has the operation closed in the same way. No plain access may come before that. */
static inline void rf_leave_atomic_pending(void) {
    rf_world.store_pending = rf_world.atomic_pending = true;
    rf_bypass(false);
}
static inline bool rf_atomic_is_pending(void) { return RF_UNLIKELY(rf_world.atomic_pending); }

/* A whole step that has no object, and one that only lets others run. */
void rf_simple_step(struct rf_thread *self, enum rf_op_kind kind, uint32_t site);
/* No step: it only shows in the trace, where the thread's call did something rare. */
void rf_note_chance(struct rf_thread *self, enum rf_detail_kind what);
void rf_yield(struct rf_thread *self, uint32_t site);

/* Ends a wait's step, and the thread if it was cancelled. Returns 0, ETIMEDOUT or EINTR. */
int rf_close_wait(struct rf_thread *self, enum rf_wake wake);
int rf_sleep(struct rf_thread *self, uint64_t deadline);

void rf_recheck_thread(struct rf_thread *thread);
static inline void rf_recheck(const struct rf_queue *queue) {
    for (struct rf_thread *waiter = queue->first; waiter; waiter = waiter->run.next_waiter) {
        if (RF_UNLIKELY(waiter->run.crowd)) return rf_recheck_crowd(waiter);
        rf_recheck_thread(waiter);
    }
}

/* Takes a waiter out of its queue and ends its wait. */
void rf_wake(struct rf_thread *waiter);

/* Moves a waiter to the end of another location's queue. */
void rf_requeue(struct rf_thread *waiter, struct rf_location *location);

/* For a thread that will never run again. */
void rf_break_off_wait(struct rf_thread *thread);

void rf_set_ready(struct rf_thread *thread, bool ready);

/* Runs another thread, and returns when this one is picked again. */
void rf_switch_to(struct rf_thread *self, struct rf_thread *next);
void rf_resume(struct rf_thread *self, struct rf_thread *next); /* the same, for one of this space */

/* Picks the next step's thread and charges the step to it. */
struct rf_thread *rf_next_step(struct rf_thread *self);

/* Who runs after a thread has reached a step, or its end: its creator if that is still waiting for it. */
static inline struct rf_thread *rf_next_after(struct rf_thread *self) {
    struct rf_thread *starter = self->run.starter;
    self->run.starter = NULL;
    return starter ? starter : rf_next_step(self);
}

#endif
