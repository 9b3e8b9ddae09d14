// Only load buffering lets both loads see 1, and rf does not have it. So it advises relaxed, with a flag on each of the
// four, and none on the count beside them.
// expect: orders
// variant: -O0
// summary: [.orders[].load_buffering] == [true, true, true, true, false]
#include <assert.h>
#include <pthread.h>

static int left, right, seen_left, rounds;

static void *other(void *unused) {
    seen_left = __atomic_load_n(&left, __ATOMIC_ACQUIRE); // weakest: relaxed
    __atomic_store_n(&right, 1, __ATOMIC_RELEASE);        // weakest: relaxed
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, other, NULL);
    int seen_right = __atomic_load_n(&right, __ATOMIC_ACQUIRE); // weakest: relaxed
    __atomic_store_n(&left, 1, __ATOMIC_RELEASE);               // weakest: relaxed
    pthread_join(thread, NULL);
    __atomic_fetch_add(&rounds, 1, __ATOMIC_SEQ_CST); // weakest: relaxed
    assert(!seen_left || !seen_right);
}
