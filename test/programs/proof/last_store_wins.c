// N threads each store to one variable, which main loads after joining them. Classes under RC11: N!.
// Any permutation of the stores is a coherence order, and the load must read the last. By reads-from alone there are
// N classes, and so N different lines.
// expect: clean
// options: --strategy=systematic --runs=5554 --time=60 --outcomes
// summary: .complete and .proof.graphs == 5040 and (.outcomes | length) == 7
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#ifndef N
#define N 7
#endif
#define THREADS N
static atomic_int owner;

static void *run(void *arg) {
    long me = (long)arg;
    atomic_store_explicit(&owner, me + 1, memory_order_relaxed);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    printf("%d", atomic_load_explicit(&owner, memory_order_relaxed));
}
