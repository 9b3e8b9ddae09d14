// Twelve threads with one function and argument have 12! orders at a mutex, which are all the same.
// expect: clean
// options: --strategy=systematic
// summary: .complete and .proof.symmetry and .executions == 1
#include <assert.h>
#include <pthread.h>

enum { THREADS = 12 };
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int count;

static void *add(void *arg) {
    pthread_mutex_lock(&mutex);
    count++;
    pthread_mutex_unlock(&mutex);
    return arg;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, add, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    assert(count == THREADS);
}
