// An old program's main is void, so it has no status to fail with.
// expect: clean
// cflags: -Wno-main-return-type
#include <pthread.h>

__attribute__((noinline)) static int leave_a_value(void) {
    static volatile int value = 7;
    return value;
}

static void *work(void *unused) { return unused; }

void main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    leave_a_value();
}
