// A cache in shared memory is guarded by a process-shared read-write lock, and its supervisor is meant to survive the
// death of any worker. A worker killed during a look-up never gives its read lock back, and the next writer hangs.
// expect: deadlock
// options: --faults=kill
// fixed: -DFIXED
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 2, SLOTS = 4 };

static struct cache {
#ifdef FIXED
    pthread_mutex_t lock;
#else
    pthread_rwlock_t lock;
#endif
    int values[SLOTS];
} *cache;

#ifdef FIXED
static void lock_init(void) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&cache->lock, &attributes);
}

// Workers only read, so a dead owner leaves nothing to repair.
static void lock_write(void) {
    if (pthread_mutex_lock(&cache->lock) == EOWNERDEAD) pthread_mutex_consistent(&cache->lock);
}

static void lock_read(void) { lock_write(); }
static void unlock(void) { pthread_mutex_unlock(&cache->lock); }
#else
static void lock_init(void) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_rwlock_init(&cache->lock, &attributes);
}

static void lock_write(void) { pthread_rwlock_wrlock(&cache->lock); }
static void lock_read(void) { pthread_rwlock_rdlock(&cache->lock); }
static void unlock(void) { pthread_rwlock_unlock(&cache->lock); }
#endif

static int fetch(int slot) {
    lock_read();
    int value = cache->values[slot];
    unlock();
    return value;
}

static void store(int slot, int value) {
    lock_write();
    cache->values[slot] = value;
    unlock();
}

int main(void) {
    cache = mmap(NULL, sizeof *cache, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert(cache != MAP_FAILED);
    lock_init();
    for (int i = 0; i < WORKERS; i++) {
        store(i, i + 1);
        if (fork() == 0) _exit(fetch(i) != i + 1);
    }
    for (int status; wait(&status) > 0;) assert(WIFSIGNALED(status) || WEXITSTATUS(status) == 0);
    store(0, 0);
    return 0;
}
