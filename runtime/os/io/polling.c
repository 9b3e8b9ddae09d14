/* polling.c: poll, select, epoll and file locks. Each waits until the same call with no timeout finds something. */
#include "os/io/descriptors.h"
#include "os/signals/signals.h"
#include "os/snapshot.h"
#include "sched/execution.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/select.h>

static uint64_t deadline_after(const struct timespec *span) {
    if (!span) return RF_NEVER;
    return span->tv_sec || span->tv_nsec ? rf_deadline_in(rf_nanoseconds(span)) : RF_TRY;
}

static uint64_t deadline_after_milliseconds(int span) {
    return span < 0 ? RF_NEVER : span ? rf_deadline_in((uint64_t)span * RF_MILLISECOND) : RF_TRY;
}

/* Waits under the call's own signal mask, if it has one, and then makes `immediate`. */
static long await_any(const struct rf_kernel_wait *wait, uint64_t deadline, const uint64_t *mask,
                      const struct rf_system_call *immediate) {
    struct rf_thread *self = wait->call->self;
    uint64_t old_mask = mask ? rf_set_signal_mask(self, *mask) : 0;
    long result = rf_await_kernel(wait, NULL, deadline, RF_INTERRUPTIBLE);
    if (result != -EINTR) result = rf_pass(immediate);
    if (result > 0) rf_acquire_io(self, NULL);
    rf_close_io(self, result, result > 0 && immediate->number == SYS_epoll_pwait);
    if (mask) rf_set_signal_mask(self, old_mask);
    return result;
}

static bool poll_finds(const struct rf_kernel_wait *wait) {
    return rf_poll_now((const void *)wait->call->a[0], wait->call->a[1]) != 0;
}

static bool poll_is_outside(const struct rf_kernel_wait *wait) {
    const struct pollfd *entries = (const struct pollfd *)wait->call->a[0];
    for (long i = 0; i < wait->call->a[1]; i++)
        if (entries[i].fd >= 0 && rf_reaches_outside(rf_descriptor(entries[i].fd).conduit)) return true;
    return false;
}

long rf_sys_poll(struct rf_system_call *call) {
    bool precise = call->number == SYS_ppoll;
    const struct timespec *span = (const struct timespec *)call->a[2];
    if (precise && span && !rf_is_valid_timeout(span)) return -EINVAL;
    rf_touch_for_kernel(call->a[0], (size_t)call->a[1] * sizeof(struct pollfd));
    return await_any(
        &(struct rf_kernel_wait){poll_finds, poll_is_outside, call, -1, 0},
        precise ? deadline_after(span) : deadline_after_milliseconds((int)call->a[2]),
        precise ? (const uint64_t *)call->a[3] : NULL,
        &(struct rf_system_call){.number = SYS_ppoll, .a = {call->a[0], call->a[1], (long)&(struct timespec){0}}});
}

static int select_count(const struct rf_system_call *call) { return RF_MIN((int)call->a[0], FD_SETSIZE); }

static bool select_finds(const struct rf_kernel_wait *wait) {
    fd_set sets[3];
    int count = select_count(wait->call);
    for (int i = 0; i < 3; i++) {
        FD_ZERO(&sets[i]);
        if (wait->call->a[1 + i] && count > 0)
            memcpy(&sets[i], (const void *)wait->call->a[1 + i], rf_align_up((size_t)count, 64) / 8);
    }
    return rf_syscall(SYS_pselect6, count, &sets[0], &sets[1], &sets[2], &(struct timespec){0}) != 0;
}

static bool select_is_outside(const struct rf_kernel_wait *wait) {
    for (int i = 1; i <= 3; i++)
        for (int fd = 0; wait->call->a[i] && fd < select_count(wait->call); fd++)
            if (FD_ISSET(fd, (const fd_set *)wait->call->a[i]) && rf_reaches_outside(rf_descriptor(fd).conduit))
                return true;
    return false;
}

long rf_sys_select(struct rf_system_call *call) {
    bool precise = call->number == SYS_pselect6;
    long unit = precise ? 1 : RF_MICROSECOND;
    struct timespec *given = (struct timespec *)call->a[4], span = {0}; /* a timeval has the same layout */
    if (given && (given->tv_sec < 0 || given->tv_nsec < 0)) return -EINVAL;
    if (given) span = (struct timespec){given->tv_sec, given->tv_nsec * unit};
    uint64_t deadline = deadline_after(given ? &span : NULL);
    const uint64_t *const *mask = precise ? (const uint64_t *const *)call->a[5] : NULL;
    struct timespec none = {0};
    long result =
        await_any(&(struct rf_kernel_wait){select_finds, select_is_outside, call, -1, 0}, deadline, mask ? *mask : NULL,
                  &(struct rf_system_call){.number = SYS_pselect6,
                                           .a = {call->a[0], call->a[1], call->a[2], call->a[3], (long)&none}});
    if (given && deadline != RF_NEVER) {
        *given = rf_timespec(deadline - RF_MIN(deadline, rf_time.now));
        given->tv_nsec /= unit;
    }
    return result;
}

long rf_sys_epoll_wait(struct rf_system_call *call) {
    if ((int)call->a[2] <= 0) return -EINVAL;
    rf_touch_for_kernel(call->a[1], (unsigned)call->a[2] * sizeof(struct epoll_event));
    return await_any(
        &(struct rf_kernel_wait){rf_descriptor_is_ready, rf_descriptor_is_outside, call, (int)call->a[0], POLLIN},
        call->number == SYS_epoll_pwait2 ? deadline_after((const struct timespec *)call->a[3])
                                         : deadline_after_milliseconds((int)call->a[3]),
        (const uint64_t *)call->a[4],
        &(struct rf_system_call){.number = SYS_epoll_pwait, .a = {call->a[0], call->a[1], call->a[2], 0}});
}

long rf_sys_epoll_ctl(struct rf_system_call *call) {
    long result = rf_sys_io_step(call);
    if (!result && call->a[1] == EPOLL_CTL_ADD)
        rf_watch(rf_descriptor(call->a[0]).conduit, rf_descriptor(call->a[2]).conduit);
    return result;
}

/* There is no asking the kernel whether flock would succeed, so a waiter tries again now and then. */
long rf_sys_lock_file(struct rf_system_call *call) {
    enum { RETRY = 100 * RF_MICROSECOND, LONGEST_RETRY = 100 * RF_MILLISECOND };
    struct rf_thread *self = call->self;
    long command = (int)call->a[1];
    bool is_flock = call->number == SYS_flock;
    bool blocks = is_flock ? !(command & LOCK_NB) : command == F_SETLKW || command == F_OFD_SETLKW;
    call->a[1] = is_flock ? command | LOCK_NB : !blocks ? command : command == F_SETLKW ? F_SETLK : F_OFD_SETLK;
    rf_start();
    if (!rf_descriptor(call->a[0]).is_new) rf_cannot_rewind("the program locks a file");
    for (uint64_t pause = RETRY;; pause = RF_MIN(2 * pause, LONGEST_RETRY)) {
        long result = rf_sys_io_step(call);
        if (!result) rf_acquire_io(self, NULL);
        if (!blocks || (result != -EAGAIN && result != -EACCES)) return result;
        if (rf_sleep(self, rf_deadline_in(pause))) return -EINTR;
    }
}
