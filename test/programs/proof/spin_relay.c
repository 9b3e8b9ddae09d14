// A baton passes along N threads, each spinning on a flag of its own. Classes under RC11: 1.
// A turn of a loop that reads 0 has no effect and is not counted. The last turn can only read the one store to that
// flag, which orders the plain accesses. Counting up to K failed turns for each waiter would give (K + 1)^(N - 1).
// expect: clean
// options: --strategy=systematic --runs=11 --time=60 --outcomes
// summary: .complete and .proof.graphs == 1 and (.outcomes | length) == 1
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#ifndef N
#define N 6
#endif
#define THREADS N
static atomic_int go[N + 1];
static int baton, saw[N];

static void *run(void *arg) {
    long me = (long)arg;
    while (me > 0 && !atomic_load_explicit(&go[me], memory_order_acquire)) {
    }
    saw[me] = baton++;
    atomic_store_explicit(&go[me + 1], 1, memory_order_release);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < N; i++) printf("%d ", saw[i]);
}
