// A thread accepts a queued signal only from its own process, as pthread_sigqueue fills in si_pid.
// expect: clean
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static sigset_t set;

static void *receive(void *unused) {
    siginfo_t info;
    assert(sigwaitinfo(&set, &info) == SIGUSR1 && info.si_value.sival_int == 7);
    assert(info.si_pid == getpid());
    return unused;
}

int main(void) {
    pthread_t thread;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    pthread_create(&thread, NULL, receive, NULL);
    pthread_sigqueue(thread, SIGUSR1, (union sigval){.sival_int = 7});
    pthread_join(thread, NULL);
}
