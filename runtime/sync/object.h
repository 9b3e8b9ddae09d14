/* object.h: what all synchronization objects have in common.
 *
 * Invariant: every use of an object is recorded in its shadow, so that destroying or freeing it too early is a race.
 */
#ifndef RF_SYNC_OBJECT_H
#define RF_SYNC_OBJECT_H

#include "arch/glibc.h"
#include "sched/fault.h"
#include "sched/scheduler.h"

static inline void rf_prepare_on(struct rf_thread *self, enum rf_op_kind kind, const volatile void *object,
                                 unsigned traits) {
    rf_prepare(self, kind, rf_call_site(self), (uintptr_t)object, 1, traits);
}

/* The traits that a deadline adds. */
static inline unsigned rf_timed(uint64_t deadline) {
    return deadline != RF_NEVER && deadline != RF_TRY ? RF_GLOBAL : 0;
}

/* The operation in progress uses it, or destroys it, which races with any use that
 * is not ordered before. */
void rf_touch_object(struct rf_thread *self);
void rf_destroy_step(struct rf_thread *self, const volatile void *object);

/* Initializing it races likewise. */
void rf_initialize_object(struct rf_thread *self, const volatile void *object);

/* A whole destruction, which is a misuse while a thread is blocked on the object. Returns 0. */
int rf_destroy_awaited(struct rf_thread *self, const void *object, enum rf_misuse misuse);

/* Wakes waiters whose `detail` shares a bit with `bits`, and returns how many. Which of several is woken alone is a
 * choice. */
int rf_wake_waiters(struct rf_thread *self, struct rf_queue *queue, int most, uint64_t bits, bool may_ask);

/* once.c */
bool rf_awaits_initializer(const struct rf_thread *waiter);

#endif
