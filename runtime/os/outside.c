/* outside.c: waiting for processes that rf does not schedule.
 *
 * Invariant: when nothing can run and such a process could change that, virtual time follows real time.
 */
#include "os/process/family.h"
#include "os/signals/signals.h"
#include "sched/execution.h"
#include "sched/progress/spin.h"
#include "sync/waits.h"

bool rf_has_children_outside(void) { return rf_family.outside_count || rf_has_unscheduled_children(); }

struct prospect {
    uint64_t deadline;
    bool has_waiters, depends_on_strangers;
};

static void assess(void *data) {
    struct prospect *prospect = data;
    prospect->has_waiters |= rf_kernel_waiters.first != NULL;
    for (const struct rf_thread *waiter = rf_kernel_waiters.first; waiter; waiter = waiter->run.next_waiter)
        prospect->depends_on_strangers |= rf_kernel_wait_of(waiter)->is_outside(rf_kernel_wait_of(waiter));
    /* Any process may send a signal or wake a shared futex, but that is no reason to wait out a timeout. Once there are
     * several processes, those are the ones that are meant to. */
    if (prospect->deadline != RF_NEVER || rf_has_tree()) return;
    RF_EACH_LIVE_THREAD (thread)
        prospect->depends_on_strangers |= rf_waits_on_shared_futex(thread) || rf_awaits_termination(thread);
}

static struct prospect prospect_until(uint64_t deadline) {
    struct prospect prospect = {.deadline = deadline};
    rf_visit_all(assess, &prospect, sizeof prospect);
    return prospect;
}

bool rf_outside_could_act(uint64_t deadline) {
    return rf_has_children_outside() || prospect_until(deadline).depends_on_strangers;
}

void rf_look_again_here(void *unused) {
    (void)unused;
    rf_collect_signals(NULL);
    RF_EACH_THREAD_HERE (thread) rf_recheck_thread(thread);
}

static bool look_again(void) {
    uint32_t ready = rf_ready_count();
    if (rf_family.outside_count) rf_glance_outside();
    rf_visit_all(rf_look_again_here, NULL, 0);
    return rf_ready_count() > ready;
}

/* They must be seen so for a while, since one may be about to wake another. */
static bool children_are_stuck(uint64_t deadline) {
    enum { LOOKS = 32 };
    static RF_WORLD uint32_t looks;
    bool is_stuck = deadline == RF_NEVER && rf_family.outside_count && !rf_ready_count() && rf_outsiders_are_stuck();
    looks = is_stuck ? looks + 1 : 0;
    return looks > LOOKS && !rf_ready_count();
}

bool rf_await_outside(uint64_t deadline) {
    enum { SHORTEST = 20 * RF_MICROSECOND, LONGEST = 2 * RF_MILLISECOND };
    static RF_WORLD uint64_t pause = SHORTEST;
    struct prospect prospect = prospect_until(deadline);
    if (!prospect.depends_on_strangers && (!rf_has_children_outside() || children_are_stuck(deadline))) {
        if (rf_settle_tcp()) {
            rf_kernel_changed();
            return true;
        }
        /* The kernel may finish a loopback transfer after the call that began it has returned. */
        if (deadline != RF_NEVER || !prospect.has_waiters || rf_ready_count()) return false;
        rf_syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = SHORTEST}, 0);
        return look_again();
    }
    rf_note_outside();
    if (!look_again()) {
        struct timespec span = rf_timespec(RF_MIN(pause, deadline - rf_time.now));
        rf_syscall(SYS_nanosleep, &span, 0);
        rf_idle_until(rf_time.now + rf_nanoseconds(&span));
        pause = look_again() ? SHORTEST : RF_MIN(2 * pause, LONGEST);
    }
    rf_os.tick(false);
    if (rf_is_giving_up()) rf_give_up();
    return true;
}
