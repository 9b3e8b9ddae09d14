// An event loop reads an empty non-blocking pipe while a signal arrives. The read never sleeps, and the handler
// restarts calls in any case, so the only possible error is EAGAIN.
// expect: clean
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static pthread_t loop;
static volatile sig_atomic_t seen;

static void on_signal(int number) { seen = number; }

static void *notify(void *unused) {
    pthread_kill(loop, SIGUSR1);
    return unused;
}

int main(void) {
    int events[2];
    if (pipe2(events, O_NONBLOCK)) return 2;
    loop = pthread_self();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, notify, NULL);
    char event;
    ssize_t got = read(events[0], &event, 1);
    assert(got < 0 && errno == EAGAIN);
    pthread_join(thread, NULL);
    return 0;
}
