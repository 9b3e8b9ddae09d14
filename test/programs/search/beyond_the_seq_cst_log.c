// The last load may be stale, but too many operations lie between for rf to tell. So the search is not complete.
// expect: clean
// options: --strategy=systematic
// summary: .exhausted and (.complete | not)
#include <pthread.h>
#include <stdatomic.h>

atomic_int cargo, gate, others[2100];

static void *send(void *arg) {
    cargo = 1;
    for (int i = 0; i < 2100; i++) atomic_store_explicit(&others[i], 1, memory_order_relaxed);
    atomic_store_explicit(&gate, 1, memory_order_relaxed);
    return arg;
}

int main(void) {
    pthread_t t;
    pthread_create(&t, NULL, send, NULL);
    int seen = atomic_load_explicit(&gate, memory_order_relaxed) ? cargo : 0;
    pthread_join(t, NULL);
    return seen > 1;
}
