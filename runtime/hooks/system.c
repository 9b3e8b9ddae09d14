/* system.c: libc's wrappers of the system calls that can block, and its clocks.
 *
 * A trap would catch the former too, but costs ten times as much and needs a kernel that has it. The clocks never
 * enter the kernel.
 */
#include "hooks/wrap.h"
#include "os/handlers.h"
#include "os/process/clocks.h"
#include "sched/lifecycle.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

WRAP_AS_IS(ssize_t, read, (int fd, void *buffer, size_t size), (fd, buffer, size))
WRAP_AS_IS(ssize_t, write, (int fd, const void *buffer, size_t size), (fd, buffer, size))
WRAP_AS_IS(ssize_t, readv, (int fd, const struct iovec *parts, int count), (fd, parts, count))
WRAP_AS_IS(ssize_t, writev, (int fd, const struct iovec *parts, int count), (fd, parts, count))
WRAP_AS_IS(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags))
WRAP_AS_IS(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags))
WRAP(int, pipe, (int ends[2]), (ends), SYS_pipe2, ends)
WRAP_AS_IS(int, pipe2, (int ends[2], int flags), (ends, flags))
WRAP_AS_IS(int, socket, (int family, int type, int protocol), (family, type, protocol))
WRAP_AS_IS(int, socketpair, (int family, int type, int protocol, int ends[2]), (family, type, protocol, ends))
WRAP_AS_IS(int, shutdown, (int fd, int how), (fd, how))
WRAP_AS_IS(int, epoll_create1, (int flags), (flags))
WRAP_LEGACY(int, poll, (struct pollfd * entries, nfds_t count, int timeout), (entries, count, timeout))
WRAP_LEGACY(int, select, (int count, fd_set *in, fd_set *out, fd_set *error, struct timeval *timeout),
            (count, in, out, error, timeout))
WRAP_LEGACY(int, epoll_wait, (int fd, struct epoll_event *events, int count, int timeout), (fd, events, count, timeout))
WRAP_AS_IS(int, epoll_ctl, (int fd, int change, int watched, struct epoll_event *event), (fd, change, watched, event))
WRAP_AS_IS(int, nanosleep, (const struct timespec *span, struct timespec *left), (span, left))
WRAP_AS_IS(int, timerfd_create, (clockid_t clock, int flags), (clock, flags))
WRAP_AS_IS(int, timerfd_settime, (int fd, int flags, const struct itimerspec *setting, struct itimerspec *old),
           (fd, flags, setting, old))
WRAP(int, sched_yield, (void), (), SYS_sched_yield)
WRAP(int, eventfd, (unsigned count, int flags), (count, flags), SYS_eventfd2, count, flags)
WRAP(ssize_t, recv, (int fd, void *buffer, size_t size, int flags), (fd, buffer, size, flags), SYS_recvfrom, fd, buffer,
     size, flags)
WRAP(ssize_t, send, (int fd, const void *buffer, size_t size, int flags), (fd, buffer, size, flags), SYS_sendto, fd,
     buffer, size, flags)
WRAP(int, accept, (int fd, __SOCKADDR_ARG peer, socklen_t *size), (fd, peer, size), SYS_accept, fd, peer.__sockaddr__,
     size)
WRAP(int, accept4, (int fd, __SOCKADDR_ARG peer, socklen_t *size, int flags), (fd, peer, size, flags), SYS_accept4, fd,
     peer.__sockaddr__, size, flags)
WRAP(pid_t, waitpid, (pid_t child, int *status, int options), (child, status, options), SYS_wait4, child, status,
     options)
WRAP(int, connect, (int fd, __CONST_SOCKADDR_ARG peer, socklen_t size), (fd, peer, size), SYS_connect, fd,
     peer.__sockaddr__, size)
WRAP(int, usleep, (useconds_t span), (span), SYS_nanosleep,
     (&(struct timespec){span / 1000000, span % 1000000 * 1000L}))

RF_WEAK int close(int fd) {
    RF_SCHEDULED(close, fd);
    rf_pass_cancellation_point(self);
    return (int)rf_libc_result(CALL(SYS_close, fd));
}

RF_WEAK int eventfd_read(int fd, eventfd_t *value) { return read(fd, value, sizeof *value) == sizeof *value ? 0 : -1; }
RF_WEAK int eventfd_write(int fd, eventfd_t value) { return write(fd, &value, sizeof value) == sizeof value ? 0 : -1; }

RF_WEAK unsigned sleep(unsigned seconds) {
    RF_SCHEDULED(sleep, seconds);
    struct timespec left = {0};
    CALL(SYS_nanosleep, &(struct timespec){.tv_sec = seconds}, &left);
    return (unsigned)left.tv_sec;
}

RF_WEAK int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    RF_SCHEDULED(clock_nanosleep, clock, flags, time, left);
    if (clock == CLOCK_THREAD_CPUTIME_ID) return EINVAL;
    return (int)-CALL(SYS_clock_nanosleep, clock, flags, time, left);
}

/* For SIGEV_THREAD, libc would start threads that no interposer sees. Its other timers are the kernel's ids too. */
RF_WEAK int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer) {
    RF_SCHEDULED(timer_create, clock, event, timer);
    int id = 0;
    long error = CALL(SYS_timer_create, clock, event, &id);
    if (!error) *timer = (timer_t)(intptr_t)id;
    return rf_set_errno((int)-error);
}

WRAP(int, timer_settime, (timer_t timer, int flags, const struct itimerspec *setting, struct itimerspec *old),
     (timer, flags, setting, old), SYS_timer_settime, timer, flags, setting, old)
WRAP_AS_IS(int, timer_gettime, (timer_t timer, struct itimerspec *setting), (timer, setting))
WRAP_AS_IS(int, timer_getoverrun, (timer_t timer), (timer))
WRAP_AS_IS(int, timer_delete, (timer_t timer), (timer))

RF_WEAK long syscall(long number, ...) {
    long a[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++) a[i] = va_arg(arguments, long);
    va_end(arguments);
    RF_SCHEDULED(syscall, number, a[0], a[1], a[2], a[3], a[4], a[5]);
    return rf_libc_result(CALL(number, a[0], a[1], a[2], a[3], a[4], a[5]));
}

RF_WEAK int sched_getcpu(void) {
    RF_SCHEDULED(sched_getcpu);
    unsigned processor = 0;
    CALL(SYS_getcpu, &processor);
    return (int)processor;
}

/* Strong, since a sanitizer's versions would read the real clock. */

RF_EXPORT int clock_gettime(clockid_t clock, struct timespec *time) {
    RF_SCHEDULED(clock_gettime, clock, time);
    return rf_set_errno(rf_show_clock(self, clock, time));
}

WRAP_AS_IS(int, clock_getres, (clockid_t clock, struct timespec *resolution), (clock, resolution))

static struct timespec now(struct rf_thread *self, clockid_t clock) {
    struct timespec time;
    rf_show_clock(self, clock, &time);
    return time;
}

static long time_of_day(struct rf_thread *self, long number, void *time, void *zone) {
    return rf_sys_time_of_day(&(struct rf_system_call){self, number, {(long)time, (long)zone}, NULL});
}

RF_EXPORT time_t time(time_t *result) {
    RF_SCHEDULED(time, result);
    return time_of_day(self, RF_SYS_time, result, NULL);
}

RF_WEAK int gettimeofday(struct timeval *time, void *zone) {
    RF_SCHEDULED(gettimeofday, time, zone);
    struct timeval *volatile given = time; /* the header promises that it is not null, and callers disagree */
    return (int)time_of_day(self, SYS_gettimeofday, given, zone);
}

RF_WEAK int ftime(struct timeb *time) {
    struct timespec precise;
    clock_gettime(CLOCK_REALTIME, &precise);
    *time = (struct timeb){.time = precise.tv_sec, .millitm = (unsigned short)(precise.tv_nsec / RF_MILLISECOND)};
    return 0;
}

RF_WEAK int timespec_get(struct timespec *time, int base) {
    RF_SCHEDULED(timespec_get, time, base);
    if (base != TIME_UTC) return 0;
    *time = now(self, CLOCK_REALTIME);
    return base;
}

RF_WEAK clock_t clock(void) {
    RF_SCHEDULED(clock);
    struct timespec used = now(self, CLOCK_PROCESS_CPUTIME_ID);
    return (clock_t)(rf_nanoseconds(&used) / (RF_SECOND / CLOCKS_PER_SEC));
}
