// Code that probes which clocks it can sleep on, or set a timer by, is told that the raw monotonic clock is none.
// expect: clean
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <sys/timerfd.h>
#include <time.h>

static void *probe(void *unused) {
    assert(timerfd_create(CLOCK_MONOTONIC_RAW, 0) == -1 && errno == EINVAL);
    assert(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, &(struct timespec){.tv_nsec = 1000}, NULL) == ENOTSUP);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, probe, NULL);
    pthread_join(thread, NULL);
}
