/* futex.c: futexes. A waiter's `detail` holds the value that it expected, and its bits. */
#include "memory/sharing.h"
#include "model/history.h"
#include "sched/access.h"
#include "sync/object.h"
#include "sync/waits.h"

#include <errno.h>

/* Another process's wake is out of sight, but a futex's user changes the word first. */
static bool shared_word_changed(const struct rf_thread *waiter) {
    return waiter->run.woken || *(const volatile uint32_t *)waiter->run.wait->subject != waiter->run.wait->detail >> 32;
}

bool rf_waits_on_shared_futex(const struct rf_thread *thread) {
    return thread->run.wait && thread->run.wait->is_over == shared_word_changed;
}

int rf_futex_wait(struct rf_thread *self, uint32_t *word, uint32_t expected, uint32_t bits, uint64_t deadline) {
    rf_prepare(self, RF_OP_WAIT, rf_call_site(self), (uintptr_t)word, sizeof *word, RF_UPDATES);
    rf_step(self);
    rf_model_load(self, self->step.location, sizeof *word);
    self->step.event.flags |= RF_STEP_READS;
    self->step.event.read = *word;
    bool sleeps = *word == expected;
    self->step.event.flags |= sleeps ? RF_STEP_QUEUES : RF_STEP_FAILED;
    rf_done(self);
    if (!sleeps) return EAGAIN;

    rf_prepare(self, RF_OP_WAKE, rf_call_site(self), (uintptr_t)word, sizeof *word, RF_READS | rf_timed(deadline));
    return rf_close_wait(self,
                         rf_await(self, &(struct rf_wait){
                                            .queue = &self->step.location->waiters,
                                            .is_over = rf_is_shared(word) ? shared_word_changed : NULL,
                                            .subject = word,
                                            .detail = (uint64_t)expected << 32 | bits,
                                            .deadline = deadline,
                                            .interruption = deadline == RF_NEVER ? RF_RESTARTABLE : RF_INTERRUPTIBLE,
                                        }));
}

int rf_futex_wake(struct rf_thread *self, uint32_t *word, int most, uint32_t bits, bool as_step) {
    rf_prepare(self, RF_OP_NOTIFY, rf_call_site(self), (uintptr_t)word, sizeof *word, RF_UPDATES);
    struct rf_location *location = self->step.location;
    if (as_step) rf_step(self);
    bool awaited_by_once = location->waiters.first && rf_awaits_initializer(location->waiters.first);
    int woken = awaited_by_once ? 0 : rf_wake_waiters(self, &location->waiters, most, bits, as_step);
    rf_release(&self->view, &location->released);
    rf_recheck(&location->waiters);
    rf_done(self);
    return woken;
}
