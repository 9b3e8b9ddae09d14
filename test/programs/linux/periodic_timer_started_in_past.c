// A periodic timerfd whose absolute first expiry lies 10.5 periods back counts the 11 expiries that it missed, and
// keeps its phase.
// expect: clean
#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

static void *tick(void *unused) {
    struct itimerspec setting = {.it_interval.tv_sec = 100};
    int timer = timerfd_create(CLOCK_REALTIME, 0);
    uint64_t count;
    clock_gettime(CLOCK_REALTIME, &setting.it_value);
    setting.it_value.tv_sec -= 1050;
    timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, NULL);
    assert(read(timer, &count, sizeof count) == sizeof count && count == 11);
    timerfd_gettime(timer, &setting);
    assert(setting.it_value.tv_sec <= 50);
    close(timer);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, tick, NULL);
    pthread_join(thread, NULL);
}
