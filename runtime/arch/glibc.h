/* glibc.h: the private layouts of glibc's synchronization objects and streams, and its private symbols.
 *
 * Invariant: an object's state stays in its own memory, as glibc would leave it, so that a snapshot holds it and a
 * forked child can go on with it. The layouts are from nptl's sources, and are held against the libc that is loaded.
 */
#ifndef RF_ARCH_GLIBC_H
#define RF_ARCH_GLIBC_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Before any other function here. Returns null, or the objects that this libc lays out otherwise. */
const char *rf_check_glibc(void);

/* Mutexes. The owner is a thread id, or 0. */

static inline int rf_mutex_owner(const pthread_mutex_t *mutex) { return mutex->__data.__owner; }
static inline int rf_mutex_type(const pthread_mutex_t *mutex) { return mutex->__data.__kind & 3; }
static inline bool rf_mutex_is_robust(const pthread_mutex_t *mutex) { return mutex->__data.__kind & 16; }
static inline bool rf_mutex_is_destroyed(const pthread_mutex_t *mutex) { return mutex->__data.__kind == -1; }
static inline unsigned *rf_mutex_depth(pthread_mutex_t *mutex) { return &mutex->__data.__count; }
/* A field that only adaptive mutexes use. */
static inline short *rf_mutex_spare(pthread_mutex_t *mutex) { return &mutex->__data.__spins; }

static inline void rf_mutex_set_owner(pthread_mutex_t *mutex, int owner) {
    struct __pthread_mutex_s *state = &mutex->__data;
    state->__nusers += (owner != 0) - (state->__owner != 0);
    state->__lock = owner ? state->__lock | 1 : state->__lock & ~1;
    state->__count = owner != 0;
    state->__owner = owner;
}

/* Read-write locks. */

static inline bool rf_rwlock_has_writer(const pthread_rwlock_t *lock) { return lock->__data.__readers & 2; }
static inline bool rf_rwlock_has_readers(const pthread_rwlock_t *lock) { return lock->__data.__readers >= 8; }
static inline void rf_rwlock_set_writer(pthread_rwlock_t *lock, int tid) { lock->__data.__cur_writer = tid; }
static inline bool rf_rwlock_prefers_writers(const pthread_rwlock_t *lock) {
    return lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
}

/* The other objects. */

enum { RF_SPIN_TAKEN = 0, RF_SPIN_FREE = 1 };
enum { RF_ONCE_IN_PROGRESS = 1, RF_ONCE_DONE = 2 };

/* A condition variable's fields moved in glibc 2.41, so its flags are looked for. */
extern struct rf_flag {
    uint32_t word, bits;
} rf_cond_monotonic, rf_cond_shared;
static inline bool rf_has_flag(const void *object, struct rf_flag flag) {
    return ((const uint32_t *)object)[flag.word] & flag.bits;
}

static inline clockid_t rf_cond_clock(const pthread_cond_t *cond) {
    return rf_has_flag(cond, rf_cond_monotonic) ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}
static inline uint32_t *rf_sem_tokens(const sem_t *semaphore) { return (uint32_t *)semaphore; }
static inline uint32_t rf_barrier_count(const pthread_barrier_t *barrier) { return ((const uint32_t *)barrier)[2]; }

/* Whether an object was initialized for use by several processes. */
static inline bool rf_mutex_is_shared(const pthread_mutex_t *mutex) { return mutex->__data.__kind & 128; }
static inline bool rf_rwlock_is_shared(const pthread_rwlock_t *lock) { return lock->__data.__shared; }
static inline bool rf_cond_is_shared(const pthread_cond_t *cond) { return rf_has_flag(cond, rf_cond_shared); }
static inline bool rf_sem_is_shared(const sem_t *semaphore) { return ((const int *)semaphore)[2]; }
static inline bool rf_barrier_is_shared(const pthread_barrier_t *barrier) { return ((const int *)barrier)[3]; }

/* glibc marks only a mutex as destroyed. For the others, these are the offsets of a word that initializing sets, and
 * that nothing needs while no thread waits inside glibc. */
enum {
    RF_RWLOCK_MARK_AT = offsetof(pthread_rwlock_t, __data.__pad3),
    RF_SPIN_LOCK_MARK_AT = 0,
    RF_CONDITION_MARK_AT = sizeof(pthread_cond_t) - sizeof(uint32_t),
    RF_SEMAPHORE_MARK_AT = 4,
    RF_BARRIER_MARK_AT = 16,
};

/* Streams. */

#define RF_FIRST_STREAM_SYMBOL "_IO_list_all"
static inline const FILE *rf_next_stream(const FILE *stream) { return stream->_chain; }
static inline int rf_stream_descriptor(const FILE *stream) { return stream->_fileno; }
static inline bool rf_stream_is_wide(const FILE *stream) { return stream->_mode > 0; }

/* The bytes that have yet to be written. */
static inline const char *rf_stream_unflushed(const FILE *stream, size_t *size) {
    *size = stream->_IO_write_ptr > stream->_IO_write_base ? stream->_IO_write_ptr - stream->_IO_write_base : 0;
    return stream->_IO_write_base;
}

/* Threads. */

#define RF_TLS_DESTRUCTORS_SYMBOL "__call_tls_dtors"

/* glibc's own signals. By the second it has every other thread repeat a change of credentials. */
enum { RF_CANCEL_SIGNAL = 32, RF_CREDENTIALS_SIGNAL = 33 };

extern void *__libc_stack_end;
static inline uintptr_t rf_main_stack_top(void) { return (uintptr_t)__libc_stack_end; }

/* pthread_exit unwinds to the innermost cleanup buffer, as pthread_cleanup_push registers one. This registers one that
 * goes no further, and is true when control comes back to it. */
typedef __pthread_unwind_buf_t rf_unwind_target;
#define RF_UNWOUND_TO(target)                                                                                          \
    (__sigsetjmp_cancel((target).__cancel_jmp_buf, 0) ? true : (__pthread_register_cancel(&(target)), false))
static inline void rf_drop_unwind_target(rf_unwind_target *target) { __pthread_unregister_cancel(target); }

#endif
