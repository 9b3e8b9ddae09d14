// One thread stores 1 to N in turn while another loads N times, all relaxed. Classes under RC11: (2N)! / (N! N!).
// Program order fixes the coherence order, and the loads may not go backwards in it, so a class is a non-decreasing
// sequence of N values from 0 to N. Each class prints a different line.
// expect: clean
// options: --strategy=systematic --runs=1026 --time=60
// summary: .complete and .proof.graphs == 924
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#ifndef N
#define N 6
#endif
#define THREADS 2
static atomic_int progress;
static int saw[N];

static void *run(void *arg) {
    long me = (long)arg;
    for (int i = 0; i < N; i++) {
        if (me == 0)
            atomic_store_explicit(&progress, i + 1, memory_order_relaxed);
        else
            saw[i] = atomic_load_explicit(&progress, memory_order_relaxed);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < N; i++) printf("%d ", saw[i]);
}
