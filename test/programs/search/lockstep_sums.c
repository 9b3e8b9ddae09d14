// Two threads each add the other's total to their own six times. Only strict alternation gives the largest total,
// 377, which is one more than the table that it indexes allows.
// expect: assertion
// fixed: -DFIXED
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifdef FIXED
#define TABLE_SIZE 378
#else
#define TABLE_SIZE 377
#endif
static atomic_int totals[2] = {1, 1};

static int peek(long which) { return atomic_load_explicit(&totals[which], memory_order_relaxed); }

static void *accumulate(void *arg) {
    long me = (long)arg;
    for (int round = 0; round < 6; round++)
        atomic_store_explicit(&totals[me], peek(me) + peek(1 - me), memory_order_relaxed);
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, accumulate, (void *)i);
    assert(peek(0) < TABLE_SIZE && peek(1) < TABLE_SIZE);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
