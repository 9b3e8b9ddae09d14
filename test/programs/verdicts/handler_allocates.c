// A handler copies a string while its thread may be inside the allocator.
// expect: signal-race
// fixed: -DFIXED
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static char *volatile reason, *volatile buffer;

static void on_stop(int number) { reason = strdup(number == SIGTERM ? "terminated" : "stopped"); }

static void *work(void *signals) {
#ifdef FIXED
    pthread_sigmask(SIG_BLOCK, signals, NULL);
#endif
    buffer = malloc(64);
    free(buffer);
    pthread_sigmask(SIG_UNBLOCK, signals, NULL);
    return NULL;
}

int main(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    signal(SIGTERM, on_stop);
    pthread_t worker;
    pthread_create(&worker, NULL, work, &signals);
    pthread_kill(worker, SIGTERM);
    pthread_join(worker, NULL);
}
