// timer_delete does not wait for a callback that has already been started.
// expect: assertion
// fixed: -DFIXED
// options: --runs=2000
#include <assert.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static atomic_bool closed;

static void on_expiry(union sigval value) {
    (void)value;
    assert(!closed);
}

int main(void) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_expiry};
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000000}, NULL);
    assert(timer_delete(timer) == 0);
#ifndef FIXED
    closed = 1;
#endif
    usleep(1000);
}
