/* calls.c: the system calls on handlers and masks, and those that wait for a signal. */
#include "os/handlers.h"
#include "os/signals/state.h"
#include "sched/execution.h"
#include "sched/inject/inject.h"
#include "sched/lifecycle.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"

#include <errno.h>

#define AUTO_DISARM (1U << 31) /* of an alternate stack */

/* A signal that is discarded leaves no use for the discarding to race with. */
static void let_others_take(struct rf_thread *self, int number) {
    RF_EACH_LIVE_THREAD (thread) {
        if (thread == self || !thread->run.signalled || !rf_signal_is_pending(thread, RF_SIGNAL_BIT(number))) continue;
        if (rf_want_point(RF_PENDING_SIGNAL_POINT)) rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
        return;
    }
}

long rf_sys_sigaction(struct rf_system_call *call) {
    int number = (int)call->a[0];
    const struct rf_signal_action *action = (const struct rf_signal_action *)call->a[1];
    if (number < 1 || number > RF_LAST_SIGNAL || (action && RF_SIGNAL_BIT(number) & RF_UNBLOCKABLE)) return -EINVAL;
    if (action && rf_injects(RF_INJECT_EINTR) && rf_may_inject()) rf_start();
    if (action) let_others_take(call->self, number);
    rf_use(call->self, rf_resource(RF_SIGNALS, 0), action ? RF_CHANGES : RF_LOOKS);
    struct rf_signal_action old = rf_signals.actions[number];
    if (action) {
        rf_signals.actions[number] = *action;
        rf_signals.actions[number].mask &= ~RF_UNBLOCKABLE;
        if (rf_ignores_signal(number)) rf_discard_pending(number);
        rf_signals.has_handlers |= rf_handles_signal(number);
        rf_release_to_handlers(call->self);
        if (action->handler != SIG_DFL) rf_catch_real(RF_SIGNAL_BIT(number));
    }
    if (call->a[2]) *(struct rf_signal_action *)call->a[2] = old;
    return 0;
}

long rf_sys_sigprocmask(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    uint64_t old = rf_blocked_by(self);
    if (call->a[1]) {
        int how = (int)call->a[0];
        /* The kernel says which error that is. Abseil asks so whether an address can be read. */
        if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return rf_pass(call);
        uint64_t set = *(const uint64_t *)call->a[1];
        rf_set_signal_mask(self, how == SIG_BLOCK ? old | set : how == SIG_UNBLOCK ? old & ~set : set);
    }
    if (call->a[2]) *(uint64_t *)call->a[2] = old;
    if (self->run.signalled) rf_handle_signals(self);
    return 0;
}

long rf_sys_sigpending(struct rf_system_call *call) {
    uint64_t set = 0;
    rf_use(call->self, rf_resource(RF_SIGNALS, 0), RF_LOOKS);
    for (int number = 1; number <= RF_LAST_SIGNAL; number++)
        if (rf_signal_is_pending(call->self, RF_SIGNAL_BIT(number))) set |= RF_SIGNAL_BIT(number);
    *(uint64_t *)call->a[0] = set;
    return 0;
}

long rf_sys_sigaltstack(struct rf_system_call *call) {
    stack_t *alternate = &rf_signals_of(call->self)->alternate, old = *alternate;
    const stack_t *given = (const stack_t *)call->a[0];
    if (given) {
        unsigned mode = (unsigned)given->ss_flags & ~AUTO_DISARM;
        if (mode && mode != SS_ONSTACK && mode != SS_DISABLE) return -EINVAL;
        if (mode != SS_DISABLE && given->ss_size < RF_LEAST_SIGNAL_STACK) return -ENOMEM;
        *alternate = mode == SS_DISABLE ? (stack_t){.ss_flags = SS_DISABLE} : *given;
    }
    if (call->a[1]) *(stack_t *)call->a[1] = old;
    return 0;
}

static bool awaited_is_pending(const struct rf_thread *waiter) {
    return rf_signal_is_pending(waiter, waiter->run.wait->detail);
}

static enum rf_wake await_signal(struct rf_thread *self, uint64_t set, uint64_t deadline) {
    if (set) rf_use(self, rf_resource(RF_SIGNALS, 0), RF_LOOKS);
    rf_prepare(self, RF_OP_SLEEP, rf_call_site(self), 0, 0, RF_GLOBAL);
    rf_signals_of(self)->awaited = set;
    enum rf_wake wake = rf_await(self, &(struct rf_wait){.is_over = awaited_is_pending,
                                                         .detail = set,
                                                         .deadline = deadline,
                                                         .interruption = RF_INTERRUPTIBLE,
                                                         .cancellable = true});
    self->signals->awaited = 0;
    rf_note_use(self, rf_resource(RF_SIGNALS, 0), RF_CHANGES);
    rf_done(self);
    if (wake == RF_CANCELLED) rf_thread_cancelled(self);
    return wake;
}

long rf_sys_sigsuspend(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    do {
        rf_begin_call_mask(self, call->number == RF_SYS_pause ? rf_blocked_by(self) : *(uint64_t *)call->a[0]);
        await_signal(self, 0, RF_NEVER);
    } while (!rf_end_call_mask(self));
    return -EINTR;
}

long rf_sys_sigtimedwait(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    uint64_t set = *(const uint64_t *)call->a[0] & ~RF_UNBLOCKABLE;
    const struct timespec *span = (const struct timespec *)call->a[2];
    if (span && !rf_is_valid_timeout(span)) return -EINVAL;
    rf_catch_real(set);
    enum rf_wake wake = await_signal(self, set, span ? rf_deadline_in(rf_nanoseconds(span)) : RF_NEVER);
    if (wake != RF_WAIT_OVER) return wake == RF_TIMED_OUT ? -EAGAIN : -EINTR;
    siginfo_t info;
    if (!rf_take_signal(self, set, &info)) return -EINTR;
    rf_note_effect(self);
    RF_EACH_THREAD_HERE (thread) rf_recheck_thread(thread);
    if (call->a[1]) *(siginfo_t *)call->a[1] = info;
    return info.si_signo;
}
