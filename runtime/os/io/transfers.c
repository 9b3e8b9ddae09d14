/* transfers.c: the calls that read and write. On a descriptor that can block, each is a step. */
#include "os/io/descriptors.h"
#include "os/signals/signals.h"
#include "os/snapshot.h"
#include "sched/access.h"
#include "sched/checks/checks.h"
#include "sched/execution.h"
#include "sched/inject/inject.h"
#include "sched/library.h"
#include "sched/lifecycle.h"
#include "sched/long/complaints.h"
#include "sched/progress/spin.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { OUTPUT_KEPT = 16 << 20 };

/* The buffers of any of these calls. */
struct transfer {
    struct rf_kernel_wait wait; /* first; it has the call and the descriptor */
    enum rf_descriptor_kind kind;
    int flags;
    bool polls_writable; /* at the last look */
    struct iovec single;
    const struct iovec *parts;
    size_t count, size, done;
    struct msghdr *message;
};

static void describe(struct transfer *transfer, struct rf_system_call *call) {
    *transfer = (struct transfer){.wait = {NULL, rf_descriptor_is_outside, call, .descriptor = (int)call->a[0]},
                                  .kind = rf_descriptor(call->a[0]).kind,
                                  .single = {(void *)call->a[1], (size_t)call->a[2]},
                                  .count = 1};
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

/* Under --faults. The call becomes one for fewer bytes, through copies of the program's lists. */
static void shorten(struct transfer *transfer, bool sends) {
    struct rf_system_call *call = transfer->wait.call;
    size_t left = rf_size_to_transfer(call, transfer->size, transfer->flags, sends), count = 0;
    if (left == transfer->size) return;
    struct iovec *parts = rf_alloc(transfer->count * sizeof *parts);
    for (; left; left -= parts[count++].iov_len)
        parts[count] = (struct iovec){transfer->parts[count].iov_base, RF_MIN(transfer->parts[count].iov_len, left)};
    if (transfer->message) {
        struct msghdr *message = memcpy(rf_alloc(sizeof *message), transfer->message, sizeof *message);
        message->msg_iov = parts;
        message->msg_iovlen = count;
        call->a[1] = (long)message;
    } else if (transfer->parts == &transfer->single) {
        call->a[2] = (long)parts->iov_len;
    } else {
        call->a[1] = (long)parts;
        call->a[2] = (long)count;
    }
    describe(transfer, call);
}

/* What the kernel told a copy of the program's message header. */
static long hand_back(const struct transfer *transfer, struct msghdr *message, long result) {
    if (!message || !transfer->message || message == transfer->message) return result;
    message->msg_namelen = transfer->message->msg_namelen;
    message->msg_controllen = transfer->message->msg_controllen;
    message->msg_flags = transfer->message->msg_flags;
    return result;
}

/* The rest of the buffer in which byte number `done` lies. */
static struct iovec part_from(const struct transfer *transfer, size_t done) {
    const struct iovec *part = transfer->parts;
    for (; done >= part->iov_len; part++) done -= part->iov_len;
    return (struct iovec){(char *)part->iov_base + done, part->iov_len - done};
}

bool rf_is_own_transfer(const struct rf_system_call *call) {
    return rf_name_is_among(rf_site_callee(rf_own_call_site(call->self)),
                            "read readv __read_chk pread* __pread* recv recvfrom recvmsg __recv* write writev pwrite* "
                            "send sendto sendmsg");
}

/* A check may be a step, which a schedule of format 1 does not have in a trapped call. */
static bool is_checked(const struct rf_system_call *call) {
    return rf_is_threaded() && rf_own_call_site(call->self) &&
           (!call->trap || (!rf_is_as_format_1() && rf_is_own_transfer(call)));
}

/* What the kernel reads or writes for the program can race like any access. */
static void check_bytes(const struct transfer *transfer, size_t from, size_t to, bool writes) {
    struct rf_thread *self = transfer->wait.call->self;
    if (!is_checked(transfer->wait.call)) return;
    while (from < RF_MIN(to, transfer->size)) {
        struct iovec part = part_from(transfer, from);
        rf_access(self, (uintptr_t)part.iov_base, RF_MIN(part.iov_len, to - from), writes, rf_call_site(self));
        rf_settle(self);
        from += part.iov_len;
    }
}

static long check_received(const struct transfer *transfer, long result) {
    if (result > 0) check_bytes(transfer, 0, (size_t)result, true);
    return result;
}

static long await_descriptor(struct transfer *transfer, uint64_t deadline) {
    /* A signal ends a call that has done anything, which then says how much. */
    long error = rf_await_kernel(&transfer->wait, rf_descriptor(transfer->wait.descriptor).conduit, deadline,
                                 transfer->done ? RF_INTERRUPTIBLE : rf_interruption_by(deadline));
    return error == -ETIMEDOUT ? deadline == RF_TRY ? 0 : -EAGAIN : error;
}

static bool is_byte_stream(int fd) { return rf_socket_option(fd, SOL_SOCKET, SO_TYPE) == SOCK_STREAM; }

/* Whether the call fails or returns at once, even where poll says that the descriptor is not ready. */
static bool never_waits(const struct transfer *transfer, const struct rf_conduit *conduit, bool sends) {
    const struct rf_system_call *call = transfer->wait.call;
    bool is_socket = transfer->kind == RF_FD_SOCKET;
    if (transfer->flags & MSG_DONTWAIT || conduit->is_epoll || conduit->listens) return true;
    if (!sends && transfer->size < conduit->least_read) return true;
    switch (call->number) {
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg: return !is_socket;
    case SYS_preadv2:
    case SYS_pwritev2:
        if (call->a[3] == -1) break;
        /* fall through */
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_preadv:
    case SYS_pwritev: return is_socket || !conduit->outside || !transfer->size;
    case SYS_write: return !is_socket && !transfer->size;
    }
    return !transfer->size;
}

static uint64_t deadline_of(const struct transfer *transfer, const struct rf_conduit *conduit, bool sends) {
    return never_waits(transfer, conduit, sends) ? RF_TRY : rf_blocking_deadline(transfer->wait.descriptor, sends);
}

static bool has_all_to_peek_at(const struct rf_kernel_wait *wait) {
    return (size_t)rf_queued_bytes(wait->descriptor, FIONREAD) >= ((const struct transfer *)wait)->size ||
           rf_poll_now(&(struct pollfd){wait->descriptor, POLLRDHUP, 0}, 1);
}

static long receive_some(const struct transfer *transfer, const struct rf_conduit *conduit) {
    struct rf_system_call *call = transfer->wait.call;
    struct iovec rest = transfer->size ? part_from(transfer, transfer->done) : (struct iovec){0};
    if (conduit->is_signalfd && (call->number == SYS_read || call->number == SYS_readv)) {
        if (call->number == SYS_readv && !transfer->size) return 0;
        return rf_read_signals(call->self, conduit, transfer->parts, transfer->size);
    }
    if (!transfer->done) return rf_pass(call);
    return rf_syscall(SYS_recvfrom, transfer->wait.descriptor, rest.iov_base, rest.iov_len,
                      transfer->flags | MSG_DONTWAIT);
}

/* With MSG_WAITALL it takes a step for each part that arrives. Only TCP waits for all that is merely peeked at. */
static long receive_blocking(struct transfer *transfer, struct rf_descriptor descriptor) {
    struct rf_kernel_wait *wait = &transfer->wait;
    struct rf_system_call *call = wait->call;
    bool peeks = transfer->flags & MSG_PEEK;
    bool whole =
        transfer->flags & MSG_WAITALL && (peeks ? descriptor.conduit->tcp != NULL : is_byte_stream(wait->descriptor));
    bool is_urgent =
        transfer->flags & MSG_OOB && rf_socket_option(wait->descriptor, SOL_SOCKET, SO_PROTOCOL) != IPPROTO_UDP;
    if (is_urgent || transfer->flags & MSG_ERRQUEUE) transfer->flags |= MSG_DONTWAIT;
    if (transfer->flags) call->a[transfer->message ? 2 : 3] = transfer->flags &= ~MSG_WAITALL;
    uint64_t deadline = deadline_of(transfer, descriptor.conduit, false);
    wait->is_over = rf_descriptor_is_ready;
    wait->events = POLLIN;
    for (bool peeks_again = false;; peeks_again = peeks) {
        long result = await_descriptor(transfer, deadline);
        if (peeks_again) transfer->done = 0;
        if (!result || peeks_again) result = receive_some(transfer, descriptor.conduit);
        if (result >= 0) rf_acquire_io(call->self, rf_ordering_conduit(descriptor));
        rf_note_tcp_use(descriptor.conduit);
        rf_close_transfer(wait, result, result > 0);
        if (result <= 0) return transfer->done ? (long)transfer->done : result;
        if ((transfer->done += (size_t)result) >= transfer->size || !whole || peeks_again) return (long)transfer->done;
        wait->has_begun = true;
        if (peeks) wait->is_over = has_all_to_peek_at;
    }
}

/* The error of a call that the kernel does not get to see, on a descriptor that is no socket; or 0. */
static long feigned_error(const struct transfer *transfer) {
    const struct rf_system_call *call = transfer->wait.call;
    if (transfer->message || call->number == SYS_recvfrom || call->number == SYS_sendto) return -ENOTSOCK;
    bool is_read = transfer->kind == RF_FD_RANDOM;
    struct iovec first = transfer->size ? part_from(transfer, 0) : (struct iovec){0};
    if (first.iov_len && !(is_read ? rf_is_good_output : rf_is_good_pointer)(call, (long)first.iov_base, 1))
        return -EFAULT;
    return is_read ? rf_syscall(SYS_read, transfer->wait.descriptor, first.iov_base, 0) : 0;
}

long rf_sys_receive(struct rf_system_call *call) {
    struct transfer transfer;
    describe(&transfer, call);
    struct msghdr *message = transfer.message;
    if (rf_injects(RF_INJECT_SHORT_IO)) shorten(&transfer, false);
    struct rf_descriptor descriptor = rf_descriptor(transfer.wait.descriptor);
    if (descriptor.kind == RF_FD_OURS) return -EBADF;
    long error = descriptor.kind == RF_FD_RANDOM ? feigned_error(&transfer) : 0;
    if (error) return error;
    for (size_t i = 0; i < transfer.count; i++) {
        rf_touch_for_kernel((long)transfer.parts[i].iov_base, transfer.parts[i].iov_len);
        if (descriptor.kind == RF_FD_RANDOM) rf_fill_randomly(transfer.parts[i].iov_base, transfer.parts[i].iov_len);
    }
    if (transfer.message) {
        rf_touch_for_kernel((long)transfer.message->msg_name, transfer.message->msg_namelen);
        if (transfer.message->msg_controllen) rf_cannot_rewind("the program may receive descriptors");
    }
    if (descriptor.kind > RF_FD_FILE) {
        rf_start();
        return check_received(&transfer, hand_back(&transfer, message, receive_blocking(&transfer, descriptor)));
    }
    if (!call->trap && rf_is_threaded()) rf_descriptor_step(call->self, transfer.wait.descriptor);
    if (!call->trap) rf_act_on_cancellation(call->self); /* libc's own reads are mostly no cancellation points */
    long result = descriptor.kind == RF_FD_RANDOM ? (long)transfer.size : rf_sys_on_file(call);
    rf_acquire_io(call->self, descriptor.conduit);
    if (result > 0) rf_note_effect(call->self);
    return check_received(&transfer, result);
}

/* poll asks for more room than a write needs, and so does a writer that has gone to sleep. A pipe whose pages are all
 * in use may have room in the last; a local socket polls writable below a quarter of its buffer, and TCP below two
 * thirds. */
static bool may_have_room(const struct transfer *transfer) {
    int fd = transfer->wait.descriptor;
    if (transfer->kind == RF_FD_STREAM)
        return transfer->size - transfer->done < PIPE_BUF &&
               rf_queued_bytes(fd, FIONREAD) < rf_syscall(SYS_fcntl, fd, F_GETPIPE_SZ);
    uint32_t memory[SK_MEMINFO_VARS] = {0};
    rf_syscall(SYS_getsockopt, fd, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory});
    uint32_t used = RF_MAX(memory[SK_MEMINFO_WMEM_ALLOC], memory[SK_MEMINFO_WMEM_QUEUED]);
    return used < memory[SK_MEMINFO_SNDBUF] && used >= memory[SK_MEMINFO_SNDBUF] / 5;
}

/* A local socket that has been shut down for writing does not poll so while it is full. */
static bool is_broken(const struct transfer *transfer) {
    int fd = transfer->wait.descriptor;
    return transfer->kind == RF_FD_SOCKET && !rf_descriptor(fd).conduit->tcp && is_byte_stream(fd) &&
           rf_syscall(SYS_sendto, fd, "", 0, MSG_DONTWAIT | MSG_NOSIGNAL, 0, 0) == -EPIPE;
}

static bool can_send(const struct rf_kernel_wait *wait) {
    struct transfer *transfer = (struct transfer *)wait;
    transfer->polls_writable = rf_descriptor_is_ready(wait);
    return transfer->polls_writable || (!wait->is_asleep && may_have_room(transfer)) || is_broken(transfer);
}

static long feign_sending(const struct transfer *transfer) {
    for (size_t i = 0; i < transfer->count; i++) rf_note_reply(transfer->parts[i].iov_base, transfer->parts[i].iov_len);
    return (long)transfer->size;
}

/* As much as the descriptor takes without blocking. */
static long send_some(const struct transfer *transfer, uint64_t deadline) {
    struct rf_system_call call = *transfer->wait.call;
    int fd = transfer->wait.descriptor, flags = transfer->flags | MSG_DONTWAIT;
    struct iovec rest = transfer->size ? part_from(transfer, transfer->done) : (struct iovec){0};
    if (rf_feigns_writing(fd)) return feign_sending(transfer);
    if (deadline == RF_TRY) return rf_pass(&call);
    if (transfer->kind != RF_FD_SOCKET) {
        if (transfer->kind == RF_FD_STREAM && transfer->size > PIPE_BUF)
            call = (struct rf_system_call){.number = SYS_write,
                                           .a = {fd, (long)rest.iov_base, RF_MIN(rest.iov_len, PIPE_BUF)}};
        /* A terminal polls writable with room for one byte. */
        bool has_room = transfer->polls_writable && !rf_descriptor(fd).conduit->outside;
        return has_room ? rf_pass(&call) : rf_pass_without_blocking(&call);
    }
    /* A local socket's sleeping writer is told why it was woken, and not by a signal. */
    if (transfer->wait.is_asleep && !rf_descriptor(fd).conduit->tcp) {
        int error = rf_socket_option(fd, SOL_SOCKET, SO_ERROR);
        if (error) return -error;
        flags |= MSG_NOSIGNAL;
    }
    if (transfer->done) return rf_syscall(SYS_sendto, fd, rest.iov_base, rest.iov_len, flags | MSG_NOSIGNAL);
    if (call.number == SYS_sendto || call.number == SYS_sendmsg) {
        call.a[transfer->message ? 2 : 3] = flags;
        return rf_pass(&call);
    }
    struct msghdr message = {.msg_iov = (struct iovec *)transfer->parts, .msg_iovlen = transfer->count};
    return rf_syscall(SYS_sendmsg, fd, &message, flags);
}

static long send_blocking(struct transfer *transfer, struct rf_descriptor descriptor) {
    struct rf_kernel_wait *wait = &transfer->wait;
    struct rf_thread *self = wait->call->self;
    uint64_t deadline = deadline_of(transfer, descriptor.conduit, true);
    wait->is_over = can_send;
    wait->events = POLLOUT;
    long result = 0;
    for (bool goes_on = true; goes_on;) {
        long error = result = await_descriptor(transfer, deadline);
        /* Whatever ends its sleep, a local socket's writer first looks for room. */
        if (!error || (transfer->kind == RF_FD_SOCKET && !descriptor.conduit->tcp && may_have_room(transfer))) {
            rf_release_io(self, rf_ordering_conduit(descriptor));
            result = send_some(transfer, deadline);
            rf_note_tcp_send(descriptor.conduit, transfer->flags & MSG_MORE);
        }
        if (error && result == -EAGAIN) result = error;
        rf_close_transfer(wait, result, result >= 0);
        transfer->done += (size_t)RF_MAX(result, 0);
        wait->has_begun = true;
        wait->is_asleep = result == -EAGAIN;
        goes_on = !error && deadline != RF_TRY && (wait->is_asleep || (result > 0 && transfer->done < transfer->size));
    }
    if (result == -EPIPE) rf_collect_signals(self);
    return transfer->done ? (long)transfer->done : result;
}

/* A call that does not wait may take little of a large buffer, and be made again for the rest. So all but the start is
 * checked once it has gone, unless that check would be a step, in which the receiver could come first. */
static long check_and_send(struct transfer *transfer, struct rf_descriptor descriptor) {
    enum { CHECKED_AHEAD = 64 << 10 };
    struct rf_system_call *call = transfer->wait.call;
    bool defers = transfer->size > CHECKED_AHEAD && is_checked(call) &&
                  !rf_is_point(rf_site(rf_call_site(call->self))->id) &&
                  deadline_of(transfer, descriptor.conduit, true) == RF_TRY;
    check_bytes(transfer, 0, defers ? CHECKED_AHEAD : SIZE_MAX, false);
    long result = send_blocking(transfer, descriptor);
    if (defers && result > CHECKED_AHEAD) {
        check_bytes(transfer, CHECKED_AHEAD, (size_t)result, false);
        rf_release_io(call->self, rf_ordering_conduit(descriptor));
    }
    return result;
}

static long print(const struct transfer *transfer) {
    static RF_WORLD size_t printed;
    /* A stream's buffer can be read, and what the program passes may be wild. */
    if (transfer->wait.call->trap && transfer->count) {
        rf_note_output(transfer->parts->iov_base, transfer->parts->iov_len);
        rf_read_output(transfer->parts->iov_base, transfer->parts->iov_len);
    }
    if (!rf_os.keep_output) return (long)transfer->size;
    if (rf_settings()->outcomes) rf_start();
    if ((printed += transfer->size) > OUTPUT_KEPT) {
        printed = 0;
        rf_syscall(SYS_ftruncate, transfer->wait.descriptor, 0);
    }
    return rf_pass(transfer->wait.call);
}

long rf_sys_send(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    struct transfer transfer;
    describe(&transfer, call);
    if (rf_injects(RF_INJECT_SHORT_IO)) shorten(&transfer, true);
    struct rf_descriptor descriptor = rf_descriptor(transfer.wait.descriptor);
    if (descriptor.kind == RF_FD_OURS || descriptor.kind == RF_FD_INPUT) return -EBADF;
    if (rf_is_stand_in(descriptor.conduit) && (call->number == SYS_write || call->number == SYS_writev)) return -EINVAL;
    bool prints = descriptor.kind == RF_FD_OUTPUT;
    long error = prints ? feigned_error(&transfer) : 0;
    if (error) return error;
    if (!prints) rf_start();
    if (transfer.message && transfer.message->msg_controllen) {
        rf_bequeath_descriptors();
        rf_note_descriptors_sent();
    }
    if (descriptor.kind > RF_FD_FILE) return check_and_send(&transfer, descriptor);
    check_bytes(&transfer, 0, SIZE_MAX, false);
    if (!call->trap && rf_is_threaded() && (!prints || rf_settings()->outcomes))
        rf_descriptor_step(self, transfer.wait.descriptor);
    else if (!call->trap)
        rf_charge_output(self, rf_call_site(self));
    if (!call->trap && prints && !rf_settings()->outcomes)
        rf_pass_cancellation_point(self);
    else if (!call->trap || prints)
        rf_act_on_cancellation(self);
    if (prints) return print(&transfer);
    rf_release_io(self, descriptor.conduit);
    rf_note_effect(self);
    long result = rf_feigns_writing(transfer.wait.descriptor) ? feign_sending(&transfer) : rf_sys_on_file(call);
    if (result > 0) rf_note_file_written(rf_descriptor(transfer.wait.descriptor).file, false);
    return result;
}
