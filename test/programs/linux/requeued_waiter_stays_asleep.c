// A broadcast moves a waiter to a second futex word, but nobody wakes that word, so the waiter never returns.
// expect: deadlock
// fixed: -DFIXED
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int sequence, lock;

static void *await_change(void *unused) {
    while (!sequence) syscall(SYS_futex, &sequence, FUTEX_WAIT_PRIVATE, 0, NULL);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, await_change, NULL);
    usleep(100000);
    sequence = 1;
    syscall(SYS_futex, &sequence, FUTEX_CMP_REQUEUE_PRIVATE, 0, (long)INT_MAX, &lock, 1);
#ifdef FIXED
    syscall(SYS_futex, &lock, FUTEX_WAKE_PRIVATE, INT_MAX);
#endif
    pthread_join(thread, NULL);
}
