/* numbers.c: races on descriptors. Closing one frees its number for the next open, so a use in no set order with that
 * may fail, or reach another file.
 *
 * Invariant: each number has a word of shadow. A call that names it reads the word as it begins, a close writes it, and
 * an open starts it afresh. The standard streams are left out, since programs replace those on purpose.
 */
#include "os/io/descriptors.h"
#include "sched/access.h"
#include "sched/execution.h"
#include "sched/resource.h"

#include <fcntl.h>
#include <string.h>

enum { STANDARD_STREAMS = 3, NUMBERS = 1 << 20, FIRST = 1, SECOND = 2, THIRD = 4 };

/* clang-format off */
/*    system call  part of its name in libc, and the arguments that are descriptors */
#define USES(X) \
    X(read, "read", FIRST) X(readv, "read", FIRST) X(pread64, "pread", FIRST) X(preadv, "pread", FIRST) \
    X(preadv2, "pread", FIRST) X(write, "write", FIRST) X(writev, "write", FIRST) X(pwrite64, "pwrite", FIRST) \
    X(pwritev, "pwrite", FIRST) X(pwritev2, "pwrite", FIRST) X(recvfrom, "recv", FIRST) X(recvmsg, "recv", FIRST) \
    X(recvmmsg, "recv", FIRST) X(sendto, "send", FIRST) X(sendmsg, "send", FIRST) X(sendmmsg, "send", FIRST) \
    X(sendfile, "sendfile", FIRST | SECOND) X(splice, "splice", FIRST | THIRD) X(tee, "tee", FIRST | SECOND) \
    X(vmsplice, "splice", FIRST) X(copy_file_range, "copy_file", FIRST | THIRD) X(lseek, "lseek", FIRST) \
    X(fstat, "fstat", FIRST) X(newfstatat, "fstat", FIRST) X(ftruncate, "truncate", FIRST) X(fsync, "sync", FIRST) \
    X(fdatasync, "sync", FIRST) X(fallocate, "fallocate", FIRST) X(flock, "flock", FIRST) X(fcntl, "fcntl", FIRST) \
    X(ioctl, "ioctl", FIRST) X(getdents64, "readdir", FIRST) X(openat, "openat", FIRST) X(dup, "dup", FIRST) \
    X(dup3, "dup", FIRST) X(bind, "bind", FIRST) X(listen, "listen", FIRST) X(accept, "accept", FIRST) \
    X(accept4, "accept", FIRST) X(connect, "connect", FIRST) X(shutdown, "shutdown", FIRST) \
    X(getsockopt, "sockopt", FIRST) X(setsockopt, "sockopt", FIRST) X(getsockname, "getsockname", FIRST) \
    X(getpeername, "getpeername", FIRST) X(epoll_ctl, "epoll", FIRST | THIRD) X(epoll_pwait, "epoll", FIRST) \
    X(epoll_pwait2, "epoll", FIRST) X(timerfd_settime, "timerfd", FIRST) X(timerfd_gettime, "timerfd", FIRST) \
    X(signalfd4, "signalfd", FIRST) X(inotify_add_watch, "inotify", FIRST) X(inotify_rm_watch, "inotify", FIRST) \
    X(mq_timedsend, "mq_", FIRST) X(mq_timedreceive, "mq_", FIRST)
/* clang-format on */

#define ROW(name, function, arguments) [SYS_##name] = {function, arguments},
static const struct {
    const char *function;
    unsigned arguments;
} uses[] = {USES(ROW)[RF_SYS_dup2] = {"dup", FIRST}};

/* The checks are a scheduling point of their own, so that a schedule from before them still leads to its finding. */
static bool is_checked(const struct rf_thread *self, long fd) {
    return rf_is_threaded() && (int)fd >= STANDARD_STREAMS && (int)fd < NUMBERS && rf_own_call_site(self) &&
           rf_want_point(RF_DESCRIPTOR_POINT);
}

static void record(struct rf_thread *self, int fd, bool closes) {
    uint32_t site = rf_call_site(self);
    if (!rf_is_point(rf_site(site)->id)) RF_OBSERVE(access, self, site, rf_descriptor_word(fd), 1);
    rf_record_access(&self->view, rf_descriptor_word(fd), 1, closes ? RF_PLAIN_WRITE : RF_PLAIN_READ,
                     rf_where(&self->calls, site));
}

/* As with memory, it is a step at a site that has been seen to race. The step is left open. */
static bool begin_step_at_point(struct rf_thread *self, int fd, bool closes) {
    uint32_t site = rf_call_site(self);
    if (!rf_is_point(rf_site(site)->id)) return false;
    rf_prepare(self, closes ? RF_OP_DESTROY : RF_OP_CALL, site, rf_descriptor_word(fd), 1,
               closes ? RF_UPDATES | RF_GLOBAL : RF_READS);
    rf_step_among_rivals(self);
    self->step.detail = (struct rf_detail){RF_ON_DESCRIPTOR, .number = fd};
    return true;
}

/* libc has descriptors of its own, under locks of its own. So a trapped call counts only if the program asked for it.
 */
static bool was_asked_for(const struct rf_system_call *call, const char *function) {
    return !call->trap || strstr(rf_site_callee(rf_call_site(call->self)), function);
}

void rf_use_number(const struct rf_system_call *call, const char *function, long fd) {
    struct rf_thread *self = call->self;
    if (!rf_is_threaded() || (int)fd < STANDARD_STREAMS || !was_asked_for(call, function) || !is_checked(self, fd))
        return;
    bool is_step = begin_step_at_point(self, (int)fd, false);
    record(self, (int)fd, false);
    if (is_step) rf_done(self);
}

void rf_use_numbers(const struct rf_system_call *call) {
    if (!rf_is_threaded() || (size_t)call->number >= RF_COUNT(uses)) return;
    /* These are how a program finds out which descriptors are open. */
    if (call->number == SYS_fcntl && ((int)call->a[1] == F_GETFD || (int)call->a[1] == F_SETFD)) return;
    for (unsigned left = uses[call->number].arguments; left; left &= left - 1)
        rf_use_number(call, uses[call->number].function, call->a[__builtin_ctz(left)]);
}

/* A close beside a call that sleeps on the descriptor is well defined. Whether it can come before that call begins is
 * for the search to find out. */
static bool forgive_sleepers(int fd) {
    bool any = false;
    for (const struct rf_thread *waiter = rf_kernel_waiters.first; waiter; waiter = waiter->run.next_waiter) {
        if (!rf_holds_file_of(rf_kernel_wait_of(waiter), fd)) continue;
        if (rf_own_call_site(waiter)) rf_learn_point(rf_site(rf_call_site(waiter))->id);
        any = true;
    }
    return any;
}

void rf_give_up_number(struct rf_thread *self, int fd, bool as_step) {
    bool is_judged = is_checked(self, fd), is_step = is_judged && begin_step_at_point(self, fd, true);
    if (!is_step && as_step) rf_begin_descriptor_step(self, fd);
    if (is_judged && forgive_sleepers(fd)) rf_renew_number(fd);
    if (is_judged) record(self, fd, true);
    if (is_step || as_step) rf_done(self);
}

void rf_note_replaced(const struct rf_system_call *call, int fd) {
    if (was_asked_for(call, "dup") && is_checked(call->self, fd)) record(call->self, fd, false);
}

void rf_renew_number(long fd) {
    if (rf_is_threaded()) rf_shadow_forget(rf_descriptor_word((int)fd), 1);
}
