// A reference count: taking a reference needs no order, dropping one releases, and the last drop acquires by a fence.
// expect: orders
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct shared {
    atomic_int references;
    int text;
};

static void *read_and_drop(void *argument) {
    struct shared *shared = argument;
    assert(shared->text == 7);
    if (atomic_fetch_sub_explicit(&shared->references, 1, memory_order_release) == 1) { // weakest: release
        atomic_thread_fence(memory_order_seq_cst);                                      // weakest: acquire
        free(shared);
    }
    return NULL;
}

int main(void) {
    struct shared *shared = calloc(1, sizeof *shared);
    shared->text = 7;
    pthread_t thread;
    atomic_fetch_add_explicit(&shared->references, 2, memory_order_seq_cst); // weakest: relaxed
    pthread_create(&thread, NULL, read_and_drop, shared);
    read_and_drop(shared);
    pthread_join(thread, NULL);
}
