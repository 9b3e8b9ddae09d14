// Two threads each raise a flag and enter only if the other's is down. Nothing less than seq_cst keeps both from
// entering; the count of entries is read only after the joins.
// expect: orders
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int wants[2], entered;

static void *enter(void *argument) {
    long self = (long)argument;
    atomic_store_explicit(&wants[self], 1, memory_order_seq_cst);     // weakest: seq_cst
    if (!atomic_load_explicit(&wants[!self], memory_order_seq_cst))   // weakest: seq_cst
        atomic_fetch_add_explicit(&entered, 1, memory_order_seq_cst); // weakest: relaxed
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, enter, (void *)i);
    for (long i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    assert(atomic_load_explicit(&entered, memory_order_seq_cst) < 2); // weakest: relaxed
}
