// In one schedule main waits for its child before closing the pipe that the child reads, and both hang for good.
// A campaign that spends nearly all of its time in that one execution must not pass.
// expect: timeout|deadlock
// options: --runs=200
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>

static atomic_int stage;

static void *advance(void *arg) {
    stage = 1, stage = 2;
    return arg;
}

int main(void) {
    FILE *child = popen("cat", "w");
    pthread_t t;
    pthread_create(&t, NULL, advance, NULL);
    int first = stage, second = stage;
    pthread_join(t, NULL);
    if (first == 1 && second == 2) wait(NULL);
    pclose(child);
}
