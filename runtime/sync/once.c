/* once.c: one-time initialization, by pthread_once and by the guards of C++ statics. */
#include "base/real.h"
#include "sched/access.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"
#include "sync/object.h"
#include "sync/waits.h"

enum { GUARD_DONE, GUARD_IN_PROGRESS }; /* bytes; the Itanium C++ ABI fixes the first */

static bool nobody_initializes(const struct rf_thread *waiter) {
    return !(*(const uint8_t *)waiter->run.wait->subject & waiter->run.wait->detail);
}

bool rf_awaits_initializer(const struct rf_thread *waiter) { return waiter->run.wait->is_over == nobody_initializes; }

static void await_initializer(struct rf_thread *self, const void *object, const void *flag_byte, uint8_t in_progress) {
    rf_prepare_on(self, RF_OP_LOCK, object, RF_UPDATES);
    rf_await(self, &(struct rf_wait){.queue = &self->step.location->waiters,
                                     .is_over = nobody_initializes,
                                     .subject = flag_byte,
                                     .detail = in_progress,
                                     .deadline = RF_NEVER});
    rf_acquire(&self->view, &self->step.location->released);
}

static void end_initializing(struct rf_thread *self) {
    rf_release(&self->view, &self->step.location->released);
    rf_note_effect(self);
    rf_recheck(&self->step.location->waiters);
    rf_done(self);
}

static void run_once_routine(void) {
    struct rf_thread *self = rf_me;
    void (*routine)(void) = self->sync.once_routine;
    rf_recheck(&self->step.location->waiters);
    rf_done(self);
    routine();
}

/* glibc's pthread_once runs the routine, because it resets the flag when that throws or is cancelled. Either way it
 * ends with a futex wake, which releases. */
int rf_once(struct rf_thread *self, pthread_once_t *once, void (*routine)(void)) {
    if (!rf_is_exact())
        rf_use(self, rf_resource(RF_ONCE, (uintptr_t)once / sizeof *once),
               *once & RF_ONCE_DONE ? RF_LOOKS : RF_CHANGES);
    /* In an exact execution, whether this is a step must not depend on what other threads happen to have done. */
    if (*once & RF_ONCE_DONE &&
        (!rf_is_exact() || rf_stamp_covers(&self->view.now, &rf_location((uintptr_t)once)->released))) {
        rf_acquire_at(self, once);
        return 0;
    }
    await_initializer(self, once, once, RF_ONCE_IN_PROGRESS);
    if (*once & RF_ONCE_DONE) {
        self->actor.facts.only_looked = true;
        rf_done(self);
        return 0;
    }
    self->sync.once_routine = routine;
    int error = RF_REAL(pthread_once)(once, run_once_routine);
    if (!(self = rf_self())) return error; /* the routine may have forked */
    rf_prepare_on(self, RF_OP_UNLOCK, once, RF_WRITES);
    end_initializing(self);
    return error;
}

bool rf_guard_acquire(struct rf_thread *self, uint8_t *guard) {
    await_initializer(self, guard, &guard[GUARD_IN_PROGRESS], 1);
    bool initializes = !guard[GUARD_DONE];
    guard[GUARD_IN_PROGRESS] = initializes;
    self->actor.facts.only_looked = !initializes;
    rf_recheck(&self->step.location->waiters);
    rf_done(self);
    return initializes;
}

static void mark_initialized(void *guard) { ((uint8_t *)guard)[GUARD_DONE] = 1; }

void rf_guard_release(struct rf_thread *self, uint8_t *guard, bool initialized) {
    if (initialized && rf_is_exact() && rf_is_threaded()) {
        rf_prepare_on(self, RF_OP_STORE, guard, RF_WRITES);
        rf_step(self);
        rf_model_release_store(self, self->step.location, 1, mark_initialized);
        rf_done(self);
        initialized = false;
    }
    rf_prepare_on(self, RF_OP_UNLOCK, guard, RF_WRITES);
    guard[GUARD_IN_PROGRESS] = 0;
    if (initialized) rf_model_release_store(self, self->step.location, 1, mark_initialized);
    end_initializing(self);
}
