// A lock is allocated with the size of its pointer, after the first thread has started.
// expect: heap-overflow
#include <pthread.h>
#include <stdlib.h>

static void *make_lock(void *unused) {
    pthread_mutex_t *lock = malloc(sizeof(pthread_mutex_t *));
    pthread_mutex_init(lock, NULL);
    return lock;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, make_lock, NULL);
    pthread_join(thread, NULL);
}
