/* synchronization.c: the functions of POSIX's synchronization objects.
 *
 * An object in exposed memory may be used by a process outside too, so libc runs it. Its futex calls are trapped, and
 * every call on it acquires and releases.
 */
#include "arch/glibc.h"
#include "hooks/interpose.h"
#include "memory/sharing.h"
#include "sched/access.h"
#include "sched/scheduler.h"
#include "sync/locks.h"
#include "sync/object.h"
#include "sync/waits.h"

#include <stdio.h>

#define FIRST(first, ...) first

/* The first argument is the object, and `model` is the result for a scheduled thread `self`. */
#define ON_OBJECT(function, parameters, arguments, model)                                                              \
    RF_EXPORT int function parameters {                                                                                \
        struct rf_thread *self = rf_self();                                                                            \
        __typeof__(&(function)) real = RF_REAL(function);                                                              \
        if (!self) return real arguments;                                                                              \
        if (!rf_is_exposed(FIRST arguments)) return model;                                                             \
        rf_before_shared(self, FIRST arguments);                                                                       \
        return rf_after_shared(self, FIRST arguments, real arguments);                                                 \
    }

static bool is_valid_deadline(clockid_t clock, const struct timespec *time) {
    return rf_is_wait_clock(clock) && rf_is_valid_time(time);
}

/* glibc refuses a bad deadline at once, except that for a mutex it looks at the time only if the call would wait. */
static int lock_mutex_by(struct rf_thread *self, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time) {
    if (!rf_is_wait_clock(clock)) return EINVAL;
    if (rf_is_valid_time(time)) return rf_mutex_lock(self, mutex, rf_deadline_at(clock, time));
    int error = rf_mutex_lock(self, mutex, rf_time.now);
    return error == ETIMEDOUT ? EINVAL : error;
}
#define UNTIL(model, lock, clock, time)                                                                                \
    _Generic(lock,                                                                                                     \
        pthread_mutex_t *: lock_mutex_by(self, (pthread_mutex_t *)lock, clock, time),                                  \
        default: is_valid_deadline(clock, time) ? model(self, lock, rf_deadline_at(clock, time)) : EINVAL)

static int as_is(int error) { return error; }

/* The four ways to wait for a lock. */
#define WAITS(type, model, result, wait, try_wait, timed_wait, clock_wait)                                             \
    ON_OBJECT(wait, (type * lock), (lock), result(model(self, lock, RF_NEVER)))                                        \
    ON_OBJECT(try_wait, (type * lock), (lock), result(model(self, lock, RF_TRY)))                                      \
    ON_OBJECT(timed_wait, (type * lock, const struct timespec *time), (lock, time),                                    \
              result(UNTIL(model, lock, CLOCK_REALTIME, time)))                                                        \
    ON_OBJECT(clock_wait, (type * lock, clockid_t clock, const struct timespec *time), (lock, clock, time),            \
              result(UNTIL(model, lock, clock, time)))

WAITS(pthread_mutex_t, rf_mutex_lock, as_is, pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_timedlock,
      pthread_mutex_clocklock)
WAITS(pthread_rwlock_t, rf_rwlock_read, as_is, pthread_rwlock_rdlock, pthread_rwlock_tryrdlock,
      pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock)
WAITS(pthread_rwlock_t, rf_rwlock_write, as_is, pthread_rwlock_wrlock, pthread_rwlock_trywrlock,
      pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock)
WAITS(sem_t, rf_sem_wait, rf_set_errno, sem_wait, sem_trywait, sem_timedwait, sem_clockwait)

#define SIMPLE(function, type, model) ON_OBJECT(function, (type * object), (object), model)
SIMPLE(pthread_mutex_unlock, pthread_mutex_t, rf_mutex_unlock(self, object))
SIMPLE(pthread_mutex_consistent, pthread_mutex_t, rf_mutex_consistent(self, object))
SIMPLE(pthread_mutex_destroy, pthread_mutex_t, rf_mutex_destroy(self, object))
SIMPLE(pthread_rwlock_unlock, pthread_rwlock_t, rf_rwlock_unlock(self, object))
SIMPLE(pthread_rwlock_destroy, pthread_rwlock_t, rf_rwlock_destroy(self, object))
SIMPLE(pthread_spin_trylock, pthread_spinlock_t, rf_spin_lock(self, object, RF_TRY))
SIMPLE(pthread_spin_unlock, pthread_spinlock_t, rf_spin_unlock(self, object))
SIMPLE(pthread_spin_destroy, pthread_spinlock_t, rf_spin_destroy(self, object))
SIMPLE(pthread_cond_destroy, pthread_cond_t, rf_cond_destroy(self, object))
SIMPLE(pthread_barrier_wait, pthread_barrier_t, rf_barrier_wait(self, object))
SIMPLE(pthread_barrier_destroy, pthread_barrier_t, rf_barrier_destroy(self, object))
SIMPLE(sem_post, sem_t, rf_set_errno(rf_sem_post(self, object)))
SIMPLE(sem_destroy, sem_t, rf_sem_destroy(self, object))
ON_OBJECT(sem_getvalue, (sem_t * semaphore, int *value), (semaphore, value),
          (*value = rf_sem_value(self, semaphore), 0))
ON_OBJECT(pthread_once, (pthread_once_t * once, void (*routine)(void)), (once, routine), rf_once(self, once, routine))

#define INITIALIZER(function, parameters, arguments)                                                                   \
    RF_EXPORT int function parameters {                                                                                \
        struct rf_thread *self = rf_self();                                                                            \
        if (self && !rf_is_exposed(object)) rf_initialize_object(self, object, sizeof *object);                        \
        return RF_REAL(function) arguments;                                                                            \
    }
INITIALIZER(pthread_mutex_init, (pthread_mutex_t * object, const pthread_mutexattr_t *how), (object, how))
INITIALIZER(pthread_rwlock_init, (pthread_rwlock_t * object, const pthread_rwlockattr_t *how), (object, how))
INITIALIZER(pthread_cond_init, (pthread_cond_t * object, const pthread_condattr_t *how), (object, how))
INITIALIZER(pthread_spin_init, (pthread_spinlock_t * object, int shared), (object, shared))
INITIALIZER(sem_init, (sem_t * object, int shared, unsigned value), (object, shared, value))
INITIALIZER(pthread_barrier_init, (pthread_barrier_t * object, const pthread_barrierattr_t *how, unsigned count),
            (object, how, count))

RF_EXPORT int pthread_spin_lock(pthread_spinlock_t *lock) {
    RF_SCHEDULED(pthread_spin_lock, lock);
    if (!rf_is_exposed(lock)) return rf_spin_lock(self, lock, RF_NEVER);
    while (pthread_spin_trylock(lock)) continue;
    return 0;
}

#define NOTIFIER(function, all)                                                                                        \
    RF_EXPORT int function(pthread_cond_t *cond) {                                                                     \
        RF_SCHEDULED(function, cond);                                                                                  \
        if (!rf_is_exposed(cond)) return rf_cond_notify(self, cond, all);                                              \
        rf_before_shared(self, cond);                                                                                  \
        rf_cond_notify_own_waiters(self, cond, all);                                                                   \
        return rf_after_shared(self, cond, RF_REAL(function)(cond));                                                   \
    }
NOTIFIER(pthread_cond_signal, false)
NOTIFIER(pthread_cond_broadcast, true)

static int wait_on(struct rf_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
                   const struct timespec *time) {
    if (time && !is_valid_deadline(clock, time)) return EINVAL;
    if (!rf_is_exposed(mutex) || !rf_is_exposed(cond))
        return rf_cond_wait(self, cond, mutex, time ? rf_deadline_at(clock, time) : RF_NEVER);
    rf_before_shared(self, mutex);
    return rf_after_shared(self, mutex,
                           time ? RF_REAL(pthread_cond_clockwait)(cond, mutex, clock, time)
                                : RF_REAL(pthread_cond_wait)(cond, mutex));
}

RF_EXPORT int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    RF_SCHEDULED(pthread_cond_wait, cond, mutex);
    return wait_on(self, cond, mutex, CLOCK_REALTIME, NULL);
}

RF_EXPORT int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *time) {
    RF_SCHEDULED(pthread_cond_timedwait, cond, mutex, time);
    return wait_on(self, cond, mutex, rf_cond_clock(cond), time);
}

RF_EXPORT int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
                                     const struct timespec *time) {
    RF_SCHEDULED(pthread_cond_clockwait, cond, mutex, clock, time);
    return wait_on(self, cond, mutex, clock, time);
}

/* A stream's lock is libc's, and the program may guard its own data with it. */

RF_EXPORT void flockfile(FILE *stream) {
    struct rf_thread *self = rf_self();
    if (self) rf_before_shared(self, stream);
    RF_REAL(flockfile)(stream);
    if (self) rf_acquire_at(self, stream);
}

RF_EXPORT int ftrylockfile(FILE *stream) {
    RF_SCHEDULED(ftrylockfile, stream);
    rf_before_shared(self, stream);
    return rf_after_shared(self, stream, RF_REAL(ftrylockfile)(stream));
}

RF_EXPORT void funlockfile(FILE *stream) {
    struct rf_thread *self = rf_self();
    if (self) rf_release_at(self, stream);
    RF_REAL(funlockfile)(stream);
}
