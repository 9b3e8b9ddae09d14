/* signals.c: libc's wrappers of the system calls on signals. A kernel that cannot trap those would otherwise hold the
 * handlers and masks, and block a thread that waits. */
#include "os/signals/signals.h"
#include "arch/glibc.h"
#include "hooks/wrap.h"

#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { SET_SIZE = sizeof(uint64_t) };

WRAP_AS_IS(int, kill, (pid_t process, int number), (process, number))
WRAP_LEGACY(unsigned, alarm, (unsigned seconds), (seconds))
WRAP_AS_IS(int, setitimer, (__itimer_which_t which, const struct itimerval *setting, struct itimerval *old),
           (which, setting, old))
WRAP(int, pause, (void), (), RF_SYS_pause)
WRAP(int, raise, (int number), (number), SYS_tkill, self->life.tid, number)
WRAP(int, sigprocmask, (int how, const sigset_t *set, sigset_t *old), (how, set, old), SYS_rt_sigprocmask, how, set,
     old, SET_SIZE)
WRAP(int, sigpending, (sigset_t * set), (set), SYS_rt_sigpending, set, SET_SIZE)
WRAP(int, sigsuspend, (const sigset_t *mask), (mask), SYS_rt_sigsuspend, mask, SET_SIZE)

RF_WEAK int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    RF_SCHEDULED(pthread_sigmask, how, set, old);
    return (int)-CALL(SYS_rt_sigprocmask, how, set, old, SET_SIZE);
}

static long await_signal(struct rf_thread *self, const sigset_t *set, siginfo_t *info, const struct timespec *span) {
    long result = CALL(SYS_rt_sigtimedwait, set, info, span, SET_SIZE);
    if (result > 0 && info && info->si_code == SI_TKILL) info->si_code = SI_USER; /* as glibc does */
    return result;
}

RF_WEAK int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *span) {
    RF_SCHEDULED(sigtimedwait, set, info, span);
    return (int)rf_libc_result(await_signal(self, set, info, span));
}

RF_WEAK int sigwaitinfo(const sigset_t *set, siginfo_t *info) {
    RF_SCHEDULED(sigwaitinfo, set, info);
    return (int)rf_libc_result(await_signal(self, set, info, NULL));
}

RF_WEAK int sigwait(const sigset_t *set, int *number) {
    RF_SCHEDULED(sigwait, set, number);
    long result;
    while ((result = await_signal(self, set, NULL, NULL)) == -EINTR) continue;
    if (result < 0) return (int)-result;
    *number = (int)result;
    return 0;
}

static bool is_open_to_program(int number) {
    return number > 0 && number < NSIG && number != RF_CANCEL_SIGNAL && number != RF_CREDENTIALS_SIGNAL;
}

RF_WEAK int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    RF_SCHEDULED(sigaction, number, action, old);
    if (!is_open_to_program(number)) return rf_set_errno(EINVAL);
    struct rf_signal_action given = {0}, previous = {0};
    if (action) {
        given = (struct rf_signal_action){(void *)action->sa_handler, (unsigned)action->sa_flags, NULL, 0};
        memcpy(&given.mask, &action->sa_mask, SET_SIZE);
    }
    long error = CALL(SYS_rt_sigaction, number, action ? &given : NULL, &previous, SET_SIZE);
    if (old && !error) {
        *old = (struct sigaction){.sa_handler = (sighandler_t)previous.handler, .sa_flags = (int)previous.flags};
        memcpy(&old->sa_mask, &previous.mask, SET_SIZE);
    }
    return rf_set_errno((int)-error);
}

static uint64_t bit_of(int number) { return (uint64_t)1 << (number - 1); }

static RF_PROCESS uint64_t interrupting; /* the signals for which `signal` leaves SA_RESTART out */

RF_WEAK int siginterrupt(int number, int interrupts) {
    struct rf_thread *self = rf_self();
    if (!self) return ((int (*)(int, int))RF_REAL_SYMBOL("siginterrupt"))(number, interrupts);
    struct sigaction action = {0};
    if (sigaction(number, NULL, &action)) return -1;
    interrupting = interrupts ? interrupting | bit_of(number) : interrupting & ~bit_of(number);
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return sigaction(number, &action, NULL);
}

RF_WEAK sighandler_t signal(int number, sighandler_t handler) {
    RF_SCHEDULED(signal, number, handler);
    if (handler == SIG_ERR || !is_open_to_program(number)) return rf_set_errno(EINVAL), SIG_ERR;
    struct rf_signal_action previous = {0}, given = {.handler = (void *)handler,
                                                     .flags = interrupting & bit_of(number) ? 0 : SA_RESTART,
                                                     .mask = bit_of(number)};
    long error = CALL(SYS_rt_sigaction, number, &given, &previous, SET_SIZE);
    return rf_set_errno((int)-error) ? SIG_ERR : (sighandler_t)previous.handler;
}
