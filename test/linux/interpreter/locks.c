/* locks.c: a mutex, a condition variable, a read-write lock and a spin lock, of any type and in any kind of memory. */
#include "script.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t *mutex;
static pthread_cond_t *condition;
static pthread_rwlock_t *rwlock;
static pthread_spinlock_t *spin;
static clockid_t condition_clock;
static bool checks_owner, may_relock;

/* How often this thread holds each. */
static _Thread_local int mutex_depth, rwlock_depth, spin_depth;

void *some_memory(int *sharing) {
    enum { HEAP, MAPPED, SHARED } kind = ONE_OF(HEAP, HEAP, HEAP, HEAP, HEAP, MAPPED, SHARED);
    redraw();
    *sharing = kind == SHARED ? PTHREAD_PROCESS_SHARED : PTHREAD_PROCESS_PRIVATE;
    return kind == HEAP ? calloc(1, RF_PAGE)
                        : mmap(NULL, RF_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void make_mutex(void) {
    int sharing, robust = (int)ONE_OF(PTHREAD_MUTEX_STALLED, PTHREAD_MUTEX_STALLED, PTHREAD_MUTEX_ROBUST);
    int type =
        (int)ONE_OF(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_ADAPTIVE_NP);
    pthread_mutexattr_t how;
    mutex = some_memory(&sharing);
    pthread_mutexattr_init(&how);
    pthread_mutexattr_settype(&how, type);
    pthread_mutexattr_setrobust(&how, robust);
    pthread_mutexattr_setpshared(&how, sharing);
    pthread_mutex_init(mutex, &how);
    may_relock = type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK;
    checks_owner = robust || may_relock;
}

static void make_locks(void) {
    int sharing;
    pthread_condattr_t condition_how;
    pthread_rwlockattr_t rwlock_how;
    make_mutex();
    condition = some_memory(&sharing);
    pthread_condattr_init(&condition_how);
    pthread_condattr_setclock(&condition_how, condition_clock = (clockid_t)ONE_OF(CLOCK_REALTIME, CLOCK_MONOTONIC));
    pthread_condattr_setpshared(&condition_how, sharing);
    pthread_cond_init(condition, &condition_how);
    rwlock = some_memory(&sharing);
    pthread_rwlockattr_init(&rwlock_how);
    pthread_rwlockattr_setkind_np(
        &rwlock_how, (int)ONE_OF(PTHREAD_RWLOCK_PREFER_READER_NP, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP));
    pthread_rwlockattr_setpshared(&rwlock_how, sharing);
    pthread_rwlock_init(rwlock, &rwlock_how);
    spin = some_memory(&sharing);
    pthread_spin_init(spin, sharing);
}

static long count_if_taken(int error, int *depth) {
    *depth += !error || error == EOWNERDEAD;
    return -error;
}

/* A cycle of waits without a timeout would rightly be a finding. */
static enum form some_form_unless(bool may_deadlock) {
    enum form form = some_form();
    return form == WAIT && may_deadlock ? TIMED : form;
}

static long lock_mutex(void) {
    struct timespec time;
    enum form form = some_form_unless(mutex_depth && !may_relock);
    clockid_t clock = some_wait_clock(form);
    int error = form == WAIT    ? pthread_mutex_lock(mutex)
                : form == TRY   ? pthread_mutex_trylock(mutex)
                : form == TIMED ? pthread_mutex_timedlock(mutex, some_deadline(clock, &time))
                                : pthread_mutex_clocklock(mutex, clock, some_deadline(clock, &time));
    if (!error) note(mutex->__data.__owner == gettid());
    if (error == EOWNERDEAD && ONE_OF(false, true)) note(-pthread_mutex_consistent(mutex));
    return count_if_taken(error, &mutex_depth);
}

static long unlock_mutex(void) {
    if (!mutex_depth && !checks_owner) return SKIPPED;
    mutex_depth -= mutex_depth > 0;
    return -pthread_mutex_unlock(mutex);
}

static long wait_on_condition(void) {
    struct timespec time;
    enum form form = some_form();
    clockid_t clock = form == CLOCKED ? some_wait_clock(form) : condition_clock;
    if (!mutex_depth && ONE_OF(true, true, true, false))
        note(count_if_taken(pthread_mutex_trylock(mutex), &mutex_depth));
    if (mutex_depth > 1 || (!mutex_depth && !checks_owner)) return SKIPPED;
    int error = form == WAIT      ? pthread_cond_wait(condition, mutex)
                : form == CLOCKED ? pthread_cond_clockwait(condition, mutex, clock, some_deadline(clock, &time))
                                  : pthread_cond_timedwait(condition, mutex, some_deadline(clock, &time));
    if (error == ENOTRECOVERABLE) mutex_depth = 0;
    if (mutex_depth && ONE_OF(true, true, false)) note(unlock_mutex());
    return -error;
}

static long notify(void) {
    return -(ONE_OF(false, false, true) ? pthread_cond_broadcast(condition) : pthread_cond_signal(condition));
}

static long lock_for_reading(void) {
    struct timespec time;
    enum form form = some_form_unless(mutex_depth || rwlock_depth);
    clockid_t clock = some_wait_clock(form);
    return count_if_taken(form == WAIT    ? pthread_rwlock_rdlock(rwlock)
                          : form == TRY   ? pthread_rwlock_tryrdlock(rwlock)
                          : form == TIMED ? pthread_rwlock_timedrdlock(rwlock, some_deadline(clock, &time))
                                          : pthread_rwlock_clockrdlock(rwlock, clock, some_deadline(clock, &time)),
                          &rwlock_depth);
}

static long lock_for_writing(void) {
    struct timespec time;
    enum form form = some_form_unless(mutex_depth || rwlock_depth);
    clockid_t clock = some_wait_clock(form);
    return count_if_taken(form == WAIT    ? pthread_rwlock_wrlock(rwlock)
                          : form == TRY   ? pthread_rwlock_trywrlock(rwlock)
                          : form == TIMED ? pthread_rwlock_timedwrlock(rwlock, some_deadline(clock, &time))
                                          : pthread_rwlock_clockwrlock(rwlock, clock, some_deadline(clock, &time)),
                          &rwlock_depth);
}

static long unlock_rwlock(void) { return rwlock_depth ? (rwlock_depth--, -pthread_rwlock_unlock(rwlock)) : SKIPPED; }

/* A thread that waited for it would never be at rest. */
static long toggle_spin_lock(void) {
    return spin_depth ? (spin_depth--, -pthread_spin_unlock(spin))
                      : count_if_taken(pthread_spin_trylock(spin), &spin_depth);
}

const struct family lock_calls = {make_locks, (const struct call[]){CALL(lock_mutex, 8),
                                                                    CALL(unlock_mutex, 8),
                                                                    CALL(wait_on_condition, 5),
                                                                    CALL(notify, 5),
                                                                    CALL(lock_for_reading, 5),
                                                                    CALL(lock_for_writing, 4),
                                                                    CALL(unlock_rwlock, 10),
                                                                    CALL(toggle_spin_lock, 1),
                                                                    COMPANY_CALL(interrupt, 2),
                                                                    COMPANY_CALL(end_thread, 1),
                                                                    {0}}};
