// A failed try is no class of its own, however the compiler has arranged the loop: three sections have 3! orders.
// expect: clean
// options: --strategy=systematic
// summary: .complete and .proof.graphs == 6
// variant: -O0
// variant: -O2 -DTICKET
// variant: -DTRY
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static atomic_int taken, next, serving;
static long sum;

static void *add(void *arg) {
#ifdef TICKET
    int ticket = atomic_fetch_add_explicit(&next, 1, memory_order_relaxed);
    while (atomic_load_explicit(&serving, memory_order_acquire) != ticket) __builtin_ia32_pause();
    sum += (long)arg;
    atomic_store_explicit(&serving, ticket + 1, memory_order_release);
#elif defined TRY
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    while (pthread_mutex_trylock(&mutex)) sched_yield();
    sum += (long)arg;
    pthread_mutex_unlock(&mutex);
#else
    while (atomic_exchange_explicit(&taken, 1, memory_order_acquire)) sched_yield();
    sum += (long)arg;
    atomic_store_explicit(&taken, 0, memory_order_release);
#endif
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, add, (void *)(i + 1));
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    assert(sum == 6);
}
