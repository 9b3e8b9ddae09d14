// A thread offers a thread-local for a while, and ends without waiting for whoever has taken the offer.
// expect: use-after-free
#include <pthread.h>
#include <stdatomic.h>

static _Thread_local atomic_int progress;
static atomic_int *_Atomic offer;

static void *work(void *unused) {
    offer = &progress;
    offer = NULL;
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    atomic_int *seen = offer;
    int value = seen ? *seen : 0;
    pthread_join(thread, NULL);
    return value;
}
