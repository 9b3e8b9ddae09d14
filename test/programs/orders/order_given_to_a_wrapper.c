// The order is written where the wrapper is called, so that is where the repair is, and the other call keeps its own.
// expect: data-race
// variant: -O0
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static int cargo;
static atomic_int ready, progress;

static void set(atomic_int *flag, memory_order order) { atomic_store_explicit(flag, 1, order); }

static void *send(void *unused) {
    set(&progress, memory_order_relaxed);
    cargo = 7;
    set(&ready, memory_order_relaxed); // repair: release
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, send, NULL);
    if (atomic_load_explicit(&ready, memory_order_acquire)) assert(cargo == 7);
    pthread_join(thread, NULL);
}
