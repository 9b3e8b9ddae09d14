/* syscalls.c: see syscalls.h. */
#include "arch/syscalls.h"

#include "arch/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>

/* Among the new call's arguments, these stand for the old one's. */
#define OLD(index) (LONG_MIN + (index))

static const struct replacement {
    long number, arguments[6];
} replacements[] = {
    [SYS_open] = {SYS_openat, {AT_FDCWD, OLD(0), OLD(1), OLD(2)}},
    [SYS_creat] = {SYS_openat, {AT_FDCWD, OLD(0), O_CREAT | O_WRONLY | O_TRUNC, OLD(1)}},
    [SYS_stat] = {SYS_newfstatat, {AT_FDCWD, OLD(0), OLD(1)}},
    [SYS_lstat] = {SYS_newfstatat, {AT_FDCWD, OLD(0), OLD(1), AT_SYMLINK_NOFOLLOW}},
    [SYS_access] = {SYS_faccessat, {AT_FDCWD, OLD(0), OLD(1)}},
    [SYS_readlink] = {SYS_readlinkat, {AT_FDCWD, OLD(0), OLD(1), OLD(2)}},
    [SYS_unlink] = {SYS_unlinkat, {AT_FDCWD, OLD(0)}},
    [SYS_rmdir] = {SYS_unlinkat, {AT_FDCWD, OLD(0), AT_REMOVEDIR}},
    [SYS_rename] = {SYS_renameat, {AT_FDCWD, OLD(0), AT_FDCWD, OLD(1)}},
    [SYS_mkdir] = {SYS_mkdirat, {AT_FDCWD, OLD(0), OLD(1)}},
    [SYS_link] = {SYS_linkat, {AT_FDCWD, OLD(0), AT_FDCWD, OLD(1)}},
    [SYS_symlink] = {SYS_symlinkat, {OLD(0), AT_FDCWD, OLD(1)}},
    [SYS_mknod] = {SYS_mknodat, {AT_FDCWD, OLD(0), OLD(1), OLD(2)}},
    [SYS_chmod] = {SYS_fchmodat, {AT_FDCWD, OLD(0), OLD(1)}},
    [SYS_chown] = {SYS_fchownat, {AT_FDCWD, OLD(0), OLD(1), OLD(2)}},
    [SYS_lchown] = {SYS_fchownat, {AT_FDCWD, OLD(0), OLD(1), OLD(2), AT_SYMLINK_NOFOLLOW}},
    [SYS_pipe] = {SYS_pipe2, {OLD(0)}},
    [SYS_eventfd] = {SYS_eventfd2, {OLD(0)}},
    [SYS_inotify_init] = {SYS_inotify_init1, {0}},
    [SYS_signalfd] = {SYS_signalfd4, {OLD(0), OLD(1), OLD(2)}},
    [SYS_epoll_wait] = {SYS_epoll_pwait, {OLD(0), OLD(1), OLD(2), OLD(3)}},
    [SYS_fork] = {SYS_clone, {SIGCHLD}},
    [SYS_vfork] = {SYS_clone, {SIGCHLD | CLONE_VM | CLONE_VFORK}},
    [SYS_getpgrp] = {SYS_getpgid, {0}},
};

void rf_modernize_call(long *number, long arguments[6]) {
    if ((size_t)*number >= sizeof replacements / sizeof *replacements || !replacements[*number].number) return;
    struct replacement modern = replacements[*number];
    for (int i = 0; i < 6; i++)
        if (modern.arguments[i] < OLD(6)) modern.arguments[i] = arguments[modern.arguments[i] - OLD(0)];
    for (int i = 0; i < 6; i++) arguments[i] = modern.arguments[i];
    *number = modern.number;
}

struct rf_signal_action rf_get_signal_action(int number) {
    struct rf_signal_action action = {0};
    rf_syscall(SYS_rt_sigaction, number, 0, &action, sizeof action.mask);
    return action;
}

void rf_set_signal_action(int number, struct rf_signal_action action) {
    enum { HAS_RESTORER = 0x04000000 };
    action.flags |= HAS_RESTORER;
    action.restorer = rf_signal_return;
    rf_syscall(SYS_rt_sigaction, number, &action, 0, sizeof action.mask);
}
