// Each variant has a way to tell two identical threads apart, and fails only if the second one wins.
// expect: assertion
// options: --strategy=systematic
// variant: -DBY_SELF
// variant: -DBY_ID
// variant: -DBY_JOINING_ONE
// variant: -DBY_WHAT_CAME_BETWEEN
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int tickets, finished, between;
static long marks[2];

static void *draw(void *arg) {
    long ticket = atomic_fetch_add_explicit(&tickets, 1, memory_order_relaxed);
#if defined BY_SELF
    marks[ticket] = (long)pthread_self();
#elif defined BY_ID
    marks[ticket] = gettid();
#elif defined BY_JOINING_ONE
    if (!ticket) atomic_store_explicit(&finished, 1, memory_order_relaxed);
#elif defined BY_WHAT_CAME_BETWEEN
    assert(!ticket || atomic_load_explicit(&between, memory_order_relaxed));
#endif
    return (char *)arg + ticket;
}

int main(void) {
    pthread_t first, second;
    void *result = NULL;
    pthread_create(&first, NULL, draw, NULL);
#ifdef BY_WHAT_CAME_BETWEEN
    atomic_store_explicit(&between, 1, memory_order_relaxed);
#endif
    pthread_create(&second, NULL, draw, NULL);
#if defined BY_SELF || defined BY_ID || defined BY_JOINING_ONE || defined BY_WHAT_CAME_BETWEEN
    pthread_join(first, NULL);
#else
    pthread_join(first, &result);
#endif
#ifdef BY_JOINING_ONE
    assert(atomic_load_explicit(&finished, memory_order_relaxed));
#endif
    pthread_join(second, NULL);
    assert(!result && marks[0] <= marks[1]);
}
