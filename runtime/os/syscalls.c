/* syscalls.c: what rf does with each system call. One that has no row moves the campaign off rewinding. */
#include "os/files/overlay.h"
#include "os/io/descriptors.h"
#include "os/signals/signals.h"
#include "os/snapshot.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"
#include "sched/tree/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

static long pass_as_is(const struct rf_system_call *call) {
    enum { LARGEST_STRUCTURE = 512 };
    const long *a = call->a;
    for (int i = 0; i < 6; i++) rf_touch_for_kernel(a[i], LARGEST_STRUCTURE);
    long result = rf_syscall6(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
    if (result == -EFAULT && rf_touch_everything())
        result = rf_syscall6(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
    return result;
}

long rf_pass(const struct rf_system_call *call) {
    return rf_overlay_concerns(call->number) && rf_self() ? rf_overlay_call(call, pass_as_is) : pass_as_is(call);
}

/* It changes nothing. */
static long ask(struct rf_system_call *call) {
    rf_hidden_state_used(call->self);
    return rf_pass(call);
}

/* ... and no other thread changes the answer. */
static long constant(struct rf_system_call *call) { return ask(call); }

/* It changes the world outside the process, which a snapshot does not hold; so each execution does it again. */
static long act(struct rf_system_call *call) {
    rf_start();
    rf_acquire_file_system(call->self);
    rf_change_file_system(call->self);
    return rf_pass(call);
}

static long look_up(struct rf_system_call *call) {
    rf_acquire_file_system(call->self);
    return ask(call);
}

static long set_option(struct rf_system_call *call) {
    rf_start();
    rf_note_effect(call->self);
    return call->number == SYS_setsockopt ? rf_sys_socket_option(call) : rf_pass(call);
}

static long get_option(struct rf_system_call *call) {
    rf_hidden_state_used(call->self);
    return rf_sys_socket_option(call);
}

static long describe_file(struct rf_system_call *call) {
    bool at = call->number == SYS_newfstatat || call->number == SYS_statx;
    bool by_descriptor = call->number == SYS_fstat || (at && call->a[1] && !*(const char *)call->a[1]);
    if (by_descriptor && rf_descriptor(call->a[0]).kind == RF_FD_INPUT) rf_os.before_input();
    long result = by_descriptor ? ask(call) : look_up(call);
    if (!result) rf_translate_file_times(call);
    return result;
}

static long copy_between(struct rf_system_call *call) {
    long from = call->a[0], to = call->a[2];
    if (rf_descriptor(to).kind != RF_FD_FILE || rf_descriptor(from).kind != RF_FD_FILE)
        return -EINVAL; /* callers fall back */
    rf_start();
    rf_save_descriptor(to);
    rf_save_descriptor(from);
    return act(call);
}

/* Programs expect a kernel that lacks these, and do without. */
static long absent(struct rf_system_call *call) {
    (void)call;
    return -ENOSYS;
}

static long harmless(struct rf_system_call *call) {
    (void)call;
    return 0;
}

/* No execution outlasts the machine, so only the argument is checked. A pipe or a socket has nothing to write back. */
static long synchronize(struct rf_system_call *call) {
    if (call->number == SYS_msync) { /* also a way to ask whether an address is mapped */
        if (!(call->a[2] & MS_ASYNC)) call->a[2] &= ~MS_SYNC;
        return rf_pass(call);
    }
    enum rf_descriptor_kind kind = rf_descriptor(call->a[0]).kind;
    return kind <= RF_FD_OURS ? -EBADF : kind > RF_FD_FILE ? rf_pass(call) : 0;
}

static rf_handler change_process, uncontrollable;

/* clang-format off */
#define RF_SYSTEM_CALLS(X, LEGACY) \
    X(read, rf_sys_receive) X(readv, rf_sys_receive) X(pread64, rf_sys_receive) X(preadv, rf_sys_receive) \
    X(preadv2, rf_sys_receive) X(recvfrom, rf_sys_receive) X(recvmsg, rf_sys_receive) X(write, rf_sys_send) \
    X(writev, rf_sys_send) X(pwrite64, rf_sys_send) X(pwritev, rf_sys_send) X(pwritev2, rf_sys_send) \
    X(sendto, rf_sys_send) X(sendmsg, rf_sys_send) X(getrandom, rf_sys_getrandom) X(recvmmsg, rf_sys_messages) \
    X(sendmmsg, rf_sys_messages) X(sendfile, rf_sys_sendfile) X(copy_file_range, copy_between) \
    X(splice, rf_sys_splice) X(tee, rf_sys_splice) X(vmsplice, rf_sys_vmsplice) \
    \
    X(mq_open, rf_sys_create) X(mq_unlink, act) X(mq_getsetattr, set_option) X(mq_timedsend, rf_sys_message_queue) \
    X(mq_timedreceive, rf_sys_message_queue) X(semget, rf_sys_ipc_get) X(msgget, rf_sys_ipc_get) \
    X(semctl, rf_sys_ipc_control) X(msgctl, rf_sys_ipc_control) X(semop, rf_sys_ipc_semaphores) \
    X(semtimedop, rf_sys_ipc_semaphores) X(msgsnd, rf_sys_ipc_message) X(msgrcv, rf_sys_ipc_message) \
    X(shmget, rf_sys_ipc_get) X(shmctl, rf_sys_shmctl) X(shmat, rf_sys_shmat) X(shmdt, rf_sys_shmdt) \
    \
    X(openat, rf_sys_open) X(openat2, rf_sys_open) X(close, rf_sys_close) X(close_range, rf_sys_close_range) \
    X(fcntl, rf_sys_fcntl) X(dup, rf_sys_dup) LEGACY(dup2, rf_sys_dup) X(dup3, rf_sys_dup) X(flock, rf_sys_lock_file) \
    X(lseek, rf_sys_on_file) X(getdents64, rf_sys_on_file) X(ioctl, rf_sys_on_file) X(pipe2, rf_sys_create_pair) \
    X(socketpair, rf_sys_create_pair) X(socket, rf_sys_socket) X(eventfd2, rf_sys_create) \
    X(memfd_create, rf_sys_create) LEGACY(epoll_create, rf_sys_create) X(epoll_create1, rf_sys_create) \
    X(pidfd_open, rf_sys_pidfd_open) X(inotify_init1, rf_sys_create) \
    \
    X(bind, rf_sys_bind) X(connect, rf_sys_connect) X(accept, rf_sys_accept) X(accept4, rf_sys_accept) \
    X(listen, rf_sys_listen) X(shutdown, rf_sys_listen) X(getsockopt, get_option) X(setsockopt, set_option) \
    LEGACY(poll, rf_sys_poll) X(ppoll, rf_sys_poll) LEGACY(select, rf_sys_select) X(pselect6, rf_sys_select) \
    X(epoll_pwait, rf_sys_epoll_wait) X(epoll_pwait2, rf_sys_epoll_wait) X(epoll_ctl, rf_sys_epoll_ctl) \
    \
    X(mmap, rf_sys_mmap) X(munmap, rf_sys_munmap) X(mremap, rf_sys_mremap) X(brk, rf_sys_brk) \
    X(mprotect, rf_sys_change_pages) X(madvise, rf_sys_change_pages) X(mlock, harmless) X(munlock, harmless) \
    X(mlockall, harmless) X(munlockall, harmless) X(mlock2, harmless) X(mbind, harmless) X(set_mempolicy, harmless) \
    \
    X(rt_sigaction, rf_sys_sigaction) X(rt_sigprocmask, rf_sys_sigprocmask) X(rt_sigpending, rf_sys_sigpending) \
    X(sigaltstack, rf_sys_sigaltstack) X(rt_sigsuspend, rf_sys_sigsuspend) LEGACY(pause, rf_sys_sigsuspend) \
    X(rt_sigtimedwait, rf_sys_sigtimedwait) X(kill, rf_sys_kill) X(tkill, rf_sys_kill) X(tgkill, rf_sys_kill) \
    X(rt_sigqueueinfo, rf_sys_kill) X(rt_tgsigqueueinfo, rf_sys_kill) X(signalfd4, rf_sys_signalfd) \
    \
    X(clock_gettime, rf_sys_clock_gettime) X(nanosleep, rf_sys_sleep) X(clock_nanosleep, rf_sys_sleep) \
    LEGACY(alarm, rf_sys_alarm) X(setitimer, rf_sys_setitimer) X(getitimer, rf_sys_getitimer) \
    X(timer_create, rf_sys_timer_create) X(timer_settime, rf_sys_timer_settime) X(timer_delete, rf_sys_timer_delete) \
    X(timer_gettime, rf_sys_timer_gettime) X(timer_getoverrun, rf_sys_timer_gettime) \
    X(timerfd_create, rf_sys_timerfd_create) X(timerfd_settime, rf_sys_timer_settime) \
    X(timerfd_gettime, rf_sys_timer_gettime) X(clock_getres, rf_sys_clock_getres) X(getrusage, rf_sys_getrusage) \
    X(times, rf_sys_times) X(gettimeofday, rf_sys_time_of_day) LEGACY(time, rf_sys_time_of_day) \
    \
    X(futex, rf_sys_futex) X(membarrier, rf_sys_membarrier) X(sched_yield, rf_sys_yield) X(gettid, rf_sys_gettid) \
    X(getcpu, rf_sys_getcpu) X(sched_getaffinity, rf_sys_affinity) X(sched_setaffinity, rf_sys_affinity) \
    X(sched_getparam, rf_sys_scheduling) X(sched_setparam, rf_sys_scheduling) X(sched_getattr, rf_sys_scheduling) \
    X(sched_setattr, rf_sys_scheduling) X(sched_getscheduler, rf_sys_scheduling) X(getpriority, rf_sys_scheduling) \
    X(sched_setscheduler, rf_sys_scheduling) X(sched_rr_get_interval, rf_sys_scheduling) \
    X(ioprio_get, rf_sys_io_priority) X(ioprio_set, rf_sys_io_priority) \
    X(setpriority, rf_sys_scheduling) X(prctl, rf_sys_prctl) X(exit, rf_sys_exit) X(exit_group, rf_sys_exit) \
    X(clone, rf_sys_clone) X(clone3, absent) X(execve, rf_sys_exec) X(execveat, rf_sys_exec) \
    X(wait4, rf_sys_wait) X(waitid, rf_sys_wait) \
    \
    X(fstat, describe_file) X(newfstatat, describe_file) X(statx, describe_file) X(prlimit64, rf_sys_limits) \
    X(faccessat, look_up) X(faccessat2, look_up) X(readlinkat, look_up) X(getcwd, ask) X(statfs, ask) X(fstatfs, ask) \
    X(getxattr, ask) X(lgetxattr, ask) X(fgetxattr, ask) X(fadvise64, ask) X(readahead, ask) X(mincore, ask) \
    X(listxattr, ask) X(llistxattr, ask) X(flistxattr, ask) X(getpid, rf_sys_getpid) X(getppid, rf_sys_get_relative) \
    X(getuid, ask) X(geteuid, ask) X(getgid, ask) X(getegid, ask) \
    X(getresuid, ask) X(getresgid, ask) X(getgroups, ask) X(getpgid, rf_sys_get_relative) \
    X(getsid, rf_sys_get_relative) X(set_robust_list, constant) X(uname, constant) \
    X(sysinfo, ask) X(getrlimit, ask) X(get_mempolicy, ask) X(capget, ask) X(getsockname, ask) \
    X(getpeername, ask) X(sched_get_priority_max, ask) X(sched_get_priority_min, ask) \
    \
    X(unlinkat, act) X(renameat, act) X(renameat2, act) X(mkdirat, act) X(linkat, act) X(symlinkat, act) \
    X(mknodat, act) X(fchmod, act) X(fchmodat, act) X(fchown, act) X(fchownat, act) X(utimensat, act) X(truncate, act) \
    X(ftruncate, act) X(fallocate, act) X(inotify_add_watch, set_option) X(inotify_rm_watch, set_option) \
    X(setxattr, act) X(lsetxattr, act) X(fsetxattr, act) X(removexattr, act) X(lremovexattr, act) X(fremovexattr, act) \
    X(sync, harmless) X(syncfs, synchronize) X(fsync, synchronize) X(fdatasync, synchronize) \
    X(sync_file_range, synchronize) X(msync, synchronize) \
    \
    X(chdir, rf_sys_chdir) X(fchdir, rf_sys_chdir) X(umask, rf_sys_umask) X(setrlimit, rf_sys_limits) \
    X(setuid, rf_sys_credentials) X(setgid, rf_sys_credentials) X(setgroups, rf_sys_credentials) \
    X(setreuid, rf_sys_credentials) X(setregid, rf_sys_credentials) X(setresuid, rf_sys_credentials) \
    X(setresgid, rf_sys_credentials) \
    LEGACY(arch_prctl, change_process) X(setsid, rf_sys_set_group) X(setpgid, rf_sys_set_group) \
    \
    X(io_uring_setup, absent) X(io_setup, absent) X(rseq, absent) X(futex_waitv, absent) X(userfaultfd, absent) \
    X(ptrace, uncontrollable) X(seccomp, uncontrollable)
/* clang-format on */

#define ROW(name, handler) [SYS_##name] = {#name, handler},
#define LEGACY_ROW(name, handler) [RF_SYS_##name] = {#name, handler},
static const struct {
    const char *name;
    rf_handler *handler;
} rows[] = {RF_SYSTEM_CALLS(ROW, LEGACY_ROW)};

/* A fork undoes it, and before the snapshot nothing needs to. */
static long change_process(struct rf_system_call *call) {
    if (rf_has_started()) {
        char cause[64];
        if ((size_t)call->number < RF_COUNT(rows) && rows[call->number].name)
            (void)snprintf(cause, sizeof cause, "the program calls %s", rows[call->number].name);
        else
            (void)snprintf(cause, sizeof cause, "the program makes system call %ld", call->number);
        rf_cannot_rewind(cause);
    }
    return rf_pass(call);
}

static long uncontrollable(struct rf_system_call *call) {
    rf_refuse("the program calls %s, which rf cannot control; leave that call out of the test",
              rows[call->number].name);
}

/* How a call is ordered against other threads' calls, by its handler. Any other changes what all may see. */
enum ordering {
    CHANGES,
    LOOKS,
    IS_A_STEP, /* that conflicts with all, before it has any effect */
    TRANSFERS, /* a step, unless libc makes it on a file */
    APART,     /* from the kernel's shared state: it has a model with steps or resources of its own, or touches nothing
                  shared */
};

static enum ordering ordering_of(const struct rf_system_call *call, rf_handler *handler) {
    static const struct {
        rf_handler *handler;
        enum ordering ordering;
    } orderings[] = {
        {rf_sys_futex, APART},
        {rf_sys_yield, APART},
        {rf_sys_sleep, APART},
        {rf_sys_clock_gettime, APART},
        {rf_sys_time_of_day, APART},
        {rf_sys_clock_getres, APART},
        {rf_sys_getrusage, APART},
        {rf_sys_times, APART},
        {rf_sys_receive, TRANSFERS},
        {rf_sys_send, TRANSFERS},
        {rf_sys_poll, IS_A_STEP},
        {rf_sys_select, IS_A_STEP},
        {rf_sys_epoll_wait, IS_A_STEP},
        {rf_sys_epoll_ctl, IS_A_STEP},
        {rf_sys_accept, IS_A_STEP},
        {rf_sys_connect, IS_A_STEP},
        {rf_sys_listen, IS_A_STEP},
        {rf_sys_wait, IS_A_STEP},
        {rf_sys_timer_settime, IS_A_STEP},
        {ask, LOOKS},
        {rf_sys_get_relative, LOOKS},
        {look_up, LOOKS},
        {describe_file, LOOKS},
        {get_option, LOOKS},
        {rf_sys_timer_gettime, LOOKS},
        {rf_sys_sigaction, APART},
        {rf_sys_sigprocmask, APART},
        {rf_sys_sigpending, APART},
        {rf_sys_sigaltstack, APART},
        {rf_sys_sigsuspend, APART},
        {rf_sys_sigtimedwait, APART},
        {rf_sys_kill, APART},
        {rf_sys_mmap, APART},
        {rf_sys_munmap, APART},
        {rf_sys_membarrier, APART},
        {rf_sys_exit, APART},
        {rf_sys_gettid, APART},
        {rf_sys_getcpu, APART},
        {rf_sys_getrandom, APART},
        {constant, APART},
        {rf_sys_getpid, APART},
        {harmless, APART},
        {synchronize, APART},
        {absent, APART},
    };
    /* Output orders nothing. It is also another kind of file in a replay, about which libc asks other questions. */
    bool takes_descriptor = handler == rf_sys_send || handler == rf_sys_on_file || handler == describe_file;
    if (takes_descriptor && (int)call->a[0] >= 0 && rf_descriptor(call->a[0]).kind == RF_FD_OUTPUT) return APART;
    size_t at = 0;
    while (at < RF_COUNT(orderings) && orderings[at].handler != handler) at++;
    if (at == RF_COUNT(orderings)) return CHANGES;
    if (handler == rf_sys_mmap && !(call->a[3] & MAP_ANONYMOUS)) return LOOKS;
    if (orderings[at].ordering != TRANSFERS) return orderings[at].ordering;
    return call->trap && rf_descriptor(call->a[0]).kind <= RF_FD_FILE ? CHANGES : IS_A_STEP;
}

static void take_turn(const struct rf_system_call *call, rf_handler *handler) {
    enum ordering ordering = rf_is_threaded() ? ordering_of(call, handler) : APART;
    if (ordering == IS_A_STEP)
        rf_note_use(call->self, rf_resource(RF_KERNEL, 0), RF_CHANGES);
    else if (ordering != APART)
        rf_use(call->self, rf_resource(RF_KERNEL, 0), ordering == LOOKS ? RF_LOOKS : RF_CHANGES);
}

static long handle(struct rf_system_call *call, rf_handler *handler) {
    take_turn(call, handler);
    rf_meet_mappings(call);
    if (handler) return handler(call);
    rf_start();
    rf_approximate("a system call that rf does not know");
    rf_note_effect(call->self);
    return change_process(call);
}

static long dispatch(struct rf_system_call *call) {
    rf_handler *handler = (size_t)call->number < RF_COUNT(rows) ? rows[call->number].handler : NULL;
    bool reaches_out =
        handler != harmless && handler != synchronize && handler != absent &&
        rf_reach_out(call, handler, rf_is_apart() && (handler == constant || ordering_of(call, handler) == LOOKS));
    if (reaches_out) rf_stage_scene(call, handler == rf_sys_clone || call->number == SYS_execve);
    long result = handle(call, handler);
    if (reaches_out) rf_come_back();
    return result;
}

/* libc makes these calls for its own ends too, and they are then no cancellation points. */
static bool is_cancellation_point(const struct rf_system_call *call) {
    if (!call->trap || !rf_is_threaded()) return false;
    if (call->number == SYS_fcntl && ((int)call->a[1] == F_SETLKW || (int)call->a[1] == F_OFD_SETLKW))
        return rf_name_is_among(rf_site_callee(rf_own_call_site(call->self)), "fcntl fcntl64 lockf lockf64");
    return rf_name_is_among(rf_site_callee(rf_own_call_site(call->self)),
                            "open open64 openat openat64 __open_2 __open64_2 __openat_2 __openat64_2 creat creat64 "
                            "fsync fdatasync msync pread* __pread* pwrite* __read_chk");
}

long rf_system_call(struct rf_system_call *call) {
    rf_settle(call->self);
    if (is_cancellation_point(call)) rf_pass_cancellation_point(call->self);
    struct rf_entry entry = rf_enter_interruptible(call->self, call->number);
    rf_update_credentials(call->self);
    rf_modernize_call(&call->number, call->a);
    long error = rf_argument_error(call);
    if (error) return error;
    rf_use_numbers(call);
    rf_overlay_catch_up();
    rf_give_real_ids(call);
    const struct rf_system_call asked = *call;
    uint32_t mark = rf_hold_mark();
    long result = dispatch(call);
    while (rf_drop_holds(call->self, mark) && result == -EINTR) result = dispatch((*call = asked, call));
    if (result == -ENOENT && rf_give_real_path((*call = asked, call))) result = dispatch(call);
    if (result == -ENOSPC || result == -EDQUOT) rf_overlay_check_room();
    if (result == -EINTR) rf_note_interruption(entry);
    if (RF_UNLIKELY(rf_settings()->leaks) && !result) rf_note_held_pointer(call);
    return rf_show_own_ids(call, result);
}
