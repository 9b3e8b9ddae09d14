/* batches.c: the calls that stand for several transfers.
 *
 * Invariant: each is made of the plain calls of transfers.c, so it blocks and orders memory exactly as they do.
 */
#include "os/io/descriptors.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

/* Like the kernel, recvmmsg looks at its timeout only between messages. */
long rf_sys_messages(struct rf_system_call *call) {
    bool sends = call->number == SYS_sendmmsg;
    struct mmsghdr *messages = (struct mmsghdr *)call->a[1];
    const struct timespec *span = sends ? NULL : (const struct timespec *)call->a[4];
    uint64_t deadline = span ? rf_deadline_in(rf_nanoseconds(span)) : RF_NEVER;
    long count = RF_MIN((unsigned)call->a[2], IOV_MAX), flags = call->a[3], done = 0;
    while (done < count && (!done || rf_time.now < deadline)) {
        struct rf_system_call one = {call->self,
                                     sends ? SYS_sendmsg : SYS_recvmsg,
                                     {call->a[0], (long)&messages[done].msg_hdr, flags & ~MSG_WAITFORONE},
                                     call->trap};
        long size = sends ? rf_sys_send(&one) : rf_sys_receive(&one);
        if (size < 0) return done ? done : size;
        messages[done++].msg_len = (unsigned)size;
        if (!sends && flags & MSG_WAITFORONE) flags |= MSG_DONTWAIT;
    }
    return done;
}

long rf_sys_sendfile(struct rf_system_call *call) {
    long from = call->a[1], done = 0, result = 0;
    off_t *given = (off_t *)call->a[2];
    enum rf_descriptor_kind kind = rf_descriptor(from).kind;
    if (kind != RF_FD_FILE) return kind <= RF_FD_OURS ? -EBADF : -EINVAL;
    long offset = given ? *given : rf_syscall(SYS_lseek, from, 0, SEEK_CUR);
    char buffer[PIPE_BUF];
    rf_acquire_file_system(call->self);
    for (size_t left = (size_t)call->a[3]; left; left -= (size_t)result, done += result) {
        result = rf_syscall(SYS_pread64, from, buffer, RF_MIN(left, sizeof buffer), offset + done);
        struct rf_system_call write = {call->self, SYS_write, {call->a[0], (long)buffer, result}, call->trap};
        if (result <= 0 || (result = rf_sys_send(&write)) <= 0) break;
    }
    if (given)
        *given = offset + done;
    else
        rf_sys_on_file(&(struct rf_system_call){call->self, SYS_lseek, {from, offset + done, SEEK_SET}, NULL});
    return done ? done : result;
}
