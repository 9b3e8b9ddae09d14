// Misuse of a lock needs no second thread: one that is destroyed is taken, or one that is held is destroyed.
// expect: sync-misuse
// variant: -DHELD
#include <pthread.h>

int main(void) {
#ifdef HELD
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    pthread_rwlock_rdlock(&lock);
    pthread_rwlock_destroy(&lock);
#else
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_destroy(&lock);
    pthread_mutex_lock(&lock);
#endif
}
