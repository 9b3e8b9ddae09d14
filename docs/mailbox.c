// Relaxed atomics do not order the write of the letter before its read.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static int letter;
static atomic_int full;

static void *send(void *unused) {
    letter = 42;
    atomic_store_explicit(&full, 1, memory_order_relaxed);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, send, NULL);
    if (atomic_load_explicit(&full, memory_order_relaxed)) assert(letter == 42);
    pthread_join(thread, NULL);
}
