// A new thread blocks SIGUSR1 as its first act, but its creator may send the signal before that, which kills the
// process. The fix blocks it before pthread_create. The search must not call itself complete after one execution.
// expect: crash
// fixed: -DFIXED
#include <pthread.h>
#include <signal.h>

static sigset_t wanted;

static void *listener(void *arg) {
    int number;
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    sigwait(&wanted, &number);
    return arg;
}

int main(void) {
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
#ifdef FIXED
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
#endif
    pthread_t t;
    pthread_create(&t, NULL, listener, NULL);
    pthread_kill(t, SIGUSR1);
    pthread_join(t, NULL);
}
