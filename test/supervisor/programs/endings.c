/* Ends at once in most schedules. In one, main does what its argument names. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_int stage, released;
static atomic_long total;
static volatile unsigned long turns;

static void *advance(void *unused) {
    stage = 1, stage = 2;
    return unused;
}

static void *work_until_released(void *unused) {
    while (!released) total++;
    return unused;
}

/* Only the first process to get here finds the file missing. */
static int is_first(void) {
    if (!access("seen", F_OK)) return 0;
    fclose(fopen("seen", "w"));
    return 1;
}

static void act(const char *name) {
    if (!strcmp(name, "count"))
        while (!released) total++;
    if (!strcmp(name, "long") || !strcmp(name, "late"))
        while (!released && ++total < 1000000) continue;
    if (!strcmp(name, "late")) assert(released);
    if (!strcmp(name, "compute"))
        for (unsigned long i = 0; i < 100000000; i++) turns += i;
    if (!strcmp(name, "announced") && !is_first()) fclose(fopen("again", "w"));
    if (!strcmp(name, "blind") || !strcmp(name, "announced"))
        for (;;) turns++;
    if (!strcmp(name, "sleep")) {
        pthread_t worker;
        pthread_create(&worker, NULL, work_until_released, NULL);
        sleep(600);
        released = 1;
        pthread_join(worker, NULL);
    }
    if (!strcmp(name, "once")) assert(!is_first());
    if (!strcmp(name, "otherwise")) is_first() ? abort() : exit(3);
    if (!strcmp(name, "braces")) assert((int){0});
}

int main(int argc, char **argv) {
    pthread_t thread;
    pthread_create(&thread, NULL, advance, NULL);
    int first = stage, second = stage;
    pthread_join(thread, NULL);
    if (!strcmp(argv[argc - 1], "verbose")) printf("%*d\n", 1100000, first);
    if (first == 1 && second == 2) act(argv[argc - 1]);
}
