// A timer thread sleeps until its deadline on a clock that counts hundredths of a second, but fires only when
// the clock is past it, so for one tick of each timer it recomputes its next deadline over and over. That must cost
// next to nothing. Afterwards two threads log to one history, and one of its orders fails the assertion.
// expect: assertion
// options: --time=40
// fixed: -DFIXED
// cflags: -O0
#include <assert.h>
#include <limits.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum { TIMERS = 100, ENTRIES = 6 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned history;

static long ticks(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 100 + now.tv_nsec / 10000000;
}

static int has_passed(const long *due, long now) { return *due < now; }

static void log_as(unsigned who) {
    for (int i = 0; i < ENTRIES; i++) {
        pthread_mutex_lock(&lock);
        history = history * 2 + who;
        pthread_mutex_unlock(&lock);
    }
}

static void *logger(void *arg) { return log_as(1), arg; }

static struct {
    long due, earliest;
} wheel;

static void *timers(void *arg) {
    for (int i = 0; i < TIMERS; i++) {
        pthread_mutex_lock(&lock);
        wheel.due = wheel.earliest = ticks() + 1;
        for (;;) {
            long now = ticks();
            if (now < wheel.earliest) {
                usleep(10000);
                continue;
            }
            wheel.earliest = LONG_MAX;
            if (has_passed(&wheel.due, now)) break;
            wheel.earliest = wheel.due;
        }
        pthread_mutex_unlock(&lock);
    }
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, timers, NULL);
    pthread_join(thread, NULL);
    pthread_create(&thread, NULL, logger, NULL);
    log_as(0);
    pthread_join(thread, NULL);
#ifndef FIXED
    assert(history != 0x5a6);
#endif
}
