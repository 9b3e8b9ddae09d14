/* transfers.c: the calls that read and write. On a descriptor that can block, each is a step. */
#include "os/io/descriptors.h"
#include "os/signals/signals.h"
#include "os/snapshot.h"
#include "sched/access.h"
#include "sched/execution.h"
#include "sched/library.h"
#include "sched/lifecycle.h"
#include "sched/spin.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { OUTPUT_KEPT = 16 << 20 };

/* The buffers of any of these calls. */
struct transfer {
    struct rf_system_call *call;
    int fd, flags;
    struct iovec single;
    const struct iovec *parts;
    size_t count, size;
    struct msghdr *message;
};

static void describe(struct transfer *transfer, struct rf_system_call *call) {
    *transfer = (struct transfer){call, (int)call->a[0], 0, {(void *)call->a[1], (size_t)call->a[2]}, .count = 1};
    transfer->parts = &transfer->single;
    switch (call->number) {
    case SYS_recvfrom:
    case SYS_sendto: transfer->flags = (int)call->a[3]; break;
    case SYS_recvmsg:
    case SYS_sendmsg:
        transfer->message = (struct msghdr *)call->a[1];
        transfer->parts = transfer->message->msg_iov;
        transfer->count = transfer->message->msg_iovlen;
        transfer->flags = (int)call->a[2];
        break;
    case SYS_read:
    case SYS_write:
    case SYS_pread64:
    case SYS_pwrite64: break;
    default: transfer->parts = (const struct iovec *)call->a[1], transfer->count = (unsigned)call->a[2];
    }
    if (transfer->count > IOV_MAX) transfer->count = 0;
    for (size_t i = 0; i < transfer->count; i++) transfer->size += transfer->parts[i].iov_len;
}

/* The rest of the buffer in which byte number `done` lies. */
static struct iovec part_from(const struct transfer *transfer, size_t done) {
    const struct iovec *part = transfer->parts;
    for (; done >= part->iov_len; part++) done -= part->iov_len;
    return (struct iovec){(char *)part->iov_base + done, part->iov_len - done};
}

/* What the kernel reads or writes for a direct call can race like any access. */
static long check_buffers(const struct transfer *transfer, long result, bool writes) {
    struct rf_thread *self = transfer->call->self;
    if (transfer->call->trap || !rf_is_threaded() || !rf_own_call_site(self)) return result;
    for (size_t done = 0, size = RF_MIN((size_t)RF_MAX(result, 0), transfer->size); done < size;) {
        struct iovec part = part_from(transfer, done);
        rf_access(self, (uintptr_t)part.iov_base, RF_MIN(part.iov_len, size - done), writes, rf_call_site(self));
        rf_settle(self);
        done += part.iov_len;
    }
    return result;
}

static void fill_randomly(void *buffer, size_t size) {
    static RF_WORLD uint64_t state;
    for (size_t done = 0; done < size; done += sizeof state) {
        uint64_t value = rf_random(&state);
        memcpy((char *)buffer + done, &value, RF_MIN(sizeof value, size - done));
    }
}

long rf_sys_getrandom(struct rf_system_call *call) {
    fill_randomly((void *)call->a[0], (size_t)call->a[1]);
    rf_hidden_state_used(call->self);
    return call->a[1];
}

static long await_descriptor(const struct transfer *transfer, short events, uint64_t deadline) {
    struct rf_kernel_wait wait = {rf_descriptor_is_ready, rf_descriptor_is_outside, transfer->call, transfer->fd,
                                  events};
    long error = rf_await_kernel(&wait, rf_descriptor(transfer->fd).conduit, deadline,
                                 deadline == RF_NEVER ? RF_RESTARTABLE : RF_INTERRUPTIBLE);
    return error == -ETIMEDOUT ? deadline == RF_TRY ? 0 : -EAGAIN : error;
}

static uint64_t deadline_of(const struct transfer *transfer, bool sends) {
    return transfer->flags & MSG_DONTWAIT || !transfer->size ? RF_TRY : rf_blocking_deadline(transfer->fd, sends);
}

static bool is_byte_stream(int fd) {
    int type = SOCK_STREAM;
    socklen_t size = sizeof type;
    rf_syscall(SYS_getsockopt, fd, SOL_SOCKET, SO_TYPE, &type, &size);
    return type == SOCK_STREAM;
}

/* On a descriptor that cannot block. */
static void act_on_cancellation(struct rf_thread *self) {
    if (self->cancel.pending && !self->cancel.disabled) rf_thread_cancelled(self);
}

static long receive_blocking(struct transfer *transfer, struct rf_descriptor descriptor) {
    struct rf_system_call *call = transfer->call;
    bool whole = (transfer->flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && is_byte_stream(transfer->fd);
    if (transfer->flags & MSG_WAITALL) call->a[transfer->message ? 2 : 3] &= ~MSG_WAITALL;
    uint64_t deadline = deadline_of(transfer, false);
    long done = 0, result;
    do {
        result = await_descriptor(transfer, transfer->flags & MSG_OOB ? POLLPRI : POLLIN, deadline);
        if (!result && descriptor.kind == RF_FD_SIGNALS) {
            struct iovec first = transfer->size ? part_from(transfer, 0) : (struct iovec){0};
            result = rf_read_signals(call->self, descriptor.conduit, first.iov_base, first.iov_len);
        } else if (!result && !done) {
            result = rf_pass(call);
        } else if (!result) {
            struct iovec rest = part_from(transfer, (size_t)done);
            result = rf_syscall(SYS_recvfrom, transfer->fd, rest.iov_base, rest.iov_len, MSG_DONTWAIT);
        }
        if (result >= 0) rf_acquire_io(call->self, rf_ordering_conduit(descriptor));
        rf_note_tcp_use(descriptor.conduit);
        rf_close_io(call->self, result, result > 0);
    } while (result > 0 && (size_t)(done += result) < transfer->size && whole);
    return done ? done : result;
}

long rf_sys_receive(struct rf_system_call *call) {
    struct transfer transfer;
    describe(&transfer, call);
    struct rf_descriptor descriptor = rf_descriptor(transfer.fd);
    if (descriptor.kind == RF_FD_OURS) return -EBADF;
    for (size_t i = 0; i < transfer.count; i++) {
        rf_touch_for_kernel((long)transfer.parts[i].iov_base, transfer.parts[i].iov_len);
        if (descriptor.kind == RF_FD_RANDOM) fill_randomly(transfer.parts[i].iov_base, transfer.parts[i].iov_len);
    }
    if (transfer.message) {
        rf_touch_for_kernel((long)transfer.message->msg_name, transfer.message->msg_namelen);
        if (transfer.message->msg_controllen) rf_cannot_rewind("the program may receive descriptors");
    }
    if (descriptor.kind > RF_FD_FILE) {
        rf_start();
        return check_buffers(&transfer, receive_blocking(&transfer, descriptor), true);
    }
    if (!call->trap && rf_is_threaded()) rf_descriptor_step(call->self, transfer.fd);
    if (!call->trap) act_on_cancellation(call->self); /* libc's own reads are mostly no cancellation points */
    long result = descriptor.kind == RF_FD_RANDOM ? (long)transfer.size : rf_sys_on_file(call);
    rf_acquire_io(call->self, descriptor.conduit);
    if (result > 0) rf_note_effect(call->self);
    return check_buffers(&transfer, result, true);
}

/* As much as the descriptor, being writable, takes without blocking. */
static long send_some(const struct transfer *transfer, enum rf_descriptor_kind kind, size_t done, uint64_t deadline) {
    struct rf_system_call call = *transfer->call;
    if (!done && (deadline == RF_TRY && !(transfer->flags & MSG_DONTWAIT))) return rf_pass(&call);
    if (kind != RF_FD_SOCKET) {
        if (!done && transfer->size <= PIPE_BUF) return rf_pass(&call);
        struct iovec rest = part_from(transfer, done);
        return rf_syscall(SYS_write, transfer->fd, rest.iov_base, RF_MIN(rest.iov_len, PIPE_BUF));
    }
    int flags = transfer->flags | MSG_DONTWAIT;
    if (done) {
        struct iovec rest = part_from(transfer, done);
        return rf_syscall(SYS_sendto, transfer->fd, rest.iov_base, rest.iov_len, flags);
    }
    if (call.number == SYS_sendto || call.number == SYS_sendmsg) {
        call.a[transfer->message ? 2 : 3] = flags;
        return rf_pass(&call);
    }
    struct msghdr message = {.msg_iov = (struct iovec *)transfer->parts, .msg_iovlen = transfer->count};
    return rf_syscall(SYS_sendmsg, transfer->fd, &message, flags);
}

static long send_blocking(const struct transfer *transfer, struct rf_descriptor descriptor) {
    struct rf_thread *self = transfer->call->self;
    uint64_t deadline = deadline_of(transfer, true);
    long done = 0, result;
    do {
        result = await_descriptor(transfer, POLLOUT, deadline);
        if (!result) {
            rf_release_io(self, rf_ordering_conduit(descriptor));
            result = send_some(transfer, descriptor.kind, (size_t)done, deadline);
            rf_note_tcp_send(descriptor.conduit, transfer->flags & MSG_MORE);
        }
        rf_close_io(self, result, result >= 0);
    } while (result > 0 && (size_t)(done += result) < transfer->size && deadline != RF_TRY);
    if (result == -EPIPE) rf_collect_signals(self);
    return done ? done : result;
}

static long print(const struct transfer *transfer) {
    static RF_WORLD size_t printed;
    if (!rf_os.keep_output) return (long)transfer->size;
    if (rf_settings()->outcomes) rf_start();
    if ((printed += transfer->size) > OUTPUT_KEPT) {
        printed = 0;
        rf_syscall(SYS_ftruncate, transfer->fd, 0);
    }
    return rf_pass(transfer->call);
}

long rf_sys_send(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    struct transfer transfer;
    describe(&transfer, call);
    struct rf_descriptor descriptor = rf_descriptor(transfer.fd);
    if (descriptor.kind == RF_FD_OURS || descriptor.kind == RF_FD_INPUT) return -EBADF;
    if (descriptor.kind == RF_FD_SIGNALS) return -EINVAL;
    bool prints = descriptor.kind == RF_FD_OUTPUT;
    if (!prints) rf_start();
    check_buffers(&transfer, LONG_MAX, false);
    if (descriptor.kind > RF_FD_FILE) return send_blocking(&transfer, descriptor);
    if (!call->trap && rf_is_threaded() && (!prints || rf_settings()->outcomes))
        rf_descriptor_step(self, transfer.fd);
    else if (!call->trap)
        rf_charge_output(self, rf_call_site(self));
    if (!call->trap || prints) act_on_cancellation(self);
    if (prints) return print(&transfer);
    rf_release_io(self, descriptor.conduit);
    rf_note_effect(self);
    long result = rf_sys_on_file(call);
    if (result > 0) rf_note_file_written(rf_descriptor(transfer.fd).file, false);
    return result;
}
