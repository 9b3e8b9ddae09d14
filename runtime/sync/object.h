/* object.h: what all synchronization objects have in common.
 *
 * Invariant: every use of an object is recorded in its shadow, so that destroying or freeing it too early is a race.
 */
#ifndef RF_SYNC_OBJECT_H
#define RF_SYNC_OBJECT_H

#include "arch/glibc.h"
#include "memory/sharing.h"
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

static inline bool rf_judges_misuse(const struct rf_thread *self) {
    return rf_checks_faults() && !rf_called_by_library(self);
}

/* Before its bytes are believed: those of a freed block may seem held, or destroyed. */
static inline void rf_check_object_on_heap(const volatile void *object, uint32_t site) {
    if (rf_heap_owns((uintptr_t)object)) rf_check_heap((uintptr_t)object, 1, false, site);
}

/* The operation in progress uses it, or destroys it, which races with any use that
 * is not ordered before. */
void rf_touch_object(struct rf_thread *self);
void rf_destroy_step(struct rf_thread *self, const volatile void *object);

/* Initializing it races likewise. */
void rf_initialize_object(struct rf_thread *self, const volatile void *object, size_t size);

/* A kind of object other than a mutex. Destroying one leaves a mark in it, which any way of initializing removes. */
struct rf_object_type {
    unsigned mark_at;
    enum rf_misuse used_after_destroy, destroyed_in_use;
};
void rf_mark_destroyed(struct rf_thread *self, const volatile void *object, const struct rf_object_type *type);

enum { RF_DESTROYED_MARK = 0x5ead0b1e };
void rf_found_destroyed(struct rf_thread *self, const volatile void *object, const struct rf_object_type *type);
/* The operation in progress is on it. */
static inline void rf_check_alive(struct rf_thread *self, const volatile void *object,
                                  const struct rf_object_type *type) {
    if (RF_UNLIKELY(*(const volatile uint32_t *)((const volatile char *)object + type->mark_at) == RF_DESTROYED_MARK))
        rf_found_destroyed(self, object, type);
}

/* The operation in progress is to wake waiters, which glibc does in other processes only for an object marked so. */
void rf_check_waiters_are_here(struct rf_thread *self);
static inline void rf_check_reach(struct rf_thread *self, bool is_marked_shared) {
    if (RF_UNLIKELY(self->actor.op.address & RF_SHARED_MEMORY) && !is_marked_shared) rf_check_waiters_are_here(self);
}

/* A whole destruction, which is a misuse while a thread is blocked on the object. Returns 0. */
int rf_destroy_awaited(struct rf_thread *self, const void *object, const struct rf_object_type *type);

/* An object in exposed memory may be used by a process outside too, so libc runs it, between these two. */
void rf_before_shared(struct rf_thread *self, const volatile void *object);
int rf_after_shared(struct rf_thread *self, const volatile void *object, int result);

/* Whether a waiter's `detail` shares a bit with `bits`. The upper half counts only within one process. */
static inline bool rf_is_reached(const struct rf_thread *waiter, uint64_t bits) {
    return waiter->run.wait->detail & (rf_is_here(waiter) ? bits : (uint32_t)bits);
}

/* Wakes the waiters that `bits` reach, and returns how many. Which of several is woken alone is a
 * choice. */
int rf_wake_waiters(struct rf_thread *self, struct rf_queue *queue, int most, uint64_t bits, bool may_ask);

/* once.c */
bool rf_awaits_initializer(const struct rf_thread *waiter);

#endif
