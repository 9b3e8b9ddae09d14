// A queue for one producer and one consumer, all of it atomic, that publishes its tail with relaxed order: the
// consumer can take a slot's old content. With release it is right, as long as each role keeps to one thread.
// expect: not-linearizable
// model: c11
// fixed: -DFIXED
#include <rf/rf.h>
#include <stdatomic.h>

#ifdef FIXED
#define PUBLISH memory_order_release
#else
#define PUBLISH memory_order_relaxed
#endif
struct pipe {
    atomic_long tail, items[64];
    long head;
};

static void *create(void) { return calloc(1, sizeof(struct pipe)); }

static long put(void *object, long item) {
    struct pipe *pipe = object;
    long tail = atomic_load_explicit(&pipe->tail, memory_order_relaxed);
    atomic_store_explicit(&pipe->items[tail], item, memory_order_relaxed);
    atomic_store_explicit(&pipe->tail, tail + 1, PUBLISH);
    return 0;
}

static long get(void *object, long unused) {
    struct pipe *pipe = object;
    if (pipe->head == atomic_load_explicit(&pipe->tail, memory_order_acquire)) return -1;
    return atomic_load_explicit(&pipe->items[pipe->head++], memory_order_relaxed);
}

int main(void) {
    static const struct rf_operation operations[] = {{"put", put, .role = 1}, {"get", get, .keys = 1, .role = 2}};
    rf_check_linearizable(create, free, operations, 2);
}
