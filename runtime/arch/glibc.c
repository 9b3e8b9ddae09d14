/* glibc.c: see glibc.h. libc sets up an object of each kind, and has to leave it as that header expects. */
#include "arch/glibc.h"
#include "arch/owner.h"

#include <dlfcn.h>
#include <string.h>

/* Past the runtime's interposer. */
#define LIBC(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

RF_WORKER struct rf_flag rf_cond_monotonic, rf_cond_shared;

enum { COND_WORDS = sizeof(pthread_cond_t) / sizeof(uint32_t) };

/* False unless the attributes leave their trace in one word, which is not the mark's. */
static bool find_cond_flag(clockid_t clock, int sharing, struct rf_flag *flag) {
    union {
        pthread_cond_t cond;
        uint32_t words[COND_WORDS];
    } made;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, clock);
    pthread_condattr_setpshared(&attributes, sharing);
    memset(&made, -1, sizeof made);
    LIBC(pthread_cond_init)(&made.cond, &attributes);
    unsigned count = 0;
    for (uint32_t word = 0; word < COND_WORDS; word++)
        if (made.words[word]) *flag = (struct rf_flag){word, made.words[word]}, count++;
    return count == 1 && flag->word * sizeof(uint32_t) != RF_CONDITION_MARK_AT;
}

static bool knows_conditions(void) {
    return find_cond_flag(CLOCK_MONOTONIC, PTHREAD_PROCESS_PRIVATE, &rf_cond_monotonic) &&
           find_cond_flag(CLOCK_REALTIME, PTHREAD_PROCESS_SHARED, &rf_cond_shared);
}

static bool knows_mutexes(void) {
    pthread_mutex_t mutex, twin;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    LIBC(pthread_mutex_init)(&mutex, &attributes);
    if (rf_mutex_type(&mutex) != PTHREAD_MUTEX_RECURSIVE || rf_mutex_is_robust(&mutex) || rf_mutex_is_shared(&mutex))
        return false;
    memcpy(&twin, &mutex, sizeof twin);
    LIBC(pthread_mutex_trylock)(&mutex);
    rf_mutex_set_owner(&twin, rf_mutex_owner(&mutex));
    if (!rf_mutex_owner(&mutex) || memcmp(mutex.__size, twin.__size, sizeof twin) != 0) return false;
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    LIBC(pthread_mutex_init)(&mutex, &attributes);
    if (!rf_mutex_is_robust(&mutex) || !rf_mutex_is_shared(&mutex)) return false;
    return !LIBC(pthread_mutex_destroy)(&mutex) && rf_mutex_is_destroyed(&mutex);
}

static bool knows_rwlocks(void) {
    pthread_rwlock_t read = PTHREAD_RWLOCK_INITIALIZER, written;
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    LIBC(pthread_rwlock_init)(&written, &attributes);
    LIBC(pthread_rwlock_tryrdlock)(&read);
    LIBC(pthread_rwlock_trywrlock)(&written);
    return rf_rwlock_has_readers(&read) && !rf_rwlock_has_writer(&read) && !rf_rwlock_is_shared(&read) &&
           rf_rwlock_has_writer(&written) && !rf_rwlock_has_readers(&written) && rf_rwlock_is_shared(&written) &&
           rf_rwlock_prefers_writers(&written) && written.__data.__cur_writer && !written.__data.__pad3;
}

static bool has_room_for_mark(const void *object, size_t offset) {
    return !memcmp((const char *)object + offset, &(uint32_t){0}, sizeof(uint32_t));
}

static bool knows_semaphores_and_barriers(int sharing) {
    enum { COUNT = 5 };
    sem_t semaphore;
    pthread_barrier_t barrier;
    pthread_barrierattr_t attributes;
    memset(&semaphore, -1, sizeof semaphore);
    memset(&barrier, -1, sizeof barrier);
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, sharing);
    LIBC(pthread_barrier_init)(&barrier, &attributes, COUNT);
    LIBC(sem_init)(&semaphore, sharing, COUNT);
    return *rf_sem_tokens(&semaphore) == COUNT && rf_sem_is_shared(&semaphore) == sharing &&
           has_room_for_mark(&semaphore, RF_SEMAPHORE_MARK_AT) && rf_barrier_count(&barrier) == COUNT &&
           rf_barrier_is_shared(&barrier) == sharing && has_room_for_mark(&barrier, RF_BARRIER_MARK_AT);
}

static bool knows_spin_locks(void) {
    pthread_spinlock_t lock;
    LIBC(pthread_spin_init)(&lock, PTHREAD_PROCESS_PRIVATE);
    return lock == RF_SPIN_FREE && !LIBC(pthread_spin_trylock)(&lock) && lock == RF_SPIN_TAKEN;
}

static RF_WORKER pthread_once_t once, once_meanwhile;

static void look_at_once(void) { once_meanwhile = once; }

static bool knows_once_flags(void) {
    LIBC(pthread_once)(&once, look_at_once);
    return once == RF_ONCE_DONE && once_meanwhile & RF_ONCE_IN_PROGRESS && !(once_meanwhile & RF_ONCE_DONE);
}

const char *rf_check_glibc(void) {
    if (!knows_mutexes()) return "mutexes";
    if (!knows_conditions()) return "condition variables";
    if (!knows_rwlocks()) return "read-write locks";
    if (!knows_semaphores_and_barriers(PTHREAD_PROCESS_PRIVATE) ||
        !knows_semaphores_and_barriers(PTHREAD_PROCESS_SHARED))
        return "semaphores or barriers";
    if (!knows_spin_locks()) return "spin locks";
    return knows_once_flags() ? NULL : "once flags";
}
