// The flag is lowered again, so a waiter that misses it spins for ever.
// expect: livelock
// options: --strategy=systematic
// fixed: -DAFTER=2
#include <pthread.h>
#include <stdatomic.h>

#ifndef AFTER
#define AFTER 0
#endif
static atomic_int flag;

static void *pulse(void *arg) {
    atomic_store(&flag, 1);
    atomic_store(&flag, AFTER);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, pulse, NULL);
    while (!atomic_load(&flag)) continue;
    pthread_join(thread, NULL);
}
