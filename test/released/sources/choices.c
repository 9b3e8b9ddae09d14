/* A case for each question that a schedule answers, and for each sort of step that a campaign learns. */
#include "cases.h"

#include <errno.h>
#include <rf/rf.h>
#include <semaphore.h>
#include <time.h>

#define LOAD(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define STORE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static atomic_int x, y;
static int counter, ready;

static void store_forwards(void) {
    STORE(x, 1);
    STORE(y, 2);
}
static void store_backwards(void) {
    STORE(y, 1);
    STORE(x, 2);
}
static void load_backwards(void) {
    if (LOAD(y)) assert(LOAD(x));
}
static void stale_read(void) { together(store_forwards, load_backwards); }

static void early_store(void) {
    together(store_forwards, store_backwards);
    assert(x == 2 || y == 2);
}

static void try_once(void) { atomic_compare_exchange_weak(&x, &(int){0}, 1); }
static void spurious_fail(void) {
    together(try_once, try_once);
    assert(x);
}

static void wait_once(void) {
    pthread_mutex_lock(&mutex);
    if (!ready) pthread_cond_wait(&condition, &mutex);
    assert(ready);
    pthread_mutex_unlock(&mutex);
}
static void announce(void) {
    pthread_mutex_lock(&mutex);
    ready = 1;
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
}
static void spurious_wake(void) { together(wait_once, announce); }

static void queue_up(void) {
    pthread_mutex_lock(&mutex);
    int ticket = x++;
    pthread_cond_wait(&condition, &mutex);
    assert(ticket == y);
    y++;
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
}
static void waiter(void) {
    pthread_t one = start(queue_up), other = start(queue_up);
    while (x < 2) continue;
    announce();
    pthread_join(one, NULL);
    pthread_join(other, NULL);
}

static void add_chosen(void) { x += (int)rf_choose(4); }
static void choose(void) {
    together(add_chosen, add_chosen);
    assert(x != 5);
}

static void wait_briefly(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += 1000000;
    if (deadline.tv_nsec >= 1000000000) deadline.tv_sec++, deadline.tv_nsec -= 1000000000;
    pthread_mutex_lock(&mutex);
    while (!ready) assert(pthread_cond_timedwait(&condition, &mutex, &deadline) != ETIMEDOUT);
    pthread_mutex_unlock(&mutex);
}
static void timed_wait(void) { together(wait_briefly, announce); }

static void bump(void) { counter++; }
static void points(void) {
    together(bump, bump);
    assert(counter == 2);
}

static void hold(void) {
    pthread_mutex_lock(&mutex);
    counter++;
    pthread_mutex_unlock(&mutex);
}
static void try_lock(void) {
    assert(!pthread_mutex_trylock(&mutex));
    pthread_mutex_unlock(&mutex);
}
static void unlock_points(void) { together(hold, try_lock); }

static void bump_both(void) {
    counter++;
    x = x + 1;
}
static void passed_race(void) {
    together(bump_both, bump_both);
    assert(x == 2);
}

static pthread_barrier_t barrier;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t semaphore;
static void use_every_lock(void) {
    pthread_barrier_wait(&barrier);
    sem_wait(&semaphore);
    pthread_rwlock_rdlock(&rwlock);
    x = x + 1;
    pthread_rwlock_unlock(&rwlock);
    sem_post(&semaphore);
}
static void other_locks(void) {
    pthread_barrier_init(&barrier, NULL, 2);
    sem_init(&semaphore, 0, 2);
    together(use_every_lock, use_every_lock);
    assert(x == 2);
}

static void double_it(void) { x = 2 * x; }
static void add_three(void) { x = x + 3; }
static void outcome(void) {
    x = 1;
    together(double_it, add_three);
    printf("x=%d\n", x);
}

MAIN(CASE(stale_read), CASE(early_store), CASE(spurious_fail), CASE(spurious_wake), CASE(waiter), CASE(choose),
     CASE(timed_wait), CASE(points), CASE(unlock_points), CASE(passed_race), CASE(other_locks), CASE(outcome))
