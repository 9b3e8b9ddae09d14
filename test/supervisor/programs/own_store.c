/* Each thread stores, reads its own store back with seq_cst, and then misses the other's. With -DRELAXED, the second
 * load is relaxed, and every wording of the model allows that. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifdef RELAXED
#define ORDER memory_order_relaxed
#else
#define ORDER memory_order_seq_cst
#endif

static atomic_int flags[2];

static void *enter(void *side) {
    atomic_store_explicit(&flags[side != NULL], 1, memory_order_relaxed);
    return atomic_load(&flags[side != NULL]) && !atomic_load_explicit(&flags[!side], ORDER) ? flags : NULL;
}

int main(void) {
    void *other;
    pthread_t thread;
    pthread_create(&thread, NULL, enter, flags);
    void *own = enter(NULL);
    pthread_join(thread, &other);
    assert(!own || !other);
}
