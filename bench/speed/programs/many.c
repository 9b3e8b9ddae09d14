/* many WHAT COUNT: an execution with very many threads, objects or megabytes. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 3 };

static long count, total;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_long shared;
static void *objects;

static void *contend(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        total += atomic_fetch_add_explicit(&shared, 1, memory_order_relaxed) >= 0; /* a step while it is held */
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *add(void *unused) {
    shared++;
    return unused;
}

static void *use_atomics(void *unused) {
    for (long i = 0; i < count; i++) ((atomic_long *)objects)[i]++;
    return unused;
}

static void *use_mutexes(void *unused) {
    for (pthread_mutex_t *first = objects, *mutex = first; mutex < first + count; mutex++) {
        pthread_mutex_lock(mutex);
        pthread_mutex_unlock(mutex);
    }
    return unused;
}

static void *use_half_of_heap(void *half) {
    long words = (count << 19) / (long)sizeof(long);
    volatile long *own = (long *)objects + (half ? words : 0);
    for (long i = 0; i < words; i++) own[i] += i;
    return NULL;
}

static void run(long thread_count, void *(*work)(void *)) {
    pthread_t *threads = calloc((size_t)thread_count, sizeof *threads);
    for (long i = 0; i < thread_count; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (long i = 0; i < thread_count; i++) pthread_join(threads[i], NULL);
    free(threads);
}

int main(int argc, char **argv) {
    assert(argc == 3);
    count = strtol(argv[2], NULL, 10);
    if (!strcmp(argv[1], "contenders")) {
        run(count, contend);
        assert(total == count * ROUNDS);
    } else if (!strcmp(argv[1], "successors")) {
        for (long i = 0; i < count; i++) {
            run(1, add);
            assert(shared == i + 1);
        }
    } else if (!strcmp(argv[1], "atomics")) {
        objects = calloc((size_t)count, sizeof(atomic_long));
        run(2, use_atomics);
    } else if (!strcmp(argv[1], "mutexes")) {
        objects = calloc((size_t)count, sizeof lock);
        run(2, use_mutexes);
    } else {
        assert(!strcmp(argv[1], "megabytes"));
        objects = memset(malloc((size_t)count << 20), 1, (size_t)count << 20);
        run(2, use_half_of_heap);
    }
}
