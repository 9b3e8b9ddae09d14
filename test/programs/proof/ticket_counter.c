// N threads each draw one ticket with a relaxed fetch_add. Classes under RC11: N!.
// Any permutation of the updates is a coherence order, and each update must read the one just before it.
// Each class prints a different line.
// expect: clean
// options: --strategy=systematic --runs=802 --time=60
// summary: .complete and .proof.graphs == 720
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#ifndef N
#define N 6
#endif
#define THREADS N
static atomic_int next_ticket;
static int saw[N];

static void *run(void *arg) {
    long me = (long)arg;
    saw[me] = atomic_fetch_add_explicit(&next_ticket, 1, memory_order_relaxed);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < N; i++) printf("%d ", saw[i]);
}
