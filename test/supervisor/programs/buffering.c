/* Store buffering: both loads can see 0, under weak memory only. With an argument, that is a failure. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int left, right;
static int seen_left;

static void *other(void *unused) {
    atomic_store_explicit(&right, 1, memory_order_release);
    seen_left = atomic_load_explicit(&left, memory_order_acquire);
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    pthread_create(&thread, NULL, other, argv);
    atomic_store_explicit(&left, 1, memory_order_release);
    int seen_right = atomic_load_explicit(&right, memory_order_acquire);
    pthread_join(thread, NULL);
    printf("%d %d\n", seen_left, seen_right);
    assert(argc == 1 || seen_left || seen_right);
}
