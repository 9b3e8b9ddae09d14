/* condition.c: condition variables. Their waiters are all their state. */
#include "base/real.h"
#include "memory/sharing.h"
#include "sched/access.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/handler.h"
#include "sched/lifecycle.h"
#include "sched/progress/spin.h"
#include "sync/locks.h"
#include "sync/object.h"
#include "sync/waits.h"

#include <errno.h>
#include <limits.h>

static const struct rf_object_type type = {RF_CONDITION_MARK_AT, RF_CONDITION_USED_AFTER_DESTROY,
                                           RF_CONDITION_DESTROYED_IN_USE};

/* Decided as the wait begins, since a waiter that will wake unsignalled takes no notification. Never twice running
 * at one place, so that it cannot stand in for a lost one; and never in a library, which its user could not mend. */
static bool wakes_spuriously(struct rf_thread *self) {
    return rf_note_spurious(self, rf_settings()->spurious_wakeups && rf_is_threaded() && !rf_called_by_library(self) &&
                                      rf_may_be_spurious(self) && !rf_has_settled() &&
                                      rf_ask_among(self, RF_ASK_WAKE_UP, 2));
}

static int unlock(struct rf_thread *self, pthread_mutex_t *mutex) {
    if (rf_is_exposed(mutex)) {
        rf_release_at(self, mutex);
        return RF_REAL(pthread_mutex_unlock)(mutex);
    }
    self->sync.in_condition_wait = true;
    int error = rf_mutex_unlock(self, mutex);
    self->sync.in_condition_wait = false;
    return error;
}

static int lock(struct rf_thread *self, pthread_mutex_t *mutex) {
    if (!rf_is_exposed(mutex)) return rf_mutex_lock(self, mutex, RF_NEVER);
    rf_before_shared(self, mutex);
    return rf_after_shared(self, mutex, RF_REAL(pthread_mutex_lock)(mutex));
}

/* It is asked last just before a handler runs, and leaves the count of notifications so far in its subject. */
static bool is_notified(const struct rf_thread *waiter) {
    *(uint32_t *)waiter->run.wait->subject = waiter->step.location->rounds;
    return waiter->run.woken;
}

/* After a signal's handler glibc waits on, and POSIX lets the call return. It must if the variable has been
 * notified meanwhile, since a thread in a handler takes no notification. */
static enum rf_wake await_notification(struct rf_thread *self, uint64_t deadline) {
    struct rf_location *location = self->step.location;
    for (;;) {
        uint32_t notifications = 0;
        enum rf_wake wake = rf_await(self, &(struct rf_wait){.queue = &location->waiters,
                                                             .is_over = is_notified,
                                                             .subject = &notifications,
                                                             .detail = 1,
                                                             .deadline = deadline,
                                                             .interruption = RF_INTERRUPTIBLE,
                                                             .cancellable = true});
        if (wake != RF_INTERRUPTED || location->rounds != notifications) return wake;
        if (rf_settings()->spurious_wakeups &&
            !(rf_want_point(RF_INTERRUPTED_WAIT_POINT) && rf_ask_among(self, RF_ASK_DATA, 2)))
            return wake;
    }
}

int rf_cond_wait(struct rf_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex, uint64_t deadline) {
    int error = rf_is_exposed(mutex) ? 0 : rf_mutex_check_owner(self, mutex);
    if (error) return error;
    if (!rf_is_threaded() && rf_settings()->spurious_wakeups && !rf_called_by_library(self)) rf_expect_company(self);
    rf_prepare_on(self, RF_OP_WAIT, cond, RF_UPDATES);
    rf_step(self);
    rf_touch_object(self);
    rf_check_alive(self, cond, &type);
    bool spurious = wakes_spuriously(self);
    self->step.event.flags |= RF_STEP_QUEUES | (spurious ? RF_STEP_SPURIOUS : 0);
    rf_done(self);
    if ((error = unlock(self, mutex))) return error;

    /* From here on the variable may be destroyed at any time, so the thread does not touch it again. */
    enum rf_wake wake = RF_WAIT_OVER;
    uint32_t woken_at = 0;
    if (!spurious) {
        rf_prepare_on(self, RF_OP_WAKE, cond, RF_READS | rf_timed(deadline));
        wake = await_notification(self, deadline);
        rf_done(self);
        if (wake == RF_WAIT_OVER) woken_at = rf_operations_done();
    }
    error = lock(self, mutex);
    /* C++ tells a timeout by the clock, whatever ended the wait. */
    if (woken_at && deadline <= rf_time.now) RF_OBSERVE(late_return, woken_at);
    if (wake == RF_CANCELLED) rf_thread_cancelled(self);
    return error ? error : wake == RF_TIMED_OUT ? ETIMEDOUT : 0;
}

static void notify(struct rf_thread *self, bool all) {
    self->step.location->rounds++;
    rf_wake_waiters(self, &self->step.location->waiters, all ? INT_MAX : 1, 1, true);
    rf_done(self);
}

int rf_cond_notify(struct rf_thread *self, pthread_cond_t *cond, bool all) {
    rf_note_notification(self);
    rf_prepare_on(self, RF_OP_NOTIFY, cond, RF_UPDATES);
    rf_step(self);
    rf_touch_object(self);
    rf_check_alive(self, cond, &type);
    rf_check_reach(self, rf_cond_is_shared(cond));
    notify(self, all);
    return 0;
}

void rf_cond_notify_own_waiters(struct rf_thread *self, pthread_cond_t *cond, bool all) {
    rf_note_notification(self);
    struct rf_location *location = rf_location((uintptr_t)cond);
    if (!location->waiters.first) return;
    rf_prepare_on(self, RF_OP_NOTIFY, cond, RF_UPDATES);
    notify(self, all);
}

int rf_cond_destroy(struct rf_thread *self, pthread_cond_t *cond) { return rf_destroy_awaited(self, cond, &type); }
