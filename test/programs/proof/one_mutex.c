// N threads each enter one critical section of the same mutex. Classes under RC11: N!.
// The sections are totally ordered, any order is possible, and the order fixes what each plain read sees.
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
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int entered, saw[N];

static void *run(void *arg) {
    long me = (long)arg;
    pthread_mutex_lock(&mutex);
    saw[me] = entered++;
    pthread_mutex_unlock(&mutex);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < N; i++) printf("%d ", saw[i]);
}
