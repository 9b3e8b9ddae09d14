// The second of two adjacent records is written after the flag that publishes both. Optimized code has one hook for
// neighbours, which must not reach across the flag.
// expect: data-race
// options: --volatile=atomic
// fixed: -DFIXED
#include <pthread.h>
#include <sched.h>

struct record {
    long key, value;
} records[2], first = {1, 2}, second = {3, 4};
static volatile int ready;
long total;

static void *publish(void *unused) {
    records[0] = first;
#ifdef FIXED
    records[1] = second;
    ready = 1;
#else
    ready = 1;
    records[1] = second;
#endif
    return unused;
}

int main(void) {
    pthread_t publisher;
    pthread_create(&publisher, NULL, publish, NULL);
    while (!ready) sched_yield();
    total = records[1].value;
    pthread_join(publisher, NULL);
}
