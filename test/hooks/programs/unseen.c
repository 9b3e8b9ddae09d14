// Programs for --uninstrumented. The argument names one; those called right_* have no fault.
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SEPARATE __attribute__((noinline))

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static char *volatile text;
static volatile long count;
static atomic_int flag;

static void in_two(void *(*first)(void *), void *(*second)(void *)) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, first, NULL);
    pthread_create(&threads[1], NULL, second, NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

SEPARATE static void take_both(pthread_mutex_t *outer, pthread_mutex_t *inner) {
    pthread_mutex_lock(outer);
    pthread_mutex_lock(inner);
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
    count++;
}
static void *forwards(void *unused) { return take_both(&left, &right), unused; }
static void *backwards(void *unused) { return take_both(&right, &left), unused; }

static void *release(void *unused) {
    if (text) free(text);
    text = NULL;
    return unused;
}

static void *measure(void *unused) {
    char *own = text;
    if (own) count = (long)strlen(own);
    return unused;
}

static void *use_after_unlock(void *unused) {
    pthread_mutex_lock(&left);
    int is_there = text != NULL;
    pthread_mutex_unlock(&left);
    if (is_there) count = (unsigned char)*text;
    return unused;
}

static void *drop_under_lock(void *unused) {
    pthread_mutex_lock(&left);
    text = NULL;
    pthread_mutex_unlock(&left);
    return unused;
}

static void *expect_zero(void *unused) {
    assert(count == 0);
    return unused;
}

static void change_after_start(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, expect_zero, NULL);
    count = 1;
    pthread_join(thread, NULL);
}

static void *publish(void *unused) {
    sleep(30);
    memcpy(text, "new", sizeof "new");
    flag = 1;
    return unused;
}

static void *spin_and_read(void *unused) {
    while (!flag) continue;
    assert(strcmp(text, "text") != 0);
    return unused;
}

// To rf each turn looks like the last, but the loop ends, and long before the other thread's patience does.
static void *count_up(void *unused) {
    for (int more = 1; more;) {
        pthread_mutex_lock(&left);
        more = ++count < 3000;
        pthread_mutex_unlock(&left);
    }
    pthread_cond_signal(&changed);
    return unused;
}

static void *await_count(void *unused) {
    struct timespec deadline = {.tv_sec = time(NULL) + 60};
    pthread_mutex_lock(&left);
    while (count < 3000) assert(pthread_cond_timedwait(&changed, &left, &deadline) == 0);
    pthread_mutex_unlock(&left);
    return unused;
}

static void (*volatile in_table)(void *) = free;

void run(const char *name) {
    text = strdup("text");
    if (!strcmp(name, "lock_order")) in_two(forwards, backwards);
    if (!strcmp(name, "freed_twice")) in_two(release, release);
    if (!strcmp(name, "freed_and_measured")) in_two(measure, release);
    if (!strcmp(name, "used_after_unlock")) in_two(use_after_unlock, drop_under_lock);
    if (!strcmp(name, "changed_after_start")) change_after_start();
    if (!strcmp(name, "right_order")) in_two(forwards, forwards);
    if (!strcmp(name, "right_spin")) in_two(spin_and_read, publish);
    if (!strcmp(name, "right_count")) in_two(await_count, count_up);
    assert(in_table == free);
}

int main(int argc, char **argv) {
    void (*chosen)(const char *) = argc > 2 ? (void (*)(const char *))dlsym(dlopen(argv[2], RTLD_LAZY), "run") : run;
    chosen(argv[1]);
}
