// A bounded queue for many producers with a turn number in each slot. While one producer has claimed a slot and
// not filled it, pop says "empty" although a later push has already returned. The fix waits for that slot.
// expect: not-linearizable
// fixed: -DFIXED
#include <rf/rf.h>
#include <stdatomic.h>

enum { SLOTS = 64 };
struct ring {
    atomic_long head, tail, filled[SLOTS];
    long items[SLOTS];
};

static void *create(void) { return calloc(1, sizeof(struct ring)); }

static long push(void *object, long item) {
    struct ring *ring = object;
    long slot = ring->tail++;
    ring->items[slot] = item;
    ring->filled[slot] = 1;
    return 0;
}

static long pop(void *object, long unused) {
    struct ring *ring = object;
    for (;;) {
        long slot = ring->head;
#ifdef FIXED
        if (slot == ring->tail) return -1;
        while (!ring->filled[slot]) {
        }
#else
        if (!ring->filled[slot]) return -1;
#endif
        if (atomic_compare_exchange_strong(&ring->head, &slot, slot + 1)) return ring->items[slot];
    }
}

int main(void) {
    static const struct rf_operation operations[] = {{"push", push}, {"pop", pop, .keys = 1}};
    rf_check_linearizable(create, free, operations, 2);
}
