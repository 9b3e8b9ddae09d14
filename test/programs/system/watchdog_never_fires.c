// The thread that waits for a SIGEV_THREAD timer is not the program's, so it need not run instrumented code.
// expect: clean
// alone: yes
#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

static void on_expiry(union sigval value) {
    (void)value;
    abort();
}

int main(void) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_expiry};
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    assert(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = 30}, NULL) == 0);
    assert(timer_delete(timer) == 0);
}
