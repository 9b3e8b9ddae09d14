/* locks.h: mutexes, read-write locks and spin locks. Errors are returned as pthread functions return them.
 *
 * Invariant: a lock's state is all in its own memory (arch/glibc.h). Its waiters and its clocks are in its location.
 */
#ifndef RF_SYNC_LOCKS_H
#define RF_SYNC_LOCKS_H

#include "sched/world.h"

/* A deadline of RF_TRY does not wait. */
int rf_mutex_lock(struct rf_thread *self, pthread_mutex_t *mutex, uint64_t deadline);
int rf_mutex_unlock(struct rf_thread *self, pthread_mutex_t *mutex);
int rf_mutex_consistent(struct rf_thread *self, pthread_mutex_t *mutex);
int rf_mutex_destroy(struct rf_thread *self, pthread_mutex_t *mutex);

/* 0 if the thread may unlock the mutex. */
int rf_mutex_check_owner(struct rf_thread *self, pthread_mutex_t *mutex);

int rf_rwlock_read(struct rf_thread *self, pthread_rwlock_t *lock, uint64_t deadline);
int rf_rwlock_write(struct rf_thread *self, pthread_rwlock_t *lock, uint64_t deadline);
int rf_rwlock_unlock(struct rf_thread *self, pthread_rwlock_t *lock);
int rf_rwlock_destroy(struct rf_thread *self, pthread_rwlock_t *lock);

int rf_spin_lock(struct rf_thread *self, pthread_spinlock_t *lock, uint64_t deadline);
int rf_spin_unlock(struct rf_thread *self, pthread_spinlock_t *lock);
int rf_spin_destroy(struct rf_thread *self, pthread_spinlock_t *lock);

/* A thread is ending: this one, or another with its process. */
void rf_abandon_robust_locks(struct rf_thread *self, struct rf_thread *ending);

#endif
