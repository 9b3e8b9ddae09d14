/* opening.c: opening files by name, and the working directory and mask that opening depends on.
 *
 * Invariant: the kernel never blocks an open. A named pipe is opened without blocking, and the thread then waits in the
 * scheduler for the other end.
 */
#include "os/io/descriptors.h"
#include "sched/execution.h"
#include "sched/progress/spin.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <poll.h>
#include <sys/stat.h>

static RF_PROCESS struct {
    long directory, mask;
} before = {-1, -1}; /* the execution changed them */

struct pipe_opening {
    struct rf_system_call call; /* first; with O_NONBLOCK */
    long fd;
    struct open_how how; /* of an openat2 */
};

static struct pipe_opening *opening_of(const struct rf_kernel_wait *wait) { return (struct pipe_opening *)wait->call; }

/* The only test for a reader is to open, and closing again would tell that reader that the data has ended. */
static bool writer_has_opened(const struct rf_kernel_wait *wait) {
    struct pipe_opening *opening = opening_of(wait);
    if (opening->fd == -ENXIO) opening->fd = rf_add_opened(rf_pass(&opening->call));
    return opening->fd != -ENXIO;
}

/* On an empty pipe, tee would block if there is a writer and reports the end if there is none. */
static bool reader_has_writer(const struct rf_kernel_wait *wait) {
    int spare[2] = {-1, -1};
    if (rf_descriptor_is_ready(wait) || rf_syscall(SYS_pipe2, spare, O_CLOEXEC)) return true;
    long result = rf_syscall(SYS_tee, wait->descriptor, spare[1], 1, SPLICE_F_NONBLOCK);
    rf_syscall(SYS_close, spare[0]);
    rf_syscall(SYS_close, spare[1]);
    return result != 0;
}

static bool anyone_may_open(const struct rf_kernel_wait *wait) {
    (void)wait;
    return true;
}

static long open_named_pipe(const struct rf_system_call *call, struct open_how how) {
    struct pipe_opening opening = {*call, -ENXIO, how};
    struct rf_kernel_wait wait = {writer_has_opened, anyone_may_open, &opening.call, -1, .events = POLLIN};
    long flags = (long)how.flags;
    rf_start();
    opening.how.flags |= O_NONBLOCK;
    opening.call.a[2] = call->number == SYS_openat2 ? (long)&opening.how : (long)opening.how.flags;
    if (call->number == SYS_openat2) opening.call.a[3] = sizeof how;
    bool is_first = !writer_has_opened(&wait);
    if (!is_first && opening.fd < 0) return opening.fd;
    rf_kernel_changed();
    if ((flags & O_ACCMODE) == O_RDONLY) {
        wait.is_over = reader_has_writer;
        wait.descriptor = (int)opening.fd;
    }
    long error = rf_await_kernel(&wait, NULL, RF_NEVER, RF_RESTARTABLE);
    if (opening.fd >= 0) rf_syscall(SYS_fcntl, opening.fd, F_SETFL, flags);
    rf_close_io(call->self, error, true);
    if (error && opening.fd >= 0) rf_sys_close(&(struct rf_system_call){call->self, SYS_close, {opening.fd}, NULL});
    return error ? error : opening.fd;
}

static bool is_named_pipe(long directory, long path) {
    struct stat status = {0};
    return !rf_pass(&(struct rf_system_call){.number = SYS_newfstatat, .a = {directory, path, (long)&status}}) &&
           S_ISFIFO(status.st_mode);
}

long rf_sys_open(struct rf_system_call *call) {
    bool has_how = call->number == SYS_openat2;
    if (has_how && (!call->a[2] || (size_t)call->a[3] < sizeof(struct open_how))) return rf_pass(call); /* it fails */
    struct open_how how =
        has_how ? *(const struct open_how *)call->a[2] : (struct open_how){.flags = (unsigned)call->a[2]};
    long flags = (long)how.flags;
    if (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) rf_start();
    rf_acquire_file_system(call->self);
    if (flags & (O_CREAT | O_TRUNC)) rf_change_file_system(call->self);
    bool may_block = !(flags & (O_NONBLOCK | O_DIRECTORY | O_PATH)) && (flags & O_ACCMODE) != O_RDWR;
    if (may_block && is_named_pipe(call->a[0], call->a[1])) return open_named_pipe(call, how);
    long fd = rf_add_opened(rf_pass(call));
    if (fd >= 0) rf_note_file_opened(fd, flags);
    if (fd >= 0 && rf_descriptor(fd).kind == RF_FD_STREAM) rf_kernel_changed();
    return fd;
}

long rf_sys_chdir(struct rf_system_call *call) {
    if (rf_has_started() && before.directory < 0) {
        long here = rf_syscall(SYS_openat, AT_FDCWD, ".", O_PATH | O_CLOEXEC);
        if (here < 0) {
            rf_cannot_rewind("the program leaves a directory that it could not return to");
        } else {
            before.directory = rf_keep_spare(here);
            rf_syscall(SYS_close, here);
        }
    }
    rf_note_effect(call->self);
    return rf_pass(call);
}

long rf_sys_umask(struct rf_system_call *call) {
    long old = rf_syscall(SYS_umask, call->a[0]);
    if (rf_has_started() && before.mask < 0) before.mask = old;
    return old;
}

void rf_undo_directory(void) {
    if (before.mask >= 0) rf_syscall(SYS_umask, before.mask);
    if (before.directory < 0) return;
    rf_syscall(SYS_fchdir, before.directory);
    rf_syscall(SYS_close, before.directory);
}
