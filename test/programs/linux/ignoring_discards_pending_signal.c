// A thread blocks SIGPIPE, writes to a broken pipe, and drops the pending signal by ignoring it for a moment, which
// POSIX says discards it. Unblocking it afterwards does nothing.
// expect: clean
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void *write_quietly(void *unused) {
    int ends[2];
    sigset_t set, old;
    assert(!pipe(ends));
    close(ends[0]);
    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &set, &old);
    assert(write(ends[1], "x", 1) == -1 && errno == EPIPE);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGPIPE, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    close(ends[1]);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, write_quietly, NULL);
    pthread_join(thread, NULL);
}
