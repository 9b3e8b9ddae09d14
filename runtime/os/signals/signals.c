/* signals.c: see signals.h. */
#include "os/signals/signals.h"
#include "os/process/family.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/handler.h"
#include "sched/hangs.h"
#include "sched/lifecycle.h"
#include "sched/resource.h"
#include "sched/spin.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <ucontext.h>

enum { SIGNALS = 64, FIRST_REALTIME = 32 };

#define BIT(number) ((uint64_t)1 << ((number) - 1))
#define AUTO_DISARM (1U << 31) /* of an alternate stack */
#define UNBLOCKABLE (BIT(SIGKILL) | BIT(SIGSTOP))
#define HARMLESS (BIT(SIGCHLD) | BIT(SIGURG) | BIT(SIGWINCH) | BIT(SIGCONT))
#define STOPPING (BIT(SIGSTOP) | BIT(SIGTSTP) | BIT(SIGTTIN) | BIT(SIGTTOU))
#define TERMINATION (BIT(SIGTERM) | BIT(SIGINT) | BIT(SIGHUP) | BIT(SIGQUIT))
#define RUNTIME_CATCHES                                                                                                \
    (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGABRT) | BIT(SIGSYS) |              \
     BIT(SIGVTALRM))

struct pending {
    struct pending *next;
    struct rf_stamp sent;
    siginfo_t info;
};

/* A thread gets one when it first needs it. */
struct rf_thread_signals {
    uint64_t blocked, awaited;
    uint64_t blocked_before; /* the call in progress set a mask of its own */
    bool has_call_mask;
    struct pending *pending;
    struct rf_stamp last_sent; /* of the signal that it took last */
    stack_t alternate;
};

static RF_PROCESS struct {
    struct rf_signal_action *actions; /* by number */
    struct rf_stamp installed;        /* a handler's installation happens before its runs */
    struct pending *pending;
    uint64_t wanted;   /* from the kernel */
    uint64_t expected; /* by a signalfd */
    bool has_handlers;
} process;

/* The signals that the kernel hands to note_arrival, and those that it has. It survives a rewind, as handlers do. */
static RF_WORKER struct real_signals {
    uint64_t caught, arrived;
    uint64_t first_mask, first_ignored; /* as the process began */
    siginfo_t latest[SIGNALS + 1];
} *real;

void rf_catch_signal(int number, void (*handler)(int, siginfo_t *, void *), unsigned long flags) {
    rf_set_signal_action(
        number, (struct rf_signal_action){.handler = handler, .flags = flags | SA_SIGINFO | SA_NODEFER | SA_RESTART});
}

static void note_arrival(int number, siginfo_t *info, void *context) {
    (void)context;
    real->latest[number] = *info;
    __atomic_fetch_or(&real->arrived, BIT(number), __ATOMIC_RELAXED);
}

static void catch_real(uint64_t set) {
    process.wanted |= set;
    set &= ~(real->caught | RUNTIME_CATCHES | UNBLOCKABLE);
    real->caught |= set;
    for (; set; set &= set - 1) rf_catch_signal(__builtin_ctzl(set) + 1, note_arrival, 0);
}

void rf_signals_init(void) {
    real = rf_worker_alloc(sizeof *real);
    for (int number = 1; number <= SIGNALS; number++)
        if (rf_get_signal_action(number).handler == SIG_IGN) real->first_ignored |= BIT(number);
    process.actions = rf_process_alloc((SIGNALS + 1) * sizeof *process.actions);
    catch_real(BIT(SIGPIPE));
    rf_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){0}, &real->first_mask, sizeof(uint64_t));
}

static struct rf_thread_signals *signals_of(struct rf_thread *thread) {
    if (!thread->signals) {
        thread->signals = rf_alloc(sizeof *thread->signals);
        thread->signals->alternate.ss_flags = SS_DISABLE;
    }
    return thread->signals;
}

static uint64_t blocked_by(const struct rf_thread *thread) { return thread->signals ? thread->signals->blocked : 0; }

void rf_inherit_signal_mask(struct rf_thread *parent, struct rf_thread *child, const pthread_attr_t *attributes) {
    sigset_t given;
    uint64_t mask = blocked_by(parent);
    if (attributes && !pthread_attr_getsigmask_np(attributes, &given)) memcpy(&mask, &given, sizeof mask);
    if (mask) signals_of(child)->blocked = mask & ~UNBLOCKABLE;
    if (!rf_is_here(child) && parent->signals) signals_of(child)->alternate = parent->signals->alternate;
}

/* The oldest with the lowest number, or else the end of the list. */
static struct pending **find_in(struct pending **link, uint64_t set) {
    struct pending **lowest = NULL;
    for (; *link; link = &(*link)->next)
        if (BIT((*link)->info.si_signo) & set && (!lowest || (*link)->info.si_signo < (*lowest)->info.si_signo))
            lowest = link;
    return lowest ? lowest : link;
}

static struct pending **find_pending(const struct rf_thread *thread, uint64_t set) {
    struct pending **link = thread->signals ? find_in(&thread->signals->pending, set) : NULL;
    return link && *link ? link : find_in(&process.pending, set);
}

bool rf_signal_is_pending(const struct rf_thread *thread, uint64_t set) { return *find_pending(thread, set); }

static void drop(struct pending **link) {
    struct pending *pending = *link;
    *link = pending->next;
    rf_stamp_clear(&pending->sent);
    rf_give_back(pending, sizeof *pending);
}

bool rf_take_signal(struct rf_thread *self, uint64_t set, siginfo_t *info) {
    struct pending **link = find_pending(self, set);
    if (!*link) return false;
    *info = (*link)->info;
    rf_stamp_copy(&signals_of(self)->last_sent, &(*link)->sent);
    rf_acquire(&self->view, &(*link)->sent);
    drop(link);
    if (info->si_code == SI_TIMER) rf_note_timer_signal(info);
    return true;
}

static void discard_pending(int number) {
    RF_EACH_THREAD_HERE(thread) {
        for (struct pending **link; *(link = find_pending(thread, BIT(number)));) drop(link);
        thread->run.signalled &= rf_signal_is_pending(thread, ~blocked_by(thread));
        rf_recheck_thread(thread);
    }
}

/* Where the signal joins the queue. A standard one is there only once, and so is each timer's. */
static struct pending **place_in(struct pending **link, const siginfo_t *info) {
    for (; *link; link = &(*link)->next) {
        siginfo_t *old = &(*link)->info;
        if (old->si_signo != info->si_signo) continue;
        if (info->si_code != SI_TIMER && info->si_signo < FIRST_REALTIME) break;
        if (info->si_code != SI_TIMER || old->si_code != SI_TIMER || old->si_timerid != info->si_timerid) continue;
        old->si_overrun = (int)RF_MIN((long)old->si_overrun + info->si_overrun + 1, INT_MAX);
        break;
    }
    return link;
}

uint64_t rf_expect_signals(uint64_t set) {
    catch_real(set);
    process.expected |= set;
    return set & ~UNBLOCKABLE;
}

/* Nothing would let the program itself go on once it had stopped. */
static bool is_ignored(int number) {
    uint64_t harmless = HARMLESS | (rf_is_root() ? STOPPING : 0);
    return process.actions[number].handler == SIG_IGN ||
           (process.actions[number].handler == SIG_DFL && BIT(number) & harmless);
}

bool rf_handles_signal(int number) {
    return process.actions[number].handler != SIG_DFL && process.actions[number].handler != SIG_IGN;
}

static bool is_awaited(const struct rf_thread *thread, int number) {
    return thread->signals && thread->signals->awaited & BIT(number);
}

/* As in Linux, a signal to the process goes to main if main will take it. */
static struct rf_thread *taker_of(int number) {
    struct rf_thread *taker = NULL;
    RF_EACH_THREAD_HERE(thread) {
        bool takes = is_awaited(thread, number) || !(blocked_by(thread) & BIT(number));
        if (takes && taker) rf_approximate("which thread takes a signal to the process");
        if (takes && (!taker || thread->actor.id < taker->actor.id)) taker = thread;
    }
    return taker;
}

static void queue_signal(struct rf_thread *sender, const struct rf_stamp *past, struct rf_thread *target,
                         const siginfo_t *info) {
    int number = info->si_signo;
    struct rf_thread *taker = target ? target : taker_of(number);
    if (taker && taker->member->is_ending) return;
    bool held = !taker || blocked_by(taker) & BIT(number) || is_awaited(taker, number);
    if ((target && target->life.ended) || (!held && is_ignored(number))) return;
    /* A watchdog's alarm only ends what would have been a deadlock. A child's may be meant to end a mere wait. */
    if (!sender && !held && number == SIGALRM && process.actions[number].handler == SIG_DFL && !rf_ready_count() &&
        !rf_time.first && (!taker->member->number || taker->actor.op.kind == RF_OP_LOCK))
        rf_report_hang(RF_ALL_BLOCKED);
    struct pending **link = place_in(target ? &signals_of(target)->pending : &process.pending, info);
    if (!*link) {
        *link = rf_borrow(sizeof **link);
        (*link)->info = *info;
    }
    if (past) rf_stamp_join(&(*link)->sent, past);
    if (sender) {
        rf_release(&sender->view, &(*link)->sent);
        rf_refresh(sender);
        rf_note_effect(sender);
    }
    if (process.expected & BIT(number)) rf_kernel_changed();
    if (!taker) return;
    taker->run.signalled |= !held;
    rf_recheck_thread(taker);
}

void rf_send_signal(struct rf_thread *sender, struct rf_thread *target, const siginfo_t *info) {
    queue_signal(sender, NULL, target, info);
}

void rf_send_signal_after(const struct rf_stamp *past, const siginfo_t *info) {
    bool is_noticed = !is_ignored(info->si_signo);
    RF_EACH_THREAD_HERE(thread) is_noticed |= blocked_by(thread) >> (info->si_signo - 1) & 1;
    if (is_noticed) rf_look_for_ends();
    rf_note_use(rf_running(), rf_resource(RF_SIGNALS, 0), RF_CHANGES);
    queue_signal(NULL, past, NULL, info);
}

/* A thread is easily held up for so long. Whoever waits longer before signalling means to interrupt the call. */
enum { TIME_SLICE = 5 * RF_MILLISECOND };

/* The scheduler lets time pass over a ready thread only to wake a sleeper, and never for a timer's signal. */
static void offer_to_await_timer(struct rf_thread *self) {
    const struct rf_timer *timer = rf_time.first;
    uint64_t delay = timer && !timer->sleeper ? timer->deadline - rf_time.now : RF_NEVER;
    if (delay >= TIME_SLICE || delay > rf_settings()->max_delay - rf_time.skipped) return;
    if (!rf_ask_among(self, RF_ASK_DATA, 2)) return;
    rf_time.skipped += delay;
    rf_advance_to(timer->deadline);
}

struct rf_entry rf_enter_interruptible(struct rf_thread *self, long call_number) {
    uint32_t site = rf_own_call_site(self);
    if (!process.has_handlers || !site) return (struct rf_entry){0};
    uint64_t point = rf_combine(rf_site(site)->id, (uint64_t)call_number) | 1;
    if (rf_is_point(point)) {
        rf_prepare(self, RF_OP_CALL, site, 0, 0, RF_GLOBAL);
        rf_step(self);
        offer_to_await_timer(self);
        self->step.detail.kind = RF_ABOUT_TO_BEGIN;
        rf_done(self);
        if (self->run.signalled) rf_simple_step(self, RF_OP_CALL, site);
    }
    return (struct rf_entry){point, rf_time.now};
}

void rf_note_interruption(struct rf_entry entry) {
    if (entry.point && rf_time.now - entry.time < TIME_SLICE) rf_learn_point(entry.point);
}

void rf_release_to_handlers(struct rf_thread *self) {
    rf_release(&self->view, &process.installed);
    rf_refresh(self);
}

/* Returns the old mask. */
static uint64_t change_mask(struct rf_thread *self, uint64_t mask) {
    uint64_t old = blocked_by(self);
    signals_of(self)->blocked = mask & ~UNBLOCKABLE;
    self->run.signalled = *find_pending(self, ~blocked_by(self));
    /* What this thread was to take for the process may now be another's. */
    for (const struct pending *pending = process.pending; pending; pending = pending->next) {
        struct rf_thread *taker = BIT(pending->info.si_signo) & mask & ~old ? taker_of(pending->info.si_signo) : NULL;
        if (!taker || is_awaited(taker, pending->info.si_signo)) continue;
        taker->run.signalled = true;
        rf_recheck_thread(taker);
    }
    return old;
}

/* A call's own mask lasts until its first handler returns. Only what that handler does not block gets in under it. */
static void run_handler(struct rf_thread *self, siginfo_t *info, void *context, const struct rf_stamp *sent) {
    struct rf_signal_action action = process.actions[info->si_signo];
    struct rf_thread_signals *signals = signals_of(self);
    bool ends_call_mask = signals->has_call_mask;
    uint64_t blocked = ends_call_mask ? signals->blocked_before : signals->blocked;
    signals->has_call_mask = false;
    signals->blocked |= action.mask | (action.flags & SA_NODEFER ? 0 : BIT(info->si_signo));
    if (action.flags & SA_RESETHAND) process.actions[info->si_signo].handler = SIG_DFL;
    rf_acquire(&self->view, &process.installed);
    rf_enter_handler(self, info->si_signo, sent);
    ((void (*)(int, siginfo_t *, void *))action.handler)(info->si_signo, info, context);
    if (rf_self() && rf_me != self)
        rf_refuse("a child that was forked in a signal handler returns from it, which rf cannot follow; have it exec "
                  "or _exit");
    rf_leave_handler(self);
    if (ends_call_mask) {
        rf_handle_signals(self);
        change_mask(self, blocked);
        self->run.signalled = false; /* the caller takes the rest */
    }
    signals->blocked = blocked;
}

struct rf_detail rf_next_signal(const struct rf_thread *self) {
    const struct pending *pending = *find_pending(self, ~blocked_by(self));
    if (!pending) return (struct rf_detail){.kind = RF_SIGNAL_TAKEN};
    int number = pending->info.si_signo;
    return (struct rf_detail){rf_handles_signal(number) ? RF_SIGNAL_HANDLED : RF_SIGNAL_ARRIVES, .number = number};
}

bool rf_handle_signals(struct rf_thread *self) {
    bool restart = true;
    self->run.signalled = false;
    bool has_stopped = rf_stay_stopped(self), has_handled = false;
    for (siginfo_t info; rf_take_signal(self, ~blocked_by(self), &info);) {
        if (is_ignored(info.si_signo)) continue;
        if (process.actions[info.si_signo].handler == SIG_DFL && BIT(info.si_signo) & STOPPING) {
            rf_stop_process(self, info.si_signo);
            has_stopped = rf_stay_stopped(self);
            continue;
        }
        has_handled = true;
        if (process.actions[info.si_signo].handler == SIG_DFL) {
            if (self->member->number) rf_note_killing(&signals_of(self)->last_sent);
            rf_report_signal(self, info.si_signo, 0, 0);
        }
        restart &= (process.actions[info.si_signo].flags & SA_RESTART) != 0;
        uint64_t steps = rf_steps_of(self);
        run_handler(self, &info, &(ucontext_t){0}, &signals_of(self)->last_sent);
        /* It may have taken a lock, so it must get to run inside critical sections that have no step. */
        if (rf_steps_of(self) != steps) rf_learn_point(RF_UNLOCK_POINT);
    }
    self->run.only_stopped = has_stopped && !has_handled;
    return restart;
}

bool rf_handle_fault(struct rf_thread *self, siginfo_t *info, void *context) {
    if (!rf_handles_signal(info->si_signo) || blocked_by(self) & BIT(info->si_signo)) return false;
    /* Fibers share the stack that this runs on. */
    if (rf_is_threaded()) rf_cannot_rewind("the program handles its own faults");
    run_handler(self, info, context, &self->view.now);
    return true;
}

void rf_forget_arrivals(void) { real->arrived = 0; }

void rf_collect_signals(struct rf_thread *self) {
    for (uint64_t set = __atomic_exchange_n(&real->arrived, 0, __ATOMIC_RELAXED); set; set &= set - 1) {
        int number = __builtin_ctzl(set) + 1;
        if (number == SIGCHLD && rf_schedules_children()) continue; /* of a real child, which is not the program's */
        if (self) rf_note_use(self, rf_resource(RF_SIGNALS, 0), RF_LOOKS);
        siginfo_t info = real->latest[number];
        if (info.si_code == SI_USER) info.si_pid = rf_visible_pid(info.si_pid);
        rf_send_signal(NULL, number == SIGPIPE ? self : NULL, &info);
    }
    if (self && self->run.signalled) rf_handle_signals(self);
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
    if ((mask & ~UNBLOCKABLE) != blocked_by(self))
        rf_use(self, rf_resource(RF_SIGNALS, 0), process.pending ? RF_CHANGES : RF_LOOKS);
    return change_mask(self, mask);
}

void rf_begin_call_mask(struct rf_thread *self, uint64_t mask) {
    uint64_t old = rf_set_signal_mask(self, mask);
    self->signals->blocked_before = old;
    self->signals->has_call_mask = true;
}

bool rf_end_call_mask(struct rf_thread *self) {
    if (!self->signals->has_call_mask) return true;
    self->signals->has_call_mask = false;
    rf_note_use(self, rf_resource(RF_SIGNALS, 0), process.pending ? RF_CHANGES : RF_LOOKS);
    change_mask(self, self->signals->blocked_before);
    return false;
}

/* A signal that is discarded leaves no use for the discarding to race with. */
static void let_others_take(struct rf_thread *self, int number) {
    RF_EACH_LIVE_THREAD (thread) {
        if (thread == self || !thread->run.signalled || !rf_signal_is_pending(thread, BIT(number))) continue;
        if (rf_want_point(RF_PENDING_SIGNAL_POINT)) rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
        return;
    }
}

long rf_sys_sigaction(struct rf_system_call *call) {
    int number = (int)call->a[0];
    const struct rf_signal_action *action = (const struct rf_signal_action *)call->a[1];
    if (number < 1 || number > SIGNALS || (action && BIT(number) & UNBLOCKABLE)) return -EINVAL;
    if (action) let_others_take(call->self, number);
    rf_use(call->self, rf_resource(RF_SIGNALS, 0), action ? RF_CHANGES : RF_LOOKS);
    struct rf_signal_action old = process.actions[number];
    if (action) {
        process.actions[number] = *action;
        process.actions[number].mask &= ~UNBLOCKABLE;
        if (is_ignored(number)) discard_pending(number);
        process.has_handlers |= rf_handles_signal(number);
        rf_release_to_handlers(call->self);
        if (action->handler != SIG_DFL) catch_real(BIT(number));
    }
    if (call->a[2]) *(struct rf_signal_action *)call->a[2] = old;
    return 0;
}

long rf_sys_sigprocmask(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    uint64_t old = blocked_by(self);
    if (call->a[1]) {
        int how = (int)call->a[0];
        uint64_t set = *(const uint64_t *)call->a[1];
        if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return -EINVAL;
        rf_set_signal_mask(self, how == SIG_BLOCK ? old | set : how == SIG_UNBLOCK ? old & ~set : set);
    }
    if (call->a[2]) *(uint64_t *)call->a[2] = old;
    if (self->run.signalled) rf_handle_signals(self);
    return 0;
}

long rf_sys_sigpending(struct rf_system_call *call) {
    uint64_t set = 0;
    rf_use(call->self, rf_resource(RF_SIGNALS, 0), RF_LOOKS);
    for (int number = 1; number <= SIGNALS; number++)
        if (*find_pending(call->self, BIT(number))) set |= BIT(number);
    *(uint64_t *)call->a[0] = set;
    return 0;
}

long rf_sys_sigaltstack(struct rf_system_call *call) {
    stack_t *alternate = &signals_of(call->self)->alternate, old = *alternate;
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
    return *find_pending(waiter, waiter->run.wait->detail);
}

static enum rf_wake await_signal(struct rf_thread *self, uint64_t set, uint64_t deadline) {
    if (set) rf_use(self, rf_resource(RF_SIGNALS, 0), RF_LOOKS);
    rf_prepare(self, RF_OP_SLEEP, rf_call_site(self), 0, 0, RF_GLOBAL);
    signals_of(self)->awaited = set;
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

bool rf_awaits_termination(const struct rf_thread *thread) {
    return (process.expected | (thread->signals ? thread->signals->awaited : 0)) & TERMINATION;
}

long rf_sys_sigsuspend(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    do {
        rf_begin_call_mask(self, call->number == RF_SYS_pause ? blocked_by(self) : *(uint64_t *)call->a[0]);
        await_signal(self, 0, RF_NEVER);
    } while (!rf_end_call_mask(self));
    return -EINTR;
}

long rf_sys_sigtimedwait(struct rf_system_call *call) {
    struct rf_thread *self = call->self;
    uint64_t set = *(const uint64_t *)call->a[0] & ~UNBLOCKABLE;
    const struct timespec *span = (const struct timespec *)call->a[2];
    if (span && !rf_is_valid_timeout(span)) return -EINVAL;
    catch_real(set);
    enum rf_wake wake = await_signal(self, set, span ? rf_deadline_in(rf_nanoseconds(span)) : RF_NEVER);
    if (wake != RF_WAIT_OVER) return wake == RF_TIMED_OUT ? -EAGAIN : -EINTR;
    siginfo_t info;
    if (!rf_take_signal(self, set, &info)) return -EINTR;
    rf_note_effect(self);
    RF_EACH_THREAD_HERE(thread) rf_recheck_thread(thread);
    if (call->a[1]) *(siginfo_t *)call->a[1] = info;
    return info.si_signo;
}

struct rf_signal_action rf_action_for(int number) { return process.actions[number]; }

void rf_signals_after_fork(void) {
    real->caught = 0; /* a spare's child has the spare's handlers */
    catch_real(process.wanted);
    process.pending = NULL;
    process.installed = (struct rf_stamp){0};
}

/* The kernel has kept the mask, and which signals are ignored. */
void rf_signals_after_exec(struct rf_thread *self) {
    signals_of(self)->blocked = real->first_mask;
    for (int number = 1; number <= SIGNALS; number++)
        if (real->first_ignored & BIT(number)) process.actions[number].handler = SIG_IGN;
    catch_real(TERMINATION);
}

void rf_make_signals_real(struct rf_thread *self) {
    for (int number = 1; number <= SIGNALS; number++) rf_set_signal_action(number, process.actions[number]);
    rf_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &signals_of(self)->blocked, 0, sizeof(uint64_t));
}
