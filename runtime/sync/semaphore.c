/* semaphore.c: semaphores. Whoever takes a token acquires all posts before. */
#include "sched/progress/spin.h"
#include "sync/object.h"
#include "sync/waits.h"

#include <errno.h>
#include <limits.h>

static const struct rf_object_type type = {RF_SEMAPHORE_MARK_AT, RF_SEMAPHORE_USED_AFTER_DESTROY,
                                           RF_SEMAPHORE_DESTROYED_IN_USE};

static bool has_token(const struct rf_thread *waiter) { return *rf_sem_tokens(waiter->run.wait->subject); }

int rf_sem_wait(struct rf_thread *self, sem_t *semaphore, uint64_t deadline) {
    rf_prepare_on(self, deadline == RF_TRY ? RF_OP_TRYLOCK : RF_OP_WAIT, semaphore, RF_UPDATES | rf_timed(deadline));
    struct rf_location *location = self->step.location;
    self->actor.facts.barred_by = RF_BARS_ONE;
    if (!*rf_sem_tokens(semaphore)) rf_check_alive(self, semaphore, &type); /* else it would wait for ever */
    enum rf_wake wake = rf_await(self, &(struct rf_wait){
                                           .queue = &location->waiters,
                                           .is_over = has_token,
                                           .subject = semaphore,
                                           .is_for_all = true,
                                           .deadline = deadline,
                                           .interruption = deadline == RF_NEVER ? RF_RESTARTABLE : RF_INTERRUPTIBLE,
                                           .cancellable = deadline != RF_TRY,
                                       });
    rf_touch_object(self);
    rf_check_alive(self, semaphore, &type);
    if (wake == RF_WAIT_OVER) {
        rf_acquire(&self->view, &location->released);
        --*rf_sem_tokens(semaphore);
        rf_note_effect(self);
        rf_recheck(&location->waiters);
    }
    if (deadline == RF_TRY) self->step.event.flags &= ~RF_STEP_TIMED_OUT;
    int error = rf_close_wait(self, wake);
    return error && deadline == RF_TRY ? EAGAIN : error;
}

int rf_sem_post(struct rf_thread *self, sem_t *semaphore) {
    rf_prepare_on(self, RF_OP_NOTIFY, semaphore, RF_UPDATES);
    rf_step(self);
    rf_touch_object(self);
    rf_check_alive(self, semaphore, &type);
    rf_check_reach(self, rf_sem_is_shared(semaphore));
    self->actor.facts.bars = *rf_sem_tokens(semaphore) ? 0 : RF_BARS_ALL;
    bool full = *rf_sem_tokens(semaphore) == SEM_VALUE_MAX;
    if (!full) {
        ++*rf_sem_tokens(semaphore);
        rf_release(&self->view, &self->step.location->released);
        rf_note_effect(self);
        rf_recheck(&self->step.location->waiters);
    }
    rf_done(self);
    return full ? EOVERFLOW : 0;
}

int rf_sem_value(struct rf_thread *self, sem_t *semaphore) {
    rf_prepare_on(self, RF_OP_LOAD, semaphore, RF_READS);
    rf_step(self);
    rf_acquire(&self->view, &self->step.location->released);
    rf_touch_object(self);
    rf_check_alive(self, semaphore, &type);
    uint32_t value = *rf_sem_tokens(semaphore);
    self->step.event.flags |= RF_STEP_READS;
    self->step.event.read = value;
    rf_done(self);
    return (int)value;
}

int rf_sem_destroy(struct rf_thread *self, sem_t *semaphore) { return rf_destroy_awaited(self, semaphore, &type); }
