// Three threads stir a shared word without a lock. It must never be the value that stands for "unset", which takes one
// series of some dozens of updates among billions.
// expect: assertion
// fixed: -DFIXED
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 3, ROUNDS = 60, UNSET = 0x5eed1e55 };
static atomic_uint digest = 1;

static unsigned peek(void) { return atomic_load_explicit(&digest, memory_order_relaxed); }

#ifdef FIXED
#define STORE(value) atomic_store_explicit(&digest, (value) | 2, memory_order_relaxed)
#else
#define STORE(value) atomic_store_explicit(&digest, value, memory_order_relaxed)
#endif

static void *stir(void *arg) {
    for (int round = 0; round < ROUNDS; round++) {
        STORE(peek() * 33 + 7);
        STORE(peek() ^ 0x9e3779b9);
        assert(peek() != UNSET);
    }
    return arg;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, stir, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
