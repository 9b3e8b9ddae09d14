/* pending.c: the signals that have been sent, and which thread is to take each.
 *
 * Invariant: a thread is `signalled` only while a signal that it does not block is pending for it.
 */
#include "os/process/family.h"
#include "os/signals/state.h"
#include "sched/progress/hangs.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"

#include <limits.h>

enum { FIRST_REALTIME = 32 };

/* The oldest with the lowest number, or else the end of the list. */
static struct rf_pending **find_in(struct rf_pending **link, uint64_t set) {
    struct rf_pending **lowest = NULL;
    for (; *link; link = &(*link)->next)
        if (RF_SIGNAL_BIT((*link)->info.si_signo) & set &&
            (!lowest || (*link)->info.si_signo < (*lowest)->info.si_signo))
            lowest = link;
    return lowest ? lowest : link;
}

static struct rf_pending **find_pending(const struct rf_thread *thread, uint64_t set) {
    struct rf_pending **link = thread->signals ? find_in(&thread->signals->pending, set) : NULL;
    return link && *link ? link : find_in(&rf_signals.pending, set);
}

bool rf_signal_is_pending(const struct rf_thread *thread, uint64_t set) { return *find_pending(thread, set); }

static void drop(struct rf_pending **link) {
    struct rf_pending *pending = *link;
    *link = pending->next;
    rf_stamp_clear(&pending->sent);
    rf_give_back(pending, sizeof *pending);
}

bool rf_take_signal(struct rf_thread *self, uint64_t set, siginfo_t *info) {
    struct rf_pending **link = find_pending(self, set);
    if (!*link) return false;
    *info = (*link)->info;
    rf_stamp_copy(&rf_signals_of(self)->last_sent, &(*link)->sent);
    rf_acquire(&self->view, &(*link)->sent);
    drop(link);
    if (info->si_code == SI_TIMER) rf_note_timer_signal(info);
    return true;
}

void rf_discard_pending(int number) {
    RF_EACH_THREAD_HERE (thread) {
        for (struct rf_pending **link; *(link = find_pending(thread, RF_SIGNAL_BIT(number)));) drop(link);
        thread->run.signalled &= rf_signal_is_pending(thread, ~rf_blocked_by(thread));
        rf_recheck_thread(thread);
    }
}

/* Where the signal joins the queue. A standard one is there only once, and so is each timer's. */
static struct rf_pending **place_in(struct rf_pending **link, const siginfo_t *info) {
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

static bool is_awaited(const struct rf_thread *thread, int number) {
    return thread->signals && thread->signals->awaited & RF_SIGNAL_BIT(number);
}

/* As in Linux, a signal to the process goes to main if main will take it. */
static struct rf_thread *taker_of(int number) {
    struct rf_thread *taker = NULL;
    RF_EACH_THREAD_HERE (thread) {
        bool takes = is_awaited(thread, number) || !(rf_blocked_by(thread) & RF_SIGNAL_BIT(number));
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
    bool held = !taker || rf_blocked_by(taker) & RF_SIGNAL_BIT(number) || is_awaited(taker, number);
    if ((target && target->life.ended) || (!held && rf_ignores_signal(number))) return;
    /* A watchdog's alarm only ends what would have been a deadlock. A child's may be meant to end a mere wait. */
    if (!sender && !held && number == SIGALRM && rf_signals.actions[number].handler == SIG_DFL && !rf_ready_count() &&
        !rf_time.first && (!taker->member->number || taker->actor.op.kind == RF_OP_LOCK))
        rf_report_hang(RF_ALL_BLOCKED);
    struct rf_pending **link = place_in(target ? &rf_signals_of(target)->pending : &rf_signals.pending, info);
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
    if (rf_signals.expected & RF_SIGNAL_BIT(number)) rf_kernel_changed();
    if (!taker) return;
    taker->run.signalled |= !held;
    rf_recheck_thread(taker);
}

void rf_send_signal(struct rf_thread *sender, struct rf_thread *target, const siginfo_t *info) {
    queue_signal(sender, NULL, target, info);
}

void rf_send_signal_after(const struct rf_stamp *past, const siginfo_t *info) {
    bool is_noticed = !rf_ignores_signal(info->si_signo);
    RF_EACH_THREAD_HERE (thread) is_noticed |= rf_blocked_by(thread) >> (info->si_signo - 1) & 1;
    if (is_noticed) rf_look_for_ends();
    rf_note_use(rf_running(), rf_resource(RF_SIGNALS, 0), RF_CHANGES);
    queue_signal(NULL, past, NULL, info);
}

uint64_t rf_change_mask(struct rf_thread *self, uint64_t mask) {
    uint64_t old = rf_blocked_by(self);
    rf_signals_of(self)->blocked = mask & ~RF_UNBLOCKABLE;
    self->run.signalled = *find_pending(self, ~rf_blocked_by(self));
    /* What this thread was to take for the process may now be another's. */
    for (const struct rf_pending *pending = rf_signals.pending; pending; pending = pending->next) {
        struct rf_thread *taker =
            RF_SIGNAL_BIT(pending->info.si_signo) & mask & ~old ? taker_of(pending->info.si_signo) : NULL;
        if (!taker || is_awaited(taker, pending->info.si_signo)) continue;
        taker->run.signalled = true;
        rf_recheck_thread(taker);
    }
    return old;
}

struct rf_detail rf_next_signal(const struct rf_thread *self) {
    const struct rf_pending *pending = *find_pending(self, ~rf_blocked_by(self));
    if (!pending) return (struct rf_detail){.kind = RF_SIGNAL_TAKEN};
    int number = pending->info.si_signo;
    return (struct rf_detail){rf_handles_signal(number) ? RF_SIGNAL_HANDLED : RF_SIGNAL_ARRIVES, .number = number};
}
