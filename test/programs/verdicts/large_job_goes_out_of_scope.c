// A function starts a thread on a job that is its own local, and returns. The thread reads the far end of the job.
// expect: data-race
// fixed: -DFIXED
// variant: -DVARIABLE
// variant: -DVARIABLE -O0
#include <pthread.h>

enum { NUMBERS = 200 };

static pthread_t thread;
static volatile int length = NUMBERS, last;

static void *read_last(void *job) {
    last = ((int *)job)[NUMBERS - 1];
    return NULL;
}

__attribute__((noinline)) static void start(void) {
#ifdef VARIABLE
    int job[length];
#else
    int job[NUMBERS];
#endif
    job[NUMBERS - 1] = 7;
    pthread_create(&thread, NULL, read_last, job);
#ifdef FIXED
    pthread_join(thread, NULL);
#endif
}

int main(void) {
    start();
#ifndef FIXED
    pthread_join(thread, NULL);
#endif
}
