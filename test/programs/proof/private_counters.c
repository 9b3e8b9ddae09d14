// N threads each store to, update and load an atomic that no other thread touches. Classes under RC11: 1.
// Program order fixes every coherence order, and every read sees the latest write of its own thread.
// expect: clean
// options: --strategy=systematic --runs=11 --time=60 --outcomes
// summary: .complete and .proof.graphs == 1 and (.outcomes | length) == 1
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#ifndef N
#define N 8
#endif
#define THREADS N
static atomic_int counters[N];
static int saw[N];

static void *run(void *arg) {
    long me = (long)arg;
    atomic_store(&counters[me], 1);
    atomic_fetch_add(&counters[me], 1);
    saw[me] = atomic_load(&counters[me]);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < N; i++) printf("%d ", saw[i]);
}
