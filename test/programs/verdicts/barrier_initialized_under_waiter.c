// A barrier is resized for a second phase while a thread waits at it. Initializing an idle one again is harmless.
// expect: sync-misuse
// fixed: -DFIXED
// options: --races=off
#include <pthread.h>

static pthread_barrier_t barrier;

static void *arrive(void *unused) {
    pthread_barrier_wait(&barrier);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 3);
#ifdef FIXED
    pthread_barrier_init(&barrier, NULL, 2);
#endif
    pthread_create(&thread, NULL, arrive, NULL);
#ifndef FIXED
    pthread_barrier_init(&barrier, NULL, 2);
#endif
    arrive(NULL);
    pthread_join(thread, NULL);
}
