/* syscalls.h: what differs between processors in Linux's system calls.
 *
 * Invariant: the rest of the runtime names only the calls that every processor has, and those that are defined here.
 */
#ifndef RF_ARCH_SYSCALLS_H
#define RF_ARCH_SYSCALLS_H

#include <stdint.h>
#include <sys/syscall.h>

/* Legacy calls that no other can stand for. Where the kernel lacks them, any unused numbers will do. */
enum {
    RF_SYS_alarm = SYS_alarm,
    RF_SYS_arch_prctl = SYS_arch_prctl,
    RF_SYS_dup2 = SYS_dup2,
    RF_SYS_epoll_create = SYS_epoll_create,
    RF_SYS_epoll_wait = SYS_epoll_wait,
    RF_SYS_futimesat = SYS_futimesat,
    RF_SYS_getdents = SYS_getdents,
    RF_SYS_pause = SYS_pause,
    RF_SYS_poll = SYS_poll,
    RF_SYS_select = SYS_select,
    RF_SYS_time = SYS_time,
    RF_SYS_utime = SYS_utime,
    RF_SYS_utimes = SYS_utimes,
};

/* Rewrites any other legacy call as the one that has replaced it, such as open as openat. */
void rf_modernize_call(long *number, long arguments[6]);

enum { RF_LEAST_SIGNAL_STACK = 2048 }; /* the kernel's MINSIGSTKSZ */

/* As the kernel's rt_sigaction takes it. */
struct rf_signal_action {
    void *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* Installs it for real, with a way back that syscall user dispatch does not trap. */
struct rf_signal_action rf_get_signal_action(int number);
void rf_set_signal_action(int number, struct rf_signal_action action);

#endif
