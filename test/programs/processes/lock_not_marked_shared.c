// Without the attribute, a mutex's waiters sleep where no other process can wake them.
// expect: sync-misuse
// options: --runs=200
// fixed: -DSHARING=PTHREAD_PROCESS_SHARED
// variant: -DSEMAPHORE
#include "shared.h"

#ifndef SHARING
#define SHARING PTHREAD_PROCESS_PRIVATE
#endif

int main(void) {
#ifdef SEMAPHORE
    sem_t *done = share(sizeof *done);
    sem_init(done, SHARING, 0);
    pid_t child = fork();
    if (!child) _exit(sem_post(done));
    sem_wait(done);
#else
    pthread_mutex_t *lock = share(sizeof *lock);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, SHARING);
    pthread_mutex_init(lock, &attributes);
    pid_t child = fork();
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    if (!child) _exit(0);
#endif
    return status_of(child);
}
