// The timer slack and the priorities belong to a thread, which inherits them and can be asked by its id.
// expect: clean
// isolation: rewind
#define _GNU_SOURCE
#include <assert.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OF_THREAD = 1, BEST_EFFORT = 2 << 13, NICEST = 19 };

struct attributes {
    uint32_t size, policy;
    uint64_t flags;
    int32_t niceness;
    uint32_t priority;
    uint64_t times[3];
};

static void *change_own(void *unused) {
    assert(prctl(PR_GET_TIMERSLACK) == 7000 && !prctl(PR_SET_TIMERSLACK, 9000L) && prctl(PR_GET_TIMERSLACK) == 9000);
    assert(!prctl(PR_SET_TIMERSLACK, 0L) && prctl(PR_GET_TIMERSLACK) == 7000);
    assert(syscall(SYS_ioprio_get, OF_THREAD, gettid()) == BEST_EFFORT + 5);
    assert(!syscall(SYS_ioprio_set, OF_THREAD, gettid(), BEST_EFFORT + 6));
    assert(syscall(SYS_ioprio_get, OF_THREAD, 0) == BEST_EFFORT + 6);

    struct attributes wanted = {.size = sizeof wanted, .policy = SCHED_BATCH, .niceness = NICEST}, got;
    assert(!syscall(SYS_sched_setattr, gettid(), &wanted, 0) && !syscall(SYS_sched_getattr, 0, &got, sizeof got, 0));
    assert(got.policy == SCHED_BATCH && got.niceness == NICEST && getpriority(PRIO_PROCESS, 0) == NICEST);

    struct __user_cap_data_struct capabilities[2];
    assert(
        !syscall(SYS_capget, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, gettid()}, capabilities));
    assert(getpgid(gettid()) == getpgid(0) && !prlimit(gettid(), RLIMIT_NOFILE, NULL, &(struct rlimit){0}));
    return unused;
}

int main(void) {
    assert(!prctl(PR_SET_TIMERSLACK, 7000L) && !syscall(SYS_ioprio_set, OF_THREAD, getpid(), BEST_EFFORT + 5));
    pthread_t thread;
    pthread_create(&thread, NULL, change_own, NULL);
    pthread_join(thread, NULL);
    assert(prctl(PR_GET_TIMERSLACK) == 7000 && syscall(SYS_ioprio_get, OF_THREAD, getpid()) == BEST_EFFORT + 5);
}
