/* waits.h: condition variables, semaphores, barriers, once flags and futexes. Each returns 0 or an error
 * number, and ends the thread instead if it is a cancellation point and the thread is cancelled. */
#ifndef RF_SYNC_WAITS_H
#define RF_SYNC_WAITS_H

#include "sched/world.h"

#include <semaphore.h>

int rf_cond_wait(struct rf_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex, uint64_t deadline);
int rf_cond_notify(struct rf_thread *self, pthread_cond_t *cond, bool all);
/* For a variable in shared memory, which libc notifies: those that wait with a private mutex wait here. */
void rf_cond_notify_own_waiters(struct rf_thread *self, pthread_cond_t *cond, bool all);
int rf_cond_destroy(struct rf_thread *self, pthread_cond_t *cond);

int rf_sem_wait(struct rf_thread *self, sem_t *semaphore, uint64_t deadline);
int rf_sem_post(struct rf_thread *self, sem_t *semaphore);
int rf_sem_value(struct rf_thread *self, sem_t *semaphore);
int rf_sem_destroy(struct rf_thread *self, sem_t *semaphore);

int rf_barrier_wait(struct rf_thread *self, pthread_barrier_t *barrier);
int rf_barrier_destroy(struct rf_thread *self, pthread_barrier_t *barrier);

int rf_once(struct rf_thread *self, pthread_once_t *once, void (*routine)(void));

/* The guard of a C++ static: true if this thread is to initialize it, and then call rf_guard_release. */
bool rf_guard_acquire(struct rf_thread *self, uint8_t *guard);
void rf_guard_release(struct rf_thread *self, uint8_t *guard, bool initialized);

/* To the kernel, a private operation and a shared one on the same word are on different futexes. */
struct rf_futex {
    uint32_t *word;
    bool is_private;
};
int rf_futex_wait(struct rf_thread *self, struct rf_futex futex, uint32_t expected, uint32_t bits, uint64_t deadline);

struct rf_futex_waking {
    int most;
    uint32_t bits;
    bool as_step;             /* not for libc, which may hold a lock of its own */
    const uint32_t *expected; /* null, or else it fails unless the word holds that */
    uint32_t *target;         /* the word to which `most_moved` of the other waiters go */
    int most_moved;
};
/* Returns how many it woke or moved, or -EAGAIN. */
int rf_futex_wake(struct rf_thread *self, struct rf_futex futex, const struct rf_futex_waking *waking);
bool rf_waits_on_shared_futex(const struct rf_thread *thread);

#endif
