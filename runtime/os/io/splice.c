/* splice.c: splice, tee and vmsplice.
 *
 * Invariant: the kernel is asked only once both ends are ready, and is told not to block.
 */
#include "os/io/descriptors.h"
#include "os/signals/signals.h"
#include "sched/execution.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>

/* tee has no offsets, so its arguments come earlier. */
static long target_of(const struct rf_system_call *call) { return (int)call->a[call->number == SYS_tee ? 1 : 2]; }

static bool both_are_ready(const struct rf_kernel_wait *wait) {
    struct pollfd ends[] = {{(int)wait->call->a[0], POLLIN, 0}, {(int)target_of(wait->call), POLLOUT, 0}};
    return rf_poll_now(ends, 2) == 2 || (ends[0].revents | ends[1].revents) & (POLLERR | POLLNVAL);
}

static bool either_is_outside(const struct rf_kernel_wait *wait) {
    return rf_descriptor_is_outside(wait) || rf_reaches_outside(rf_descriptor(target_of(wait->call)).conduit);
}

/* Output is rf's to keep or drop. */
static long print_from(const struct rf_system_call *call) {
    char buffer[PIPE_BUF];
    long size = (long)RF_MIN((size_t)call->a[4], sizeof buffer);
    size = rf_sys_receive(&(struct rf_system_call){call->self, SYS_read, {call->a[0], (long)buffer, size}, call->trap});
    if (size <= 0) return size;
    return rf_sys_send(&(struct rf_system_call){call->self, SYS_write, {call->a[2], (long)buffer, size}, call->trap});
}

long rf_sys_splice(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    long ends[] = {(int)call->a[0], target_of(call)}, *flags = &call->a[call->number == SYS_tee ? 3 : 5];
    struct rf_descriptor from = rf_descriptor(ends[0]), to = rf_descriptor(ends[1]);
    if (from.kind <= RF_FD_OURS || to.kind <= RF_FD_OURS || to.kind == RF_FD_INPUT) return -EBADF;
    if (from.kind != RF_FD_STREAM && to.kind != RF_FD_STREAM) return -EINVAL;
    if (to.kind == RF_FD_OUTPUT) return call->number == SYS_tee ? -EINVAL : print_from(call);
    if (from.kind == RF_FD_INPUT) rf_os.before_input();
    rf_start();
    /* The flag concerns pipes alone. */
    bool blocks = !(*flags & SPLICE_F_NONBLOCK) || from.kind == RF_FD_SOCKET || to.kind == RF_FD_SOCKET;
    for (size_t i = 0; i < RF_COUNT(ends); i++) {
        rf_save_descriptor(ends[i]);
        blocks &= !rf_is_nonblocking(ends[i]);
    }
    *flags |= SPLICE_F_NONBLOCK;
    struct rf_kernel_wait wait = {both_are_ready, either_is_outside, call, .descriptor = (int)ends[0]};
    long result = rf_await_kernel(&wait, NULL, blocks ? RF_NEVER : RF_TRY, RF_RESTARTABLE);
    result = result == -ETIMEDOUT ? -EAGAIN : result ? result : rf_pass(call);
    if (result >= 0) {
        rf_note_tcp_use(from.conduit);
        rf_note_tcp_send(to.conduit, *flags & SPLICE_F_MORE);
        rf_acquire_io(self, rf_ordering_conduit(from));
        rf_release_io(self, rf_ordering_conduit(to));
    }
    rf_close_io(self, result, result > 0);
    if (result == -EPIPE) rf_collect_signals(self);
    return result;
}

/* A copy is all that a program may rely on. */
long rf_sys_vmsplice(struct rf_system_call *call) {
    long fd = (int)call->a[0], status = rf_syscall(SYS_fcntl, fd, F_GETFL);
    if (rf_descriptor(fd).kind != RF_FD_STREAM) return -EBADF;
    bool sends = (status & O_ACCMODE) != O_RDONLY;
    struct rf_kernel_wait wait = {.descriptor = (int)fd, .events = sends ? POLLOUT : POLLIN};
    if (call->a[3] & SPLICE_F_NONBLOCK && !rf_descriptor_is_ready(&wait)) {
        rf_descriptor_step(call->self, fd);
        if (!rf_descriptor_is_ready(&wait)) return -EAGAIN;
    }
    call->number = sends ? SYS_writev : SYS_readv;
    return sends ? rf_sys_send(call) : rf_sys_receive(call);
}
