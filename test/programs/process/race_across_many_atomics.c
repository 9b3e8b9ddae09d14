// Between two accesses to one slot lie so many others that rf has packed what it knew of it.
// expect: data-race
// fixed: -DORDER=memory_order_release
// options: --long=whole --runs=4
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifndef ORDER
#define ORDER memory_order_relaxed
#endif

enum { SLOTS = 150000, FAULTY = 777 };
static struct {
    atomic_long is_full;
    long value;
} slots[SLOTS];
static atomic_int is_done;

static void *fill(void *unused) {
    for (int i = 0; i < SLOTS; i++) {
        slots[i].value = i;
        atomic_store_explicit(&slots[i].is_full, 1, i < FAULTY ? memory_order_release : ORDER);
    }
    atomic_store_explicit(&is_done, 1, memory_order_relaxed);
    return unused;
}

int main(void) {
    pthread_t filler;
    pthread_create(&filler, NULL, fill, NULL);
    while (!atomic_load_explicit(&is_done, memory_order_relaxed)) {
    }
    for (int i = 0; i <= FAULTY; i++)
        if (atomic_load_explicit(&slots[i].is_full, memory_order_acquire)) assert(slots[i].value == i);
    pthread_join(filler, NULL);
}
