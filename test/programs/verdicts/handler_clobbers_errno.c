// A handler reaps children until waitpid fails, and leaves its errno behind. If it runs between a failed read and the
// test of errno, the event loop takes an empty pipe for a broken one.
// expect: signal-race|assertion
// fixed: -DFIXED
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t loop;

static void reap(int number) {
    (void)number;
#ifdef FIXED
    int saved = errno;
#endif
    while (waitpid(-1, NULL, WNOHANG) > 0) {
    }
#ifdef FIXED
    errno = saved;
#endif
}

static void *notify(void *unused) {
    pthread_kill(loop, SIGCHLD);
    return unused;
}

int main(void) {
    int events[2];
    if (pipe2(events, O_NONBLOCK)) return 2;
    loop = pthread_self();
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = reap, .sa_flags = SA_RESTART}, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, notify, NULL);
    for (int i = 0; i < 3; i++) {
        char event;
        ssize_t got = read(events[0], &event, 1);
        assert(got < 0 && (errno == EAGAIN || errno == EINTR));
    }
    pthread_join(thread, NULL);
    return 0;
}
