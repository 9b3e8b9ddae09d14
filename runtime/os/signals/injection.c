/* injection.c: the signals that --faults sends: one that interrupts a call, and one that kills a child.
 *
 * Invariant: the signal is really delivered. So a call fails with EINTR only after a handler has run, as in Linux.
 */
#include "arch/glibc.h"
#include "arch/machine.h"
#include "os/signals/signals.h"
#include "os/signals/state.h"
#include "sched/choice.h"
#include "sched/crowd.h"
#include "sched/execution.h"
#include "sched/inject/inject.h"
#include "sched/tree/tree.h"

/* They tell of something that the thread has done, and nobody sends them. */
#define SYNCHRONOUS                                                                                                    \
    (RF_SIGNAL_BIT(SIGSEGV) | RF_SIGNAL_BIT(SIGBUS) | RF_SIGNAL_BIT(SIGFPE) | RF_SIGNAL_BIT(SIGILL) |                  \
     RF_SIGNAL_BIT(SIGTRAP) | RF_SIGNAL_BIT(SIGABRT) | RF_SIGNAL_BIT(SIGSYS) | RF_SIGNAL_BIT(SIGPIPE) |                \
     RF_SIGNAL_BIT(SIGXFSZ) | RF_SIGNAL_BIT(RF_CANCEL_SIGNAL) | RF_SIGNAL_BIT(RF_CREDENTIALS_SIGNAL))

/* clang-format off */
/* The functions that pass EINTR on to their caller. */
#define INTERRUPTIBLE_CALLS \
    "read readv __read_chk recv* __recv* write writev send* splice accept accept4 connect poll ppoll __poll_chk " \
    "__ppoll_chk select pselect epoll_wait epoll_pwait* eventfd_read wait waitpid waitid wait3 wait4 sem_wait " \
    "sem_timedwait sem_clockwait nanosleep clock_nanosleep usleep sleep thrd_sleep pause sigsuspend sigtimedwait " \
    "sigwaitinfo msgrcv msgsnd semop semtimedop mq_* flock fcntl* lockf* open open64 openat openat64 syscall"
/* clang-format on */

static bool has_own_timer(void) {
    for (const struct rf_timer *timer = rf_time.first; timer; timer = timer->later)
        if (!timer->sleeper && timer->space == rf_here()) return true;
    return false;
}

/* A handler that crashes share only reports them, and an alarm that has been set comes when it is due. */
static bool interrupts(const struct rf_thread *self, int number) {
    const struct rf_signal_action *actions = rf_signals.actions;
    if (!rf_handles_signal(number) || RF_SIGNAL_BIT(number) & (SYNCHRONOUS | rf_blocked_by(self))) return false;
    if (self->signals && self->signals->awaited & RF_SIGNAL_BIT(number)) return false;
    if (actions[number].handler == actions[SIGSEGV].handler || (number == SIGALRM && has_own_timer())) return false;
    return self->run.wait->interruption == RF_INTERRUPTIBLE || !(actions[number].flags & SA_RESTART);
}

static bool is_interruptible(const struct rf_thread *self) {
    return rf_injects(RF_INJECT_EINTR) && rf_signals.has_handlers && !rf_is_ready(self) &&
           self->run.wait->interruption != RF_UNINTERRUPTIBLE &&
           rf_name_is_among(rf_site_callee(rf_own_call_site(self)), INTERRUPTIBLE_CALLS);
}

static bool is_killable(const struct rf_thread *self) {
    const struct rf_member *member = self->member;
    if (!rf_injects(RF_INJECT_KILL) || !member->number || member->is_ending || member->death.verdict.kind ||
        rf_is_apart())
        return false;
    for (const struct rf_injection *at = rf_injections.list; at < rf_injections.list + rf_injections.count; at++)
        if (at->kind == RF_INJECT_KILL && rf_thread_at(at->thread)->member == member) return false;
    return true;
}

void rf_offer_signal(struct rf_thread *self) {
    if (self->run.signalled || rf_injections.count >= rf_settings()->max_faults || !rf_may_inject()) return;
    int signals[RF_LAST_SIGNAL];
    uint32_t count = 0;
    if (is_killable(self)) {
        signals[count++] = SIGKILL;
        rf_learn_for_later(RF_UNLOCK_POINT); /* it may die inside a critical section that has no step */
    }
    for (int number = is_interruptible(self) ? RF_LAST_SIGNAL : 0; number; number--)
        if (interrupts(self, number)) signals[count++] = number;
    if (!count) return;
    rf_approximate("the moments at which a signal comes from outside");
    uint32_t answer = rf_ask_among(self, RF_ASK_SIGNAL, count + 1);
    if (!answer) return;
    siginfo_t info = {.si_signo = signals[answer - 1], .si_code = SI_USER};
    info.si_pid = RF_STARTER_PID;
    info.si_uid = (uid_t)rf_syscall(SYS_getuid);
    rf_note_injection(self, info.si_signo == SIGKILL ? RF_INJECT_KILL : RF_INJECT_EINTR, (size_t)info.si_signo);
    rf_send_signal(NULL, self, &info);
}
