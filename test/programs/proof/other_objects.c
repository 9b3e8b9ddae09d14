// A read-write lock, a semaphore, a futex, a barrier, a once flag and a choice all have a place in a graph.
// expect: clean
// options: --strategy=systematic --runs=200000 --time=60
// summary: .complete and .proof.graphs > 1
#include <assert.h>
#include <linux/futex.h>
#include <pthread.h>
#include <rf/rf.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static sem_t posted;
static atomic_int word;
static int base, value;

static void set_base(void) { base = 1; }

static void *write_value(void *arg) {
    pthread_once(&once, set_base);
    pthread_rwlock_wrlock(&lock);
    value = base + (int)rf_choose(2);
    pthread_rwlock_unlock(&lock);
    sem_post(&posted);
    while (!atomic_load(&word)) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0);
    pthread_barrier_wait(&barrier);
    return arg;
}

int main(void) {
    pthread_t thread;
    sem_init(&posted, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, write_value, NULL);
    pthread_once(&once, set_base);
    int was_posted = !sem_trywait(&posted);
    pthread_rwlock_rdlock(&lock);
    assert(value >= base * was_posted);
    pthread_rwlock_unlock(&lock);
    atomic_store(&word, 1);
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    pthread_barrier_wait(&barrier);
    assert(value);
    pthread_join(thread, NULL);
}
