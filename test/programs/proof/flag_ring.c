// N >= 2 threads in a ring each raise a flag and load the next one, all seq_cst. Classes under RC11: 2^N - 1.
// Each flag has one store, and each load reads it or the initial value. Only when all read the initial value do
// program order and reads-before close a cycle, which seq_cst forbids. Each class prints a different line.
// expect: clean
// options: --strategy=systematic --runs=290 --time=60 --outcomes
// summary: .complete and .proof.graphs == 255 and (.outcomes | length) == 255
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#ifndef N
#define N 8
#endif
#define THREADS N
static atomic_int flags[N];
static int saw[N];

static void *run(void *arg) {
    long me = (long)arg;
    atomic_store(&flags[me], 1);
    saw[me] = atomic_load(&flags[(me + 1) % N]);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < N; i++) printf("%d ", saw[i]);
}
