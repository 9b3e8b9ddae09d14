// The audit and the transfer each run only while a busy counter holds one value, and must then overlap.
// expect: assertion
// options: --strategy=converge
// fixed: -DFIXED
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 3, ROUNDS = 40, MOMENT = 57 };
static atomic_int ticks, from, to, noise;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void guard(int (*action)(pthread_mutex_t *)) {
#ifdef FIXED
    action(&mutex);
#endif
}

static void *work(void *arg) {
    for (int round = 0; round < ROUNDS; round++) {
        ticks++;
        if (ticks == MOMENT) {
            guard(pthread_mutex_lock);
            from--;
            to++;
            guard(pthread_mutex_unlock);
        }
        ticks++;
        for (int i = 0; i < 4; i++) noise++;
        if (ticks == MOMENT) {
            guard(pthread_mutex_lock);
            assert(from + to == 0);
            guard(pthread_mutex_unlock);
        }
    }
    return arg;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
