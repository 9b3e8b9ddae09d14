/* Forty million operations of the kind that the argument names, in two threads. They share one processor, as under rf,
 * so that no tool pays for moving cache lines. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { EACH = 20000000 };
static atomic_long value;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

#define REPEAT(name, operations, body)                                                                                 \
    for (long i = strcmp(kind, name) ? EACH : 0; i < EACH; i += (operations)) (body)

static void *work(void *kind) {
    REPEAT("update", 1, value++);
    REPEAT("relaxed-update", 1, atomic_fetch_add_explicit(&value, 1, memory_order_relaxed));
    REPEAT(
        "message", 2,
        (atomic_store_explicit(&value, i, memory_order_release), atomic_load_explicit(&value, memory_order_acquire)));
    REPEAT(
        "relaxed-message", 2,
        (atomic_store_explicit(&value, i, memory_order_relaxed), atomic_load_explicit(&value, memory_order_relaxed)));
    REPEAT("load", 1, atomic_load_explicit(&value, memory_order_acquire));
    REPEAT("lock", 1, (pthread_mutex_lock(&lock), pthread_mutex_unlock(&lock)));
    return NULL;
}

int main(int argc, char **argv) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_t thread;
    pthread_create(&thread, NULL, work, argv[argc - 1]);
    work(argv[argc - 1]);
    pthread_join(thread, NULL);
}
