/* locks.c: see locks.h. */
#include "sync/locks.h"
#include "arch/machine.h"
#include "arch/tcb.h"
#include "base/real.h"
#include "memory/sharing.h"
#include "sched/access.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/long/quick.h"
#include "sched/progress/spin.h"
#include "sched/tree/tree.h"
#include "sync/object.h"
#include "sync/waits.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>

/* A robust mutex's state, kept in its spare field. */
enum { CONSISTENT, OWNER_DIED, INCONSISTENT, NOT_RECOVERABLE };

static void hold(struct rf_thread *self, struct rf_held lock) {
    struct rf_actor *actor = &self->actor;
    RF_RESERVE(actor->held, actor->held_count, self->sync.held_capacity);
    actor->held[actor->held_count++] = lock;
}

static struct rf_held *find_held(const struct rf_thread *thread, const volatile void *lock) {
    uintptr_t address = rf_world_address((uintptr_t)lock);
    for (uint32_t i = thread->actor.held_count; i-- > 0;)
        if (thread->actor.held[i].address == address) return &thread->actor.held[i];
    return NULL;
}

static void let_go(struct rf_thread *thread, const volatile void *lock) {
    struct rf_held *held = find_held(thread, lock);
    if (!held) return;
    for (const struct rf_held *last = &thread->actor.held[--thread->actor.held_count]; held < last; held++)
        held[0] = held[1];
}

/* Waits until `is_free` holds. On success the caller takes the lock and calls `taken`; otherwise the step is over. */
static int await_lock(struct rf_thread *self, const volatile void *lock, enum rf_op_kind kind,
                      bool (*is_free)(const struct rf_thread *), bool is_for_all, uint64_t deadline) {
    bool tries = deadline == RF_TRY, timed = !tries && deadline != RF_NEVER;
    /* Only a thread that can give up can tell that another has locked but not yet unlocked. */
    if (deadline != RF_NEVER) rf_learn_point(RF_UNLOCK_POINT);
    rf_prepare(self, tries ? RF_OP_TRYLOCK : kind, rf_call_site(self), (uintptr_t)lock, 1,
               RF_UPDATES | (timed ? RF_GLOBAL : 0));
    self->actor.facts.barred_by = kind == RF_OP_READ_LOCK ? RF_BARS_SHARED : RF_BARS_ONE;
    rf_check_object_on_heap(lock, self->actor.op.site);
    enum rf_wake wake = rf_await(self, &(struct rf_wait){.queue = &self->step.location->waiters,
                                                         .is_over = is_free,
                                                         .subject = (const void *)lock,
                                                         .is_for_all = is_for_all,
                                                         .deadline = deadline});
    if (wake == RF_WAIT_OVER) return 0;
    rf_touch_object(self);
    self->step.event.flags = tries ? RF_STEP_FAILED : self->step.event.flags | RF_STEP_FAILED;
    if (rf_capturing) rf_spoil_probe(self); /* a fairer schedule might have let it in */
    rf_done(self);
    return tries ? EBUSY : ETIMEDOUT;
}

static void taken(struct rf_thread *self, bool exclusive) {
    struct rf_location *location = self->step.location;
    rf_touch_object(self); /* first, since a lock cannot order its own initialization */
    rf_acquire_by_chance(&self->view, &location->released);
    if (exclusive) rf_acquire_by_chance(&self->view, &location->released_by_readers);
    hold(self, (struct rf_held){self->actor.op.address, self->actor.op.object, self->actor.op.place});
    rf_recheck(&location->waiters);
    rf_done(self);
}

/* Readers let go in any order, so for an execution graph each needs a step. */
static void begin_unlock(struct rf_thread *self, const volatile void *lock, bool may_be_shared) {
    rf_prepare(self, RF_OP_UNLOCK, rf_call_site(self), (uintptr_t)lock, 1, RF_WRITES);
    if (!self->sync.in_condition_wait && (rf_is_point(RF_UNLOCK_POINT) || (may_be_shared && rf_is_exact())))
        rf_step(self);
    rf_touch_object(self);
}

static void end_unlock(struct rf_thread *self, const volatile void *lock, bool exclusive) {
    struct rf_location *location = self->step.location;
    self->actor.facts.bars = exclusive ? RF_BARS_ALL : RF_BARS_ONE;
    let_go(self, lock);
    rf_release(&self->view, exclusive ? &location->released : &location->released_by_readers);
    rf_recheck(&location->waiters);
    rf_done(self);
}

/* Mutexes. */

/* The owner is what gettid says. */
static bool owns(const struct rf_thread *thread, const pthread_mutex_t *mutex) {
    return rf_mutex_owner(mutex) == thread->life.tid;
}

/* The youngest that has the id, since an exec passes it on. */
static struct rf_thread *owner_of(const pthread_mutex_t *mutex) {
    for (uint32_t id = rf_thread_count(); id-- > 0;)
        if (owns(rf_thread_at(id), mutex)) return rf_thread_at(id);
    return NULL;
}

static bool mutex_is_free(const struct rf_thread *waiter) { return !rf_mutex_owner(waiter->run.wait->subject); }

/* A library gets glibc's error. */
static int destroyed(struct rf_thread *self, pthread_mutex_t *mutex) {
    rf_check_object_on_heap(mutex, rf_call_site(self));
    if (rf_judges_misuse(self)) rf_report_misuse(self, RF_MUTEX_USED_AFTER_DESTROY, (uintptr_t)mutex, NULL);
    return EINVAL;
}

/* See long/quick.h. */
static struct rf_location *quick_mutex(const struct rf_thread *self, const pthread_mutex_t *mutex) {
    bool is_plain = rf_own_call_site(self) && !rf_mutex_is_robust(mutex) && !rf_mutex_is_destroyed(mutex);
    return is_plain ? rf_quick_location(self, (uintptr_t)mutex) : NULL;
}

static RF_NOINLINE bool lock_quickly(struct rf_thread *self, pthread_mutex_t *mutex) {
    struct rf_location *location = rf_mutex_owner(mutex) ? NULL : quick_mutex(self, mutex);
    uint64_t place = rf_place_of(self, rf_call_site(self));
    if (!location || !rf_quick_step(self, place)) return false;
    rf_mutex_set_owner(mutex, self->life.tid);
    rf_quick_access(self, location->word, (uintptr_t)mutex, 1, RF_ATOMIC_READ, rf_call_site(self));
    rf_acquire(&self->view, &location->released);
    hold(self, (struct rf_held){location->address, location->object, place});
    rf_recheck(&location->waiters);
    return true;
}

static RF_NOINLINE bool unlock_quickly(struct rf_thread *self, pthread_mutex_t *mutex) {
    struct rf_location *location = quick_mutex(self, mutex);
    if (!location || !owns(self, mutex) || *rf_mutex_depth(mutex) > 1 || self->sync.in_condition_wait ||
        (rf_is_point(RF_UNLOCK_POINT) && !rf_quick_step(self, rf_place_of(self, rf_call_site(self)))))
        return false;
    rf_quick_access(self, location->word, (uintptr_t)mutex, 1, RF_ATOMIC_READ, rf_call_site(self));
    rf_mutex_set_owner(mutex, 0);
    let_go(self, mutex);
    rf_release(&self->view, &location->released);
    rf_recheck(&location->waiters);
    rf_refresh(self);
    return true;
}

int rf_mutex_lock(struct rf_thread *self, pthread_mutex_t *mutex, uint64_t deadline) {
    if (rf_coasting.quick && deadline == RF_NEVER && lock_quickly(self, mutex)) return 0;
    if (owns(self, mutex)) {
        if (rf_mutex_type(mutex) == PTHREAD_MUTEX_RECURSIVE)
            return *rf_mutex_depth(mutex) == UINT_MAX ? EAGAIN : (++*rf_mutex_depth(mutex), 0);
        if (rf_mutex_type(mutex) == PTHREAD_MUTEX_ERRORCHECK && (deadline != RF_TRY || rf_mutex_is_robust(mutex)))
            return EDEADLK;
    }
    int error = await_lock(self, mutex, RF_OP_LOCK, mutex_is_free, true, deadline);
    if (error) return error;
    if (RF_UNLIKELY(rf_mutex_is_destroyed(mutex)))
        error = destroyed(self, mutex);
    else if (RF_UNLIKELY(rf_mutex_is_robust(mutex)) && *rf_mutex_spare(mutex) == NOT_RECOVERABLE)
        error = ENOTRECOVERABLE;
    if (error) {
        rf_done(self);
        return error;
    }
    rf_mutex_set_owner(mutex, self->life.tid);
    taken(self, true);
    if (RF_LIKELY(!rf_mutex_is_robust(mutex))) return 0;
    self->sync.robust_held++;
    if (*rf_mutex_spare(mutex) != OWNER_DIED) return 0;
    *rf_mutex_spare(mutex) = INCONSISTENT;
    return EOWNERDEAD;
}

int rf_mutex_check_owner(struct rf_thread *self, pthread_mutex_t *mutex) {
    if (RF_LIKELY(owns(self, mutex))) return 0;
    if (rf_mutex_is_destroyed(mutex)) return destroyed(self, mutex);
    if (rf_mutex_is_robust(mutex) || rf_mutex_type(mutex) == PTHREAD_MUTEX_RECURSIVE ||
        rf_mutex_type(mutex) == PTHREAD_MUTEX_ERRORCHECK)
        return EPERM;
    if (find_held(self, mutex)) return 0; /* since before a fork */
    rf_check_object_on_heap(mutex, rf_call_site(self));
    if (!rf_called_by_library(self)) rf_report_misuse(self, RF_MUTEX_NOT_HELD, (uintptr_t)mutex, owner_of(mutex));
    return 0;
}

static void release_mutex(struct rf_thread *self, pthread_mutex_t *mutex, short robust_state) {
    struct rf_thread *owner = owns(self, mutex) ? self : owner_of(mutex);
    begin_unlock(self, mutex, false);
    rf_check_reach(self, rf_mutex_is_shared(mutex));
    if (owner && owner != self) let_go(owner, mutex);
    if (rf_mutex_is_robust(mutex)) {
        if (owner) owner->sync.robust_held--;
        *rf_mutex_spare(mutex) = robust_state;
    }
    rf_mutex_set_owner(mutex, 0);
    end_unlock(self, mutex, true);
}

int rf_mutex_unlock(struct rf_thread *self, pthread_mutex_t *mutex) {
    if (rf_coasting.quick && unlock_quickly(self, mutex)) return 0;
    int error = rf_mutex_check_owner(self, mutex);
    if (error) return error;
    if (*rf_mutex_depth(mutex) > 1)
        --*rf_mutex_depth(mutex);
    else
        release_mutex(self, mutex, *rf_mutex_spare(mutex) == INCONSISTENT ? NOT_RECOVERABLE : CONSISTENT);
    return 0;
}

int rf_mutex_consistent(struct rf_thread *self, pthread_mutex_t *mutex) {
    if (!rf_mutex_is_robust(mutex) || *rf_mutex_spare(mutex) != INCONSISTENT || !owns(self, mutex)) return EINVAL;
    *rf_mutex_spare(mutex) = CONSISTENT;
    return 0;
}

void rf_abandon_robust_locks(struct rf_thread *self, struct rf_thread *ending) {
    /* The end of a process is one step. */
    self->sync.in_condition_wait = rf_has_tree();
    for (uint32_t i = ending->actor.held_count; ending->sync.robust_held && i-- > 0;) {
        pthread_mutex_t *mutex = (pthread_mutex_t *)rf_local_address(ending->actor.held[i].address);
        if (mutex && owns(ending, mutex) && rf_mutex_is_robust(mutex)) release_mutex(self, mutex, OWNER_DIED);
    }
    self->sync.in_condition_wait = false;
    /* For those that libc runs, this is the kernel's job. */
    for (uint32_t *word; (word = rf_tcb_pop_robust_word((void *)ending->carrier.handle));) {
        rf_release_at(self, word);
        if (__atomic_exchange_n(word, FUTEX_OWNER_DIED | FUTEX_WAITERS, __ATOMIC_RELEASE) & FUTEX_WAITERS)
            rf_syscall(SYS_futex, word, FUTEX_WAKE, 1);
        rf_futex_wake(self, (struct rf_futex){word, false}, &(struct rf_futex_waking){.most = 1, .bits = UINT32_MAX});
    }
}

int rf_mutex_destroy(struct rf_thread *self, pthread_mutex_t *mutex) {
    rf_destroy_step(self, mutex);
    bool in_use = rf_mutex_owner(mutex) && !rf_mutex_is_destroyed(mutex);
    if (in_use && rf_judges_misuse(self))
        rf_report_misuse(self, RF_MUTEX_DESTROYED_IN_USE, (uintptr_t)mutex, owner_of(mutex));
    rf_touch_object(self);
    rf_done(self);
    return in_use ? EBUSY : RF_REAL(pthread_mutex_destroy)(mutex);
}

/* Read-write locks. glibc's own try functions change the state, once they are sure to succeed. */

static const struct rf_object_type rwlock_type = {RF_RWLOCK_MARK_AT, RF_RWLOCK_USED_AFTER_DESTROY,
                                                  RF_RWLOCK_DESTROYED_IN_USE};

static bool is_held(const pthread_rwlock_t *lock) { return rf_rwlock_has_writer(lock) || rf_rwlock_has_readers(lock); }
static bool can_write(const struct rf_thread *waiter) { return !is_held(waiter->run.wait->subject); }

/* Where writers are preferred, one that waits for readers keeps out those that come after it. */
static bool can_read(const struct rf_thread *waiter) {
    const pthread_rwlock_t *lock = waiter->run.wait->subject;
    if (rf_rwlock_has_readers(lock) && rf_rwlock_prefers_writers(lock))
        for (const struct rf_thread *other = waiter->run.previous_waiter; other; other = other->run.previous_waiter)
            if (other->actor.op.kind == RF_OP_LOCK && other->run.wait->deadline != RF_TRY) return false;
    return !rf_rwlock_has_writer(lock);
}

static int lock_rwlock(struct rf_thread *self, pthread_rwlock_t *lock, bool writes, uint64_t deadline) {
    if (rf_rwlock_has_writer(lock) && find_held(self, lock) && deadline != RF_TRY) return EDEADLK;
    if (rf_rwlock_prefers_writers(lock))
        rf_simple_step(self, RF_OP_CALL, rf_call_site(self)); /* the order of arrival counts */
    bool bars_readers = writes && rf_rwlock_prefers_writers(lock);
    int error =
        await_lock(self, lock, writes ? RF_OP_LOCK : RF_OP_READ_LOCK, writes ? can_write : can_read, false, deadline);
    if (error && bars_readers) rf_recheck(&rf_location((uintptr_t)lock)->waiters);
    if (error) return error;
    rf_check_alive(self, lock, &rwlock_type);
    self->actor.facts.bars = rf_rwlock_has_readers(lock) ? RF_BARS_ONE : 0;
    error = writes ? RF_REAL(pthread_rwlock_trywrlock)(lock) : RF_REAL(pthread_rwlock_tryrdlock)(lock);
    if (error)
        rf_done(self);
    else
        taken(self, writes);
    return error;
}

int rf_rwlock_read(struct rf_thread *self, pthread_rwlock_t *lock, uint64_t deadline) {
    return lock_rwlock(self, lock, false, deadline);
}

int rf_rwlock_write(struct rf_thread *self, pthread_rwlock_t *lock, uint64_t deadline) {
    return lock_rwlock(self, lock, true, deadline);
}

int rf_rwlock_unlock(struct rf_thread *self, pthread_rwlock_t *lock) {
    if (!find_held(self, lock) && !rf_called_by_library(self))
        rf_report_misuse(self, RF_RWLOCK_NOT_HELD, (uintptr_t)lock, NULL);
    begin_unlock(self, lock, true);
    rf_check_reach(self, rf_rwlock_is_shared(lock));
    bool exclusive = rf_rwlock_has_writer(lock);
    /* glibc knows the writer by its kernel thread id, which a fork has changed if the lock was taken before it. */
    if (exclusive) rf_rwlock_set_writer(lock, rf_tcb_tid());
    int error = RF_REAL(pthread_rwlock_unlock)(lock);
    end_unlock(self, lock, exclusive);
    return error;
}

int rf_rwlock_destroy(struct rf_thread *self, pthread_rwlock_t *lock) {
    rf_destroy_step(self, lock);
    if (is_held(lock) && rf_judges_misuse(self))
        rf_report_misuse(self, RF_RWLOCK_DESTROYED_IN_USE, (uintptr_t)lock, NULL);
    rf_touch_object(self);
    rf_mark_destroyed(self, lock, &rwlock_type);
    rf_done(self);
    return RF_REAL(pthread_rwlock_destroy)(lock);
}

/* Spin locks. */

static const struct rf_object_type spin_type = {.mark_at = RF_SPIN_LOCK_MARK_AT,
                                                .used_after_destroy = RF_SPIN_LOCK_USED_AFTER_DESTROY};

static bool spin_is_free(const struct rf_thread *waiter) {
    pthread_spinlock_t state = *(const pthread_spinlock_t *)waiter->run.wait->subject;
    return state == RF_SPIN_FREE || state == RF_DESTROYED_MARK;
}

int rf_spin_lock(struct rf_thread *self, pthread_spinlock_t *lock, uint64_t deadline) {
    int error = await_lock(self, lock, RF_OP_LOCK, spin_is_free, true, deadline);
    if (error) return error;
    rf_check_alive(self, lock, &spin_type);
    *lock = RF_SPIN_TAKEN;
    taken(self, true);
    return 0;
}

int rf_spin_unlock(struct rf_thread *self, pthread_spinlock_t *lock) {
    if (!find_held(self, lock) && !rf_called_by_library(self))
        rf_report_misuse(self, RF_SPIN_LOCK_NOT_HELD, (uintptr_t)lock, NULL);
    begin_unlock(self, lock, false);
    *lock = RF_SPIN_FREE;
    end_unlock(self, lock, true);
    return 0;
}

int rf_spin_destroy(struct rf_thread *self, pthread_spinlock_t *lock) {
    rf_destroy_step(self, lock);
    rf_touch_object(self);
    if (*lock == RF_SPIN_FREE) rf_mark_destroyed(self, lock, &spin_type);
    rf_done(self);
    return 0;
}
