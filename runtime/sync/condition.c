/* condition.c: condition variables. Their waiters are all their state. */
#include "sched/choice.h"
#include "sched/lifecycle.h"
#include "sched/spin.h"
#include "sync/locks.h"
#include "sync/object.h"
#include "sync/waits.h"

#include <errno.h>
#include <limits.h>

/* Decided as the wait begins, since a waiter that will wake unsignalled takes no notification. Never twice running
 * at one place, so that it cannot stand in for a lost one; and never in a library, which its user could not mend. */
static bool wakes_spuriously(struct rf_thread *self) {
    return rf_note_spurious(self, rf_settings()->spurious_wakeups && rf_is_threaded() && !rf_called_by_library(self) &&
                                      rf_may_be_spurious(self) && rf_spin.idle < RF_SETTLED &&
                                      rf_ask_among(self, RF_ASK_WAKE_UP, 2));
}

int rf_cond_wait(struct rf_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex, uint64_t deadline) {
    int error = rf_mutex_check_owner(self, mutex);
    if (error) return error;
    rf_prepare_on(self, RF_OP_WAIT, cond, RF_UPDATES);
    rf_step(self);
    rf_touch_object(self);
    bool spurious = wakes_spuriously(self);
    self->step.event.flags |= RF_STEP_QUEUES | (spurious ? RF_STEP_SPURIOUS : 0);
    rf_done(self);
    self->sync.in_condition_wait = true;
    rf_mutex_unlock(self, mutex);
    self->sync.in_condition_wait = false;

    /* From here on the variable may be destroyed at any time, so the thread does not touch it again. */
    enum rf_wake wake = RF_WAIT_OVER;
    uint32_t woken_at = 0;
    if (!spurious) {
        rf_prepare_on(self, RF_OP_WAKE, cond, RF_READS | rf_timed(deadline));
        wake = rf_await(self, &(struct rf_wait){.queue = &self->step.location->waiters,
                                                .detail = 1,
                                                .deadline = deadline,
                                                .interruption = RF_INTERRUPTIBLE,
                                                .cancellable = true});
        rf_done(self);
        if (wake == RF_WAIT_OVER) woken_at = rf_operations_done();
    }
    error = rf_mutex_lock(self, mutex, RF_NEVER);
    /* C++ tells a timeout by the clock, whatever ended the wait. */
    if (woken_at && deadline <= rf_time.now) RF_OBSERVE(late_return, woken_at);
    if (wake == RF_CANCELLED) rf_thread_cancelled(self);
    return error ? error : wake == RF_TIMED_OUT ? ETIMEDOUT : 0;
}

int rf_cond_notify(struct rf_thread *self, pthread_cond_t *cond, bool all) {
    rf_prepare_on(self, RF_OP_NOTIFY, cond, RF_UPDATES);
    rf_step(self);
    rf_touch_object(self);
    rf_wake_waiters(self, &self->step.location->waiters, all ? INT_MAX : 1, 1, true);
    rf_done(self);
    return 0;
}

int rf_cond_destroy(struct rf_thread *self, pthread_cond_t *cond) {
    return rf_destroy_awaited(self, cond, RF_CONDITION_DESTROYED_IN_USE);
}
