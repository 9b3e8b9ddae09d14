// The private expedited membarrier fails with EPERM until the process has registered for it.
// expect: clean
#include <assert.h>
#include <errno.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static long membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0); }

static void *fence_all(void *unused) {
    assert(membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) == -1 && errno == EPERM);
    assert(!membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED));
    assert(!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED));
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, fence_all, NULL);
    pthread_join(thread, NULL);
}
