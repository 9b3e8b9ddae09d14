// A thread hands out its thread-local lock, which main takes after the thread has ended.
// expect: use-after-free
#include <pthread.h>

static _Thread_local pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *give_lock(void *unused) { return &lock; }

int main(void) {
    pthread_t thread;
    void *given;
    pthread_create(&thread, NULL, give_lock, NULL);
    pthread_join(thread, &given);
    pthread_mutex_lock(given);
    pthread_mutex_unlock(given);
}
