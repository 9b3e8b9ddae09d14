// A detached thread may have ended by the time that it is signalled or cancelled, and its handle is then another's.
// expect: sync-misuse
// fixed: -DFIXED
// variant: -DCANCELLED
#include <pthread.h>
#include <sched.h>
#include <signal.h>

static void *work(void *unused) {
    sched_yield();
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
#ifndef FIXED
    pthread_detach(thread);
#endif
#ifdef CANCELLED
    pthread_cancel(thread);
#else
    pthread_kill(thread, 0);
#endif
#ifdef FIXED
    pthread_join(thread, NULL);
#endif
}
