// N threads each load a flag that one more thread sets. Classes under RC11: 2^N.
// There is one coherence order. Each load reads the initial value or the store, and nothing relates two loads.
// Each class prints a different line.
// expect: clean
// options: --strategy=systematic --runs=2262 --time=60
// summary: .complete and .proof.graphs == 2048
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#ifndef N
#define N 11
#endif
#define THREADS (N + 1)
static atomic_int flag;
static int saw[N];

static void *run(void *arg) {
    long me = (long)arg;
    if (me == N)
        atomic_store_explicit(&flag, 1, memory_order_release);
    else
        saw[me] = atomic_load_explicit(&flag, memory_order_acquire);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < N; i++) printf("%d ", saw[i]);
}
