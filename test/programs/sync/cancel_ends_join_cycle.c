// An owner holds a lock while it joins a helper that needs it. A watchdog that cancels the owner ends that wait.
// expect: deadlock
// fixed: -DFIXED
// variant: -DUNCANCELLABLE
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t helper;
static atomic_int ticks;

static void unlock(void *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

static void *help(void *unused) {
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *own(void *unused) {
#if defined(UNCANCELLABLE) && !defined(FIXED)
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
#endif
    pthread_mutex_lock(&lock);
    pthread_cleanup_push(unlock, NULL);
    pthread_create(&helper, NULL, help, NULL);
    pthread_join(helper, NULL);
    pthread_cleanup_pop(1);
    return unused;
}

int main(void) {
    pthread_t owner;
    pthread_create(&owner, NULL, own, NULL);
    while (++ticks < 300) usleep(1000);
#if defined(UNCANCELLABLE) || defined(FIXED)
    pthread_cancel(owner);
#endif
    while (pthread_tryjoin_np(owner, NULL)) ticks++, usleep(1000);
    pthread_join(helper, NULL);
}
