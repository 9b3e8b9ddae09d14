// A handler may jump or exit if it can interrupt only calls that are async-signal-safe.
// expect: clean
// options: --strategy=systematic
// summary: .complete
// variant: -DEXIT
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static sigjmp_buf back;

static void on_signal(int number) {
    (void)number;
#ifdef EXIT
    exit(0);
#else
    siglongjmp(back, 1);
#endif
}

static void *interrupt(void *target) {
    pthread_kill(*(pthread_t *)target, SIGUSR1);
    return NULL;
}

int main(void) {
    static pthread_t self, other;
    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    self = pthread_self();
    signal(SIGUSR1, on_signal);
    pthread_create(&other, NULL, interrupt, &self);
    puts("waiting");
    if (!sigsetjmp(back, 1)) {
        sigsuspend(&before);
        abort();
    }
    puts("back");
    pthread_join(other, NULL);
}
