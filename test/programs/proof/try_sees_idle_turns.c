// A turn that only takes a lock and gives it back changes nothing, yet each one can make another try fail.
// expect: assertion
// variant: -DIN_A_ROW
// fixed: -DALLOWED=3
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifndef ALLOWED
#define ALLOWED 2
#endif
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int stop;

static void *poll_until_stopped(void *arg) {
    while (!stop) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    return arg;
}

static int is_contended(void) {
    int busy = pthread_mutex_trylock(&lock) != 0;
    if (busy) pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return busy;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, poll_until_stopped, NULL);
    int contended = 0;
#ifdef IN_A_ROW
    contended = is_contended() + is_contended() + is_contended();
#else
    for (volatile int i = 0; i < 3; i++) contended += is_contended();
#endif
    stop = 1;
    pthread_join(thread, NULL);
    assert(contended <= ALLOWED);
}
