// An asymmetric grace period: readers use no fence, and the writer makes up for it with membarrier. It then forgets to
// wait for a reader that is inside.
// expect: use-after-free
// fixed: -DFIXED
#include <linux/membarrier.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int *_Atomic current;
static atomic_int inside;

static void barrier(void) { syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0); }

static void *read_once(void *seen) {
    atomic_store_explicit(&inside, 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    *(int *)seen = *atomic_load_explicit(&current, memory_order_acquire);
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&inside, 0, memory_order_relaxed);
    return NULL;
}

int main(void) {
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
    current = calloc(1, sizeof(int));
    int seen;
    pthread_t reader;
    pthread_create(&reader, NULL, read_once, &seen);
    int *old = atomic_exchange(&current, calloc(1, sizeof(int)));
    barrier();
#ifdef FIXED
    while (atomic_load_explicit(&inside, memory_order_relaxed)) continue;
#endif
    barrier();
    free(old);
    pthread_join(reader, NULL);
    return seen;
}
