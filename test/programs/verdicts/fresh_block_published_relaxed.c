// A zeroed block is handed over by a relaxed store, so nothing orders its allocation before the other thread's use.
// expect: data-race
// fixed: -DFIXED
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifdef FIXED
#define PUBLISH memory_order_release
#else
#define PUBLISH memory_order_relaxed
#endif
static long *_Atomic tally;

static void *provide(void *arg) {
    atomic_store_explicit(&tally, calloc(4, sizeof(long)), PUBLISH);
    return arg;
}

int main(void) {
    pthread_t t;
    pthread_create(&t, NULL, provide, NULL);
    long *seen = atomic_load_explicit(&tally, memory_order_acquire);
    if (seen) seen[2]++;
    pthread_join(t, NULL);
}
