// Only a turn that fails reads `hint`, and the write comes once the loop has ended. Leaving such turns out hides it.
// expect: data-race
// options: --strategy=systematic
// fixed: -DORDER=memory_order_seq_cst
#include <pthread.h>
#include <stdatomic.h>

#ifndef ORDER
#define ORDER memory_order_relaxed
#endif
static atomic_int go, left;
static volatile int hint;

static void *wait_for_go(void *arg) {
    while (!atomic_load(&go)) (void)hint;
    atomic_store_explicit(&left, 1, ORDER);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_go, NULL);
    atomic_store(&go, 1);
    if (atomic_load_explicit(&left, ORDER)) hint = 1;
    pthread_join(thread, NULL);
}
