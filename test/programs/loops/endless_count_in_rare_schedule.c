// In one schedule the reader sees three values in a row, and then waits for ever, counting its turns in memory.
// expect: timeout
// options: --timeout=0.3
#include <pthread.h>
#include <stdatomic.h>

static atomic_int stage;
static volatile unsigned long turns;
static volatile int released;

static void *advance(void *arg) {
    stage = 1, stage = 2, stage = 3;
    return arg;
}

int main(void) {
    pthread_t t;
    pthread_create(&t, NULL, advance, NULL);
    int first = stage, second = stage, third = stage;
    pthread_join(t, NULL);
    if (first == 1 && second == 2 && third == 3)
        while (!released) turns++;
}
