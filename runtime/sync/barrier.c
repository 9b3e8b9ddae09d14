/* barrier.c: barriers. The count is glibc's, and the arrivals are the location's. */
#include "sched/progress/spin.h"
#include "sync/object.h"
#include "sync/waits.h"

static const struct rf_object_type type = {RF_BARRIER_MARK_AT, RF_BARRIER_USED_AFTER_DESTROY,
                                           RF_BARRIER_DESTROYED_IN_USE};

static bool round_is_over(const struct rf_thread *waiter) {
    return ((const struct rf_location *)waiter->run.wait->subject)->rounds != waiter->run.wait->detail;
}

int rf_barrier_wait(struct rf_thread *self, pthread_barrier_t *barrier) {
    rf_prepare_on(self, RF_OP_WAIT, barrier, RF_UPDATES);
    struct rf_location *location = self->step.location;
    rf_step(self);
    rf_touch_object(self);
    rf_check_alive(self, barrier, &type);
    /* Arrivals gather in one stamp while the last round's threads still leave by the other. */
    uint32_t round = location->rounds;
    struct rf_stamp *gathered = round % 2 ? &location->released_by_readers : &location->released;
    rf_release(&self->view, gathered);
    rf_note_effect(self);
    bool last = ++location->arrivals == rf_barrier_count(barrier);
    if (last) {
        rf_check_reach(self, rf_barrier_is_shared(barrier));
        location->arrivals = 0;
        location->rounds++;
        rf_acquire(&self->view, gathered);
        rf_recheck(&location->waiters);
    }
    rf_done(self);
    if (last) return PTHREAD_BARRIER_SERIAL_THREAD;

    rf_prepare_on(self, RF_OP_WAKE, barrier, RF_READS);
    rf_await(self, &(struct rf_wait){.queue = &location->waiters,
                                     .is_over = round_is_over,
                                     .subject = location,
                                     .detail = round,
                                     .deadline = RF_NEVER});
    rf_acquire(&self->view, gathered);
    rf_done(self);
    return 0;
}

int rf_barrier_destroy(struct rf_thread *self, pthread_barrier_t *barrier) {
    return rf_destroy_awaited(self, barrier, &type);
}
