// Many threads wait for one mutex. Some give up at a deadline, and one is cancelled while it waits, which does not end
// that wait. Each of the others gets its turn.
// expect: clean
// isolation: rewind
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { THREADS = 60, EACH_TIMED = 7 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int inside, gave_up;
static int turns;

static void *contend(void *id) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if ((long)id % EACH_TIMED ? pthread_mutex_lock(&lock) : pthread_mutex_timedlock(&lock, &deadline)) {
        gave_up++;
        return NULL;
    }
    assert(inside++ == 0);
    turns++;
    inside--;
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    pthread_mutex_lock(&lock);
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, contend, (void *)i);
    pthread_cancel(threads[THREADS - 2]);
    nanosleep(&(struct timespec){.tv_nsec = 999999999}, NULL);
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    assert(turns + gave_up == THREADS);
}
