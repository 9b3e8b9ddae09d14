/* signalfd.c: descriptors that deliver signals. Each is an eventfd, since pending signals are the runtime's own data.
 *
 * Invariant: whenever the kernel is asked on a thread's behalf, such an eventfd is readable exactly if that thread
 * could take one of its signals.
 */
#include "os/io/descriptors.h"
#include "os/signals/signals.h"
#include "sched/execution.h"

#include <errno.h>
#include <sys/signalfd.h>

static RF_PROCESS bool any_made;

long rf_sys_signalfd(struct rf_system_call *call) {
    long fd = (int)call->a[0], flags = call->a[3];
    if (call->a[2] != sizeof(uint64_t) || flags & ~(SFD_NONBLOCK | SFD_CLOEXEC)) return -EINVAL;
    rf_start();
    if (fd == -1) {
        fd = rf_add_descriptor(rf_syscall(SYS_eventfd2, 0, flags), RF_FD_SIGNALS, NULL);
        if (fd < 0) return fd;
    } else if (rf_descriptor(fd).kind != RF_FD_SIGNALS) {
        return rf_descriptor(fd).kind <= RF_FD_OURS ? -EBADF : -EINVAL;
    }
    struct rf_conduit *conduit = rf_descriptor(fd).conduit;
    conduit->is_signalfd = true;
    conduit->least_read = sizeof(struct signalfd_siginfo);
    conduit->signals = rf_expect_signals(*(const uint64_t *)call->a[1]);
    any_made = true;
    rf_kernel_changed();
    return fd;
}

void rf_show_signals_of(const struct rf_thread *thread) {
    for (long fd = 0; any_made && fd < rf_descriptor_limit(); fd++) {
        struct rf_descriptor descriptor = rf_known_descriptor(fd);
        if (!descriptor.kind || !descriptor.conduit->is_signalfd) continue;
        bool pending = rf_signal_is_pending(thread, descriptor.conduit->signals);
        if (pending == descriptor.conduit->shows_signal) continue;
        rf_syscall(pending ? SYS_write : SYS_read, fd, &(uint64_t){1}, sizeof(uint64_t));
        descriptor.conduit->shows_signal = pending;
    }
}

static void scatter(const struct iovec *part, size_t at, const char *bytes, size_t size) {
    for (; size; part++) {
        size_t skipped = RF_MIN(at, part->iov_len), length = RF_MIN(size, part->iov_len - skipped);
        memcpy((char *)part->iov_base + skipped, bytes, length);
        at -= skipped, bytes += length, size -= length;
    }
}

long rf_read_signals(struct rf_thread *self, const struct rf_conduit *conduit, const struct iovec *parts, size_t size) {
    struct signalfd_siginfo record;
    size_t done = 0;
    if (size < sizeof record) return -EINVAL;
    for (siginfo_t info; size - done >= sizeof record && rf_take_signal(self, conduit->signals, &info);) {
        bool by_timer = info.si_code == SI_TIMER;
        record = (struct signalfd_siginfo){.ssi_signo = (uint32_t)info.si_signo,
                                           .ssi_code = info.si_code,
                                           .ssi_pid = by_timer ? 0 : (uint32_t)info.si_pid,
                                           .ssi_uid = by_timer ? 0 : info.si_uid,
                                           .ssi_tid = by_timer ? (uint32_t)info.si_timerid : 0,
                                           .ssi_overrun = by_timer ? (uint32_t)info.si_overrun : 0,
                                           .ssi_status = info.si_status,
                                           .ssi_int = info.si_int,
                                           .ssi_ptr = (uintptr_t)info.si_ptr};
        scatter(parts, done, (const char *)&record, sizeof record);
        done += sizeof record;
    }
    return done ? (long)done : -EAGAIN;
}
