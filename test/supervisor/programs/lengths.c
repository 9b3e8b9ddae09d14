/* Long executions of several kinds; the argument names one. */
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_long total, reported;
static atomic_int stop, failures;
static unsigned long history, plain;

static void work(long rounds) {
    while (rounds-- && !atomic_load_explicit(&stop, memory_order_relaxed))
        atomic_fetch_add_explicit(&total, 1, memory_order_relaxed);
}

static void in_two_threads(void *(*body)(void *), unsigned seconds) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, body, (void *)i);
    if (seconds) stop = !sleep(seconds);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

static void *endless(void *self) { return work(-1), self; }
static void *counted(void *self) { return work(1000000), self; }
static void *watch(void *self) { return sleep(30), abort(), self; }

static void *lose_at_end(void *self) {
    work(getenv("TIMED") ? -1 : 1000000);
    reported = reported + 1;
    return self;
}

static void *until_clock_says(void *self) {
    for (time_t end = time(NULL) + 60; time(NULL) < end;) work(10);
    return self;
}

/* As a test framework does, it prints a failed check and goes on. One order of the first steps fails it. */
static void *complain(void *self) {
    for (int i = 0; i < 3; i++) {
        pthread_mutex_lock(&lock);
        if ((history = history * 2 + (self != NULL)) == 0x2c) failures += fputs("Failure\n", stderr) >= 0;
        pthread_mutex_unlock(&lock);
    }
    return counted(self);
}

static void *race_in_middle(void *self) {
    for (int i = 0; i < 500000; i++, work(1))
        if (i == 400000) plain++;
    return self;
}

static void *spin_at_end(void *self) {
    counted(self);
    while (!stop) continue;
    return self;
}

/* Each branch would add to the file and the pipe, if it could. */
static int file, ends[2];
static void *write_at_end(void *self) {
    work(300000);
    reported++;
    assert(write(file, "x", 1) == 1 && write(ends[1], "x", 1) == 1);
    return self;
}

/* What it leaves in `history` depends on every switch between threads, and on the time. */
static void *mix(void *self) {
    static _Atomic(long *) box;
    for (long i = 0; i < 60000; i++) {
        long seen = atomic_load_explicit(&total, memory_order_acquire), *own = malloc(sizeof *own);
        atomic_compare_exchange_weak_explicit(&total, &seen, seen + i, memory_order_release, memory_order_relaxed);
        *own = seen;
        free(atomic_exchange(&box, own));
        pthread_mutex_lock(&lock);
        history = history * 31 + (unsigned long)seen + (self != NULL);
        if (i % 1000 == 0) pthread_cond_signal(&changed);
        pthread_mutex_unlock(&lock);
        if (i % 777 == 0) usleep(10);
        if (i % 333 == 0) sched_yield();
    }
    return self;
}

int main(int argc, char **argv) {
    const char *kind = argc > 1 ? argv[1] : "";
    pthread_t watchdog;
    char bytes[4];
    if (!strcmp(kind, "endless")) in_two_threads(endless, 0);
    if (!strcmp(kind, "clock")) in_two_threads(until_clock_says, 0);
    if (!strcmp(kind, "complain")) in_two_threads(complain, 0);
    if (!strcmp(kind, "race")) in_two_threads(race_in_middle, 0);
    if (!strcmp(kind, "spin")) in_two_threads(spin_at_end, 0);
    if (!strcmp(kind, "watchdog")) {
        pthread_create(&watchdog, NULL, watch, NULL);
        in_two_threads(counted, 0);
    } else if (!strcmp(kind, "throughput")) {
        in_two_threads(endless, 2);
        assert(total > 3000000);
    } else if (!strcmp(kind, "lose")) {
        in_two_threads(lose_at_end, getenv("TIMED") ? 2 : 0);
        assert(reported == 2);
    } else if (!strcmp(kind, "write")) {
        file = open("written", O_RDWR | O_CREAT | O_TRUNC, 0600);
        assert(file >= 0 && !pipe(ends));
        in_two_threads(write_at_end, 0);
        assert(pread(file, bytes, sizeof bytes, 0) == 2 && read(ends[0], bytes, sizeof bytes) == 2);
    } else if (!strcmp(kind, "mix")) {
        in_two_threads(mix, 0);
        assert(history * 0x9e3779b97f4a7c15UL >> 61);
    }
    return failures;
}
