// A timed wait adds five seconds and twenty milliseconds to the time of day, and does not carry the nanoseconds. In the
// last fiftieth of any second the deadline is invalid, and the wait fails at once.
// expect: assertion|sync-misuse
// fixed: -DFIXED
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <time.h>

enum { TIMEOUT_MS = 5020 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static bool have_frame;

static bool wait_for_frame(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += TIMEOUT_MS / 1000;
    deadline.tv_nsec += TIMEOUT_MS % 1000 * 1000000L;
#ifdef FIXED
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
#endif
    pthread_mutex_lock(&lock);
    while (!have_frame && pthread_cond_timedwait(&arrived, &lock, &deadline) == 0) {
    }
    bool got = have_frame;
    pthread_mutex_unlock(&lock);
    return got;
}

static void *camera(void *unused) {
    pthread_mutex_lock(&lock);
    have_frame = true;
    pthread_cond_signal(&arrived);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, camera, NULL);
    assert(wait_for_frame());
    pthread_join(thread, NULL);
    return 0;
}
