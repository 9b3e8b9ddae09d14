/* A lost update, unless FIXED. With an argument, a second, unrelated race comes first. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int counter;
int visits;

__attribute__((noinline)) static void visit(void) { visits++; }

static void *work(void *visiting) {
    if (visiting) visit();
#ifdef FIXED
    pthread_mutex_lock(&lock);
#endif
    counter++;
#ifdef FIXED
    pthread_mutex_unlock(&lock);
#endif
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, argc > 1 ? argv : NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    printf("counter=%d\n", counter);
    assert(counter == 2);
    return pthread_mutex_destroy(&lock);
}
