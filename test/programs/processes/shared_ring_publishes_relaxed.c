// A child hands its parent a value through a shared mapping, and publishes it with relaxed order.
// expect: assertion
// options: --runs=200
// model: c11
// fixed: -DFIXED
#include <assert.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef FIXED
#define PUBLISH memory_order_release
#else
#define PUBLISH memory_order_relaxed
#endif
struct slot {
    atomic_int value, full;
};

int main(void) {
    struct slot *slot = mmap(NULL, sizeof *slot, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fork() == 0) {
        atomic_store_explicit(&slot->value, 42, memory_order_relaxed);
        atomic_store_explicit(&slot->full, 1, PUBLISH);
        _exit(0);
    }
    while (!atomic_load_explicit(&slot->full, memory_order_acquire)) {
    }
    assert(atomic_load_explicit(&slot->value, memory_order_relaxed) == 42);
    wait(NULL);
}
