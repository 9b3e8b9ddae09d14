/* signals.c: see signals.h. This runs handlers and keeps masks. */
#include "os/process/family.h"
#include "os/signals/state.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/handler.h"
#include "sched/resource.h"

#include <string.h>
#include <ucontext.h>

#define HARMLESS (RF_SIGNAL_BIT(SIGCHLD) | RF_SIGNAL_BIT(SIGURG) | RF_SIGNAL_BIT(SIGWINCH) | RF_SIGNAL_BIT(SIGCONT))
#define STOPPING (RF_SIGNAL_BIT(SIGSTOP) | RF_SIGNAL_BIT(SIGTSTP) | RF_SIGNAL_BIT(SIGTTIN) | RF_SIGNAL_BIT(SIGTTOU))

RF_PROCESS struct rf_process_signals rf_signals;

struct rf_thread_signals *rf_signals_of(struct rf_thread *thread) {
    if (!thread->signals) {
        thread->signals = rf_alloc(sizeof *thread->signals);
        thread->signals->alternate.ss_flags = SS_DISABLE;
    }
    return thread->signals;
}

void rf_inherit_signal_mask(struct rf_thread *parent, struct rf_thread *child, const pthread_attr_t *attributes) {
    sigset_t given;
    uint64_t mask = rf_blocked_by(parent);
    if (attributes && !pthread_attr_getsigmask_np(attributes, &given)) memcpy(&mask, &given, sizeof mask);
    if (mask) rf_signals_of(child)->blocked = mask & ~RF_UNBLOCKABLE;
    if (!rf_is_here(child) && parent->signals) rf_signals_of(child)->alternate = parent->signals->alternate;
}

uint64_t rf_expect_signals(uint64_t set) {
    rf_catch_real(set);
    rf_signals.expected |= set;
    return set & ~RF_UNBLOCKABLE;
}

/* Nothing would let the program itself go on once it had stopped. */
bool rf_ignores_signal(int number) {
    uint64_t harmless = HARMLESS | (rf_is_root() ? STOPPING : 0);
    return rf_signals.actions[number].handler == SIG_IGN ||
           (rf_signals.actions[number].handler == SIG_DFL && RF_SIGNAL_BIT(number) & harmless);
}

bool rf_handles_signal(int number) {
    return rf_signals.actions[number].handler != SIG_DFL && rf_signals.actions[number].handler != SIG_IGN;
}

void rf_release_to_handlers(struct rf_thread *self) {
    rf_release(&self->view, &rf_signals.installed);
    rf_refresh(self);
}

/* A call's own mask lasts until its first handler returns. Only what that handler does not block gets in under it. */
static void run_handler(struct rf_thread *self, siginfo_t *info, void *context, const struct rf_stamp *sent) {
    struct rf_signal_action action = rf_signals.actions[info->si_signo];
    struct rf_thread_signals *signals = rf_signals_of(self);
    bool ends_call_mask = signals->has_call_mask;
    uint64_t blocked = ends_call_mask ? signals->blocked_before : signals->blocked;
    signals->has_call_mask = false;
    signals->blocked |= action.mask | (action.flags & SA_NODEFER ? 0 : RF_SIGNAL_BIT(info->si_signo));
    if (action.flags & SA_RESETHAND) rf_signals.actions[info->si_signo].handler = SIG_DFL;
    rf_acquire(&self->view, &rf_signals.installed);
    rf_enter_handler(self, info->si_signo, sent);
    ((void (*)(int, siginfo_t *, void *))action.handler)(info->si_signo, info, context);
    if (rf_self() && rf_me != self)
        rf_refuse("a child that was forked in a signal handler returns from it, which rf cannot follow; have it exec "
                  "or _exit");
    rf_leave_handler(self);
    if (ends_call_mask) {
        rf_handle_signals(self);
        rf_change_mask(self, blocked);
        self->run.signalled = false; /* the caller takes the rest */
    }
    signals->blocked = blocked;
}

bool rf_handle_signals(struct rf_thread *self) {
    bool restart = true;
    self->run.signalled = false;
    bool has_stopped = rf_stay_stopped(self), has_handled = false;
    for (siginfo_t info; rf_take_signal(self, ~rf_blocked_by(self), &info);) {
        if (rf_ignores_signal(info.si_signo)) continue;
        if (rf_signals.actions[info.si_signo].handler == SIG_DFL && RF_SIGNAL_BIT(info.si_signo) & STOPPING) {
            rf_stop_process(self, info.si_signo);
            has_stopped = rf_stay_stopped(self);
            continue;
        }
        has_handled = true;
        if (rf_signals.actions[info.si_signo].handler == SIG_DFL) {
            if (self->member->number) rf_note_killing(&rf_signals_of(self)->last_sent);
            rf_report_signal(self, info.si_signo, 0, 0);
        }
        restart &= (rf_signals.actions[info.si_signo].flags & SA_RESTART) != 0;
        uint64_t steps = rf_steps_of(self);
        run_handler(self, &info, &(ucontext_t){0}, &rf_signals_of(self)->last_sent);
        /* It may have taken a lock, so it must get to run inside critical sections that have no step. */
        if (rf_steps_of(self) != steps) rf_learn_point(RF_UNLOCK_POINT);
    }
    self->run.only_stopped = has_stopped && !has_handled;
    return restart;
}

bool rf_handle_fault(struct rf_thread *self, siginfo_t *info, void *context) {
    if (!rf_handles_signal(info->si_signo) || rf_blocked_by(self) & RF_SIGNAL_BIT(info->si_signo)) return false;
    /* Fibers share the stack that this runs on. */
    if (rf_is_threaded()) rf_cannot_rewind("the program handles its own faults");
    run_handler(self, info, context, &self->view.now);
    return true;
}

__attribute__((nonnull(1))) void rf_signal_step(struct rf_thread *self, struct rf_thread *target,
                                                const siginfo_t *info) {
    if (target == self) {
        rf_use(self, rf_resource(RF_SIGNALS, 0), RF_LOOKS);
    } else {
        rf_prepare(self, RF_OP_SIGNAL, rf_call_site(self), 0, 0, RF_GLOBAL);
        rf_step(self);
        self->step.detail = (struct rf_detail){RF_SIGNAL_SENT, info->si_signo, target ? target->actor.id : RF_NONE};
        rf_note_use(self, rf_resource(RF_SIGNALS, 0), RF_CHANGES);
        rf_done(self);
    }
    if (info->si_signo) rf_send_signal(self, target, info);
    if (self->run.signalled) rf_handle_signals(self);
}

uint64_t rf_set_signal_mask(struct rf_thread *self, uint64_t mask) {
    if ((mask & ~RF_UNBLOCKABLE) != rf_blocked_by(self))
        rf_use(self, rf_resource(RF_SIGNALS, 0), rf_signals.pending ? RF_CHANGES : RF_LOOKS);
    return rf_change_mask(self, mask);
}

void rf_begin_call_mask(struct rf_thread *self, uint64_t mask) {
    uint64_t old = rf_set_signal_mask(self, mask);
    self->signals->blocked_before = old;
    self->signals->has_call_mask = true;
}

bool rf_end_call_mask(struct rf_thread *self) {
    if (!self->signals->has_call_mask) return true;
    self->signals->has_call_mask = false;
    rf_note_use(self, rf_resource(RF_SIGNALS, 0), rf_signals.pending ? RF_CHANGES : RF_LOOKS);
    rf_change_mask(self, self->signals->blocked_before);
    return false;
}

bool rf_awaits_termination(const struct rf_thread *thread) {
    return (rf_signals.expected | (thread->signals ? thread->signals->awaited : 0)) & RF_TERMINATION;
}

struct rf_signal_action rf_action_for(int number) { return rf_signals.actions[number]; }
