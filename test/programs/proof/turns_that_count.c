// A turn that leaves anything behind is no wait, wherever that is kept. Each loop here can fail three times.
// expect: assertion
// options: --strategy=systematic
// variant: -O0
// variant: -O2 -DIN_MEMORY
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int go;
static unsigned kept = 1;

static void *open_gate(void *arg) {
    atomic_store_explicit(&go, 1, memory_order_relaxed);
    return arg;
}

__attribute__((noinline)) static void back_off(unsigned *delay) { *delay = *delay < 8 ? 2 * *delay : 8; }

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, open_gate, NULL);
#ifdef IN_MEMORY
    while (!atomic_load_explicit(&go, memory_order_relaxed)) back_off(&kept);
    unsigned delay = kept;
#else
    unsigned delay = 1;
    while (!atomic_load_explicit(&go, memory_order_relaxed)) delay = delay < 8 ? 2 * delay : 8;
#endif
    assert(delay < 8);
    pthread_join(thread, NULL);
}
