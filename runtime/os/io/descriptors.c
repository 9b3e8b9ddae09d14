/* descriptors.c: see descriptors.h. */
#include "os/io/descriptors.h"
#include "model/history.h"
#include "os/files/overlay.h"
#include "os/snapshot.h"
#include "sched/execution.h"
#include "sched/progress/spin.h"
#include "sched/tree/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { LARGEST = 1 << 20, FIRST_SPARE = 252 };
enum { MEMORY_DEVICES = 1, RANDOM_MINOR = 8, URANDOM_MINOR = 9 };

static RF_PROCESS struct {
    struct rf_descriptor *table;
    uint32_t table_size, new_count;
    struct saved {
        long fd, spare, offset, status_flags, descriptor_flags;
    } *saved; /* the undo log */
    uint32_t saved_count, saved_capacity;
} descriptors;

static RF_WORLD struct {
    struct rf_conduit files; /* any two may be the same one */
    struct rf_conduit inherited;
    struct rf_stamp all_io;
} kernel = {.inherited.outside = true};

static struct rf_descriptor *entry(long fd) {
    RF_RESERVE(descriptors.table, (size_t)fd, descriptors.table_size);
    return &descriptors.table[fd];
}

void rf_descriptors_init(void) {
    if (rf_is_root()) {
        *entry(0) = (struct rf_descriptor){&kernel.files, .kind = RF_FD_INPUT};
        *entry(1) = *entry(2) = (struct rf_descriptor){&kernel.files, .kind = RF_FD_OUTPUT};
    }
    for (size_t i = 0; i < RF_COUNT(rf_os.own_descriptors); i++)
        if (rf_os.own_descriptors[i] >= 0)
            *entry(rf_os.own_descriptors[i]) = (struct rf_descriptor){&kernel.files, .kind = RF_FD_OURS};
}

static struct rf_descriptor examine(long fd) {
    struct stat status = {0};
    if (rf_syscall(SYS_fstat, fd, &status)) return (struct rf_descriptor){&kernel.files, .kind = RF_FD_UNKNOWN};
    struct rf_descriptor known;
    if (rf_find_bequest(fd, &status, &known))
        return (struct rf_descriptor){known.conduit ? known.conduit : &kernel.files, .kind = known.kind};
    if (S_ISREG(status.st_mode)) rf_overlay_show(&status);
    bool is_memory = S_ISCHR(status.st_mode) && major(status.st_rdev) == MEMORY_DEVICES;
    if (is_memory && (minor(status.st_rdev) == RANDOM_MINOR || minor(status.st_rdev) == URANDOM_MINOR))
        return (struct rf_descriptor){&kernel.files, .kind = RF_FD_RANDOM};
    if (S_ISREG(status.st_mode))
        return (struct rf_descriptor){&kernel.files, .kind = RF_FD_FILE,
                                      .file = rf_file_identity(status.st_dev, status.st_ino)};
    if (is_memory || S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode))
        return (struct rf_descriptor){&kernel.files, .kind = RF_FD_FILE};
    return (struct rf_descriptor){&kernel.inherited, .kind = S_ISSOCK(status.st_mode) ? RF_FD_SOCKET : RF_FD_STREAM};
}

struct rf_descriptor rf_descriptor(long fd) {
    fd = (int)fd;
    if (fd >= 0 && fd < descriptors.table_size && descriptors.table[fd].kind) return descriptors.table[fd];
    struct rf_descriptor found = examine(fd);
    if (!found.kind || fd >= LARGEST) return found;
    if (fd < descriptors.table_size && descriptors.table[fd].conduit) rf_renew_number(fd); /* opened out of sight */
    return *entry(fd) = found;
}

struct rf_descriptor rf_known_descriptor(long fd) { return descriptors.table[fd]; }

long rf_descriptor_limit(void) { return descriptors.table_size; }

void rf_watch(struct rf_conduit *epoll, struct rf_conduit *watched) {
    epoll->outside |= watched == &kernel.inherited; /* which lies elsewhere in another program */
    if (watched == &kernel.inherited || !rf_reaches_outside(watched)) return;
    RF_RESERVE(epoll->watched, epoll->watched_count, epoll->watched_capacity);
    epoll->watched[epoll->watched_count++] = watched;
}

bool rf_reaches_outside(const struct rf_conduit *conduit) {
    for (uint32_t i = 0; i < conduit->watched_count; i++)
        if (conduit->watched[i]->outside || conduit->watched[i]->watched_count) return true;
    return conduit->outside;
}

long rf_add_descriptor(long fd, enum rf_descriptor_kind kind, struct rf_conduit *conduit) {
    if (fd < 0) return fd;
    if (fd >= LARGEST) rf_refuse("the program uses descriptor %ld, and rf tracks %d", fd, LARGEST);
    *entry(fd) =
        (struct rf_descriptor){conduit ? conduit : rf_alloc(sizeof *conduit), kind, rf_has_started(), false, 0};
    descriptors.new_count += rf_has_started();
    rf_renew_number(fd);
    return fd;
}

long rf_keep_spare(long fd) {
    long spare = rf_syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, FIRST_SPARE);
    if (spare < 0) rf_refuse("the program has used up its descriptors; raise `ulimit -n`");
    *entry(spare) = (struct rf_descriptor){&kernel.files, .kind = RF_FD_OURS};
    return spare;
}

long rf_keep_like(long fd) {
    long spare = rf_keep_spare(fd);
    return rf_add_descriptor(spare, RF_FD_OURS, rf_descriptor(fd).conduit);
}

void rf_save_descriptor(long fd) {
    struct rf_descriptor descriptor = rf_descriptor(fd);
    if (!rf_must_undo() || !descriptor.kind || descriptor.is_new || descriptor.is_saved) return;
    fd = (int)fd;
    long spare = rf_keep_spare(fd);
    entry(fd)->is_saved = true;
    RF_RESERVE(descriptors.saved, descriptors.saved_count, descriptors.saved_capacity);
    descriptors.saved[descriptors.saved_count++] =
        (struct saved){fd, spare, rf_syscall(SYS_lseek, fd, 0, SEEK_CUR), rf_syscall(SYS_fcntl, fd, F_GETFL),
                       rf_syscall(SYS_fcntl, fd, F_GETFD)};
}

void rf_save_all_descriptors(void) {
    for (uint32_t fd = 0, limit = RF_MIN(descriptors.table_size, (uint32_t)FIRST_SPARE); fd < limit; fd++)
        if (descriptors.table[fd].kind > RF_FD_OUTPUT) rf_save_descriptor(fd);
}

void rf_keep_descriptors(void) {
    for (uint32_t fd = 0; fd < descriptors.table_size; fd++)
        descriptors.table[fd].is_new = descriptors.table[fd].is_saved = false;
    descriptors.new_count = descriptors.saved_count = 0;
}

void rf_undo_descriptors(void) {
    for (uint32_t fd = 0; descriptors.new_count && fd < descriptors.table_size; fd++)
        if (descriptors.table[fd].is_new) rf_syscall(SYS_close, fd);
    for (const struct saved *old = descriptors.saved; old < descriptors.saved + descriptors.saved_count; old++) {
        rf_syscall(SYS_dup3, old->spare, old->fd, old->descriptor_flags & FD_CLOEXEC ? O_CLOEXEC : 0);
        rf_syscall(SYS_close, old->spare);
        rf_syscall(SYS_fcntl, old->fd, F_SETFL, old->status_flags);
        if (old->offset >= 0) rf_syscall(SYS_lseek, old->fd, old->offset, SEEK_SET);
    }
}

void rf_release_io(struct rf_thread *self, struct rf_conduit *conduit) {
    if (conduit) rf_stamp_join(&conduit->released, &self->view.now);
    rf_release(&self->view, &kernel.all_io);
    rf_refresh(self);
}

void rf_acquire_io(struct rf_thread *self, const struct rf_conduit *conduit) {
    const struct rf_stamp *released = conduit ? &conduit->released : &kernel.all_io;
    if ((!conduit || conduit == &kernel.files) && !rf_stamp_covers(&self->view.now, released))
        rf_approximate("the order that files and sockets may impose, which hides races");
    rf_acquire(&self->view, released);
    if (!rf_called_by_library(self)) return;
    rf_library_release(&self->view); /* it may keep the data for another thread */
    rf_refresh(self);
}

void rf_change_file_system(struct rf_thread *self) {
    rf_release_io(self, &kernel.files);
    rf_note_effect(self);
}

void rf_acquire_file_system(struct rf_thread *self) { rf_acquire_io(self, &kernel.files); }

bool rf_is_nonblocking(long fd) {
    long flags = rf_syscall(SYS_fcntl, fd, F_GETFL);
    return flags < 0 || flags & O_NONBLOCK;
}

uint64_t rf_blocking_deadline(long fd, bool sends) {
    long flags = rf_syscall(SYS_fcntl, fd, F_GETFL);
    if (flags < 0 || flags & O_NONBLOCK || (flags & O_ACCMODE) == (sends ? O_RDONLY : O_WRONLY)) return RF_TRY;
    struct timeval limit = {0};
    socklen_t size = sizeof limit;
    if (rf_descriptor(fd).kind == RF_FD_SOCKET)
        rf_syscall(SYS_getsockopt, fd, SOL_SOCKET, sends ? SO_SNDTIMEO : SO_RCVTIMEO, &limit, &size);
    uint64_t span = rf_nanoseconds(&(struct timespec){limit.tv_sec, limit.tv_usec * RF_MICROSECOND});
    return span ? rf_deadline_in(span) : RF_NEVER;
}

long rf_pass_without_blocking(const struct rf_system_call *call) {
    long fd = call->a[0], flags = rf_syscall(SYS_fcntl, fd, F_GETFL);
    rf_syscall(SYS_fcntl, fd, F_SETFL, flags | O_NONBLOCK);
    long result = rf_pass(call);
    rf_syscall(SYS_fcntl, fd, F_SETFL, flags);
    return result;
}

int rf_socket_option(long fd, int level, int option) {
    int value = 0;
    rf_syscall(SYS_getsockopt, fd, level, option, &value, &(socklen_t){sizeof value});
    return value;
}

int rf_queued_bytes(long fd, long request) {
    int bytes = 0;
    rf_syscall(SYS_ioctl, fd, request, &bytes);
    return bytes;
}

bool rf_descriptor_is_ready(const struct rf_kernel_wait *wait) {
    return rf_poll_now(&(struct pollfd){wait->descriptor, wait->events, 0}, 1) != 0;
}

bool rf_descriptor_is_outside(const struct rf_kernel_wait *wait) {
    return rf_reaches_outside(rf_descriptor(wait->descriptor).conduit);
}

static long add_like(long fd, struct rf_descriptor like) {
    if (rf_add_descriptor(fd, like.kind, like.conduit) >= 0) descriptors.table[fd].file = like.file;
    return fd;
}

long rf_add_opened(long fd) { return fd < 0 ? fd : add_like(fd, examine(fd)); }

long rf_sys_create(struct rf_system_call *call) {
    rf_start();
    long fd = rf_pass(call);
    switch (call->number) {
    case SYS_memfd_create: return rf_add_descriptor(fd, RF_FD_FILE, &kernel.files);

    case SYS_inotify_init1:
    case SYS_mq_open:
    case SYS_pidfd_open: return rf_add_descriptor(fd, RF_FD_EVENT, &kernel.inherited);
    }
    if (rf_add_descriptor(fd, RF_FD_EVENT, NULL) < 0) return fd;
    struct rf_conduit *conduit = rf_descriptor(fd).conduit;
    conduit->is_epoll = call->number != SYS_eventfd2;
    conduit->least_read = sizeof(uint64_t);
    return fd;
}

long rf_sys_create_pair(struct rf_system_call *call) {
    rf_start();
    long result = rf_pass(call);
    bool is_socket = call->number == SYS_socketpair;
    const int *ends = (const int *)call->a[is_socket ? 3 : 0];
    struct rf_conduit *conduit = rf_alloc(sizeof *conduit);
    for (int i = 0; i < 2 && !result; i++) rf_add_descriptor(ends[i], is_socket ? RF_FD_SOCKET : RF_FD_STREAM, conduit);
    return result;
}

/* The kernel is about to close it. */
static void retire(struct rf_thread *self, int fd, struct rf_descriptor descriptor) {
    rf_save_descriptor(fd);
    rf_let_callers_hold(fd);
    if (descriptor.kind == RF_FD_FILE) rf_note_file_closed(self, descriptor.file);
    if (descriptor.conduit->listens) rf_note_vacancy();
    if (descriptor.conduit->timer) rf_close_timerfd(descriptor.conduit->timer, fd);
    if (descriptor.kind > RF_FD_FILE) rf_release_io(self, rf_ordering_conduit(descriptor));
    if (fd < (long)descriptors.table_size) descriptors.table[fd] = (struct rf_descriptor){.conduit = &kernel.files};
}

void rf_discard_spare(int spare) {
    descriptors.table[spare] = (struct rf_descriptor){.conduit = &kernel.files};
    rf_syscall(SYS_close, spare);
}

void rf_close_held(struct rf_thread *self, int spare) {
    struct rf_descriptor descriptor = rf_descriptor(spare);
    retire(self, spare, descriptor);
    rf_release_io(self, descriptor.conduit);
    rf_syscall(SYS_close, spare);
    rf_kernel_changed();
    rf_note_effect(self);
}

void rf_close_all_descriptors(struct rf_thread *self) {
    rf_close_holds();
    for (uint32_t fd = 0; fd < descriptors.table_size; fd++) {
        struct rf_descriptor descriptor = descriptors.table[fd];
        if (descriptor.kind < RF_FD_FILE) continue;
        retire(self, (int)fd, descriptor);
        rf_syscall(SYS_close, fd);
    }
    /* Those that an exec brought, and that were never used. */
    if (!rf_is_root()) rf_syscall(SYS_close_range, 0, UINT32_MAX, 0);
}

static long close_descriptor(const struct rf_system_call *call, int fd) {
    struct rf_thread *self = call->self;
    enum rf_descriptor_kind kind = rf_descriptor(fd).kind;
    if (kind != RF_FD_OURS)
        rf_give_up_number(self, fd, kind > RF_FD_FILE || (kind == RF_FD_FILE && !call->trap && rf_is_threaded()));
    struct rf_descriptor descriptor = rf_descriptor(fd);
    if (descriptor.kind <= RF_FD_OURS) return -EBADF;
    retire(self, fd, descriptor);
    long result = rf_syscall(SYS_close, fd);
    if (descriptor.kind >= RF_FD_FILE) rf_kernel_changed();
    if (descriptor.kind > RF_FD_FILE) rf_note_effect(self);
    return result;
}

long rf_sys_close(struct rf_system_call *call) { return close_descriptor(call, (int)call->a[0]); }

long rf_sys_close_range(struct rf_system_call *call) {
    unsigned first = (unsigned)call->a[0], last = (unsigned)call->a[1];
    if (first > last) return -EINVAL;
    for (unsigned fd = first; fd <= last && fd < descriptors.table_size; fd++) {
        if (!(call->a[2] & CLOSE_RANGE_CLOEXEC)) {
            close_descriptor(call, (int)fd);
        } else if (rf_descriptor(fd).kind > RF_FD_OURS) {
            rf_save_descriptor(fd);
            rf_syscall(SYS_fcntl, fd, F_SETFD, FD_CLOEXEC);
        }
    }
    return 0;
}

static long duplicate(struct rf_system_call *call) {
    struct rf_descriptor original = rf_descriptor(call->a[0]);
    if (original.kind <= RF_FD_OURS) return -EBADF;
    if (original.kind != RF_FD_OUTPUT) rf_save_descriptor(call->a[0]); /* the two share an offset */
    return add_like(rf_pass(call), original);
}

long rf_sys_dup(struct rf_system_call *call) {
    int from = (int)call->a[0], to = (int)call->a[1];
    if (call->number == SYS_dup) return duplicate(call);
    if (call->number == SYS_dup3 && (from == to || (int)call->a[2] & ~O_CLOEXEC)) return -EINVAL;
    if (from == to || rf_descriptor(from).kind <= RF_FD_OURS) return from == to ? rf_pass(call) : -EBADF;
    rf_use_number(call, "dup", to); /* it is never free in between, so this races with a close alone */
    if (rf_descriptor(from).kind <= RF_FD_OURS) return -EBADF; /* it was closed in that step */
    struct rf_descriptor replaced = rf_descriptor(to);
    if (replaced.kind == RF_FD_OURS) rf_refuse("the program replaces descriptor %d, which rf needs; use another", to);
    if (replaced.kind) retire(call->self, to, replaced);
    long result = duplicate(call);
    rf_note_replaced(call, to);
    rf_kernel_changed();
    return result;
}

long rf_sys_fcntl(struct rf_system_call *call) {
    if (rf_descriptor(call->a[0]).kind == RF_FD_OURS) return -EBADF;
    switch ((int)call->a[1]) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC: return duplicate(call);
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_SETLK:
    case F_OFD_SETLKW: return rf_sys_lock_file(call);
    case F_GETFD:
    case F_GETFL: return rf_pass(call);
    default: return rf_sys_on_file(call);
    }
}

long rf_sys_on_file(struct rf_system_call *call) {
    enum rf_descriptor_kind kind = rf_descriptor(call->a[0]).kind;
    if (kind == RF_FD_OURS) return -EBADF;
    if (kind == RF_FD_INPUT) rf_os.before_input();
    if (call->number != SYS_ioctl || call->a[1] == FIONBIO) rf_save_descriptor(call->a[0]);
    if (call->number == SYS_getdents64) rf_touch_for_kernel(call->a[1], (size_t)call->a[2]);
    return rf_pass(call);
}
