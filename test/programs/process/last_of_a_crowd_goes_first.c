// A mutex is not fair: the last of many threads to wait for it may be the first to get it.
// expect: assertion
// fixed: -DFIXED
#include <assert.h>
#include <pthread.h>

enum { THREADS = 40 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int turns;

static void *contend(void *id) {
    pthread_mutex_lock(&lock);
#ifndef FIXED
    assert(turns || (long)id != THREADS - 1);
#endif
    turns++;
    pthread_mutex_unlock(&lock);
    return id;
}

int main(void) {
    pthread_t threads[THREADS];
    pthread_mutex_lock(&lock);
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, contend, (void *)i);
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    assert(turns == THREADS);
}
