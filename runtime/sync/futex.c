/* futex.c: futexes. A waiter's `detail` holds its bits, in the upper half if the futex is private. */
#include "memory/sharing.h"
#include "model/history.h"
#include "sched/access.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"
#include "sync/object.h"
#include "sync/waits.h"

#include <errno.h>

static uint64_t detail_of(struct rf_futex futex, uint32_t bits) {
    return (uint64_t)bits << (futex.is_private ? 32 : 0);
}

/* Another process's wake is out of sight, but a futex's user changes the word first. */
static bool shared_word_changed(const struct rf_thread *waiter) {
    return waiter->run.woken || *(const volatile uint32_t *)waiter->run.wait->subject != waiter->sync.futex_expected;
}

static void wait_at(struct rf_thread *waiter, struct rf_wait *wait, struct rf_futex futex, uint32_t expected) {
    wait->is_over = !futex.is_private && rf_is_exposed(futex.word) && rf_is_here(waiter) ? shared_word_changed : NULL;
    wait->subject = futex.word;
    waiter->sync.futex_expected = expected;
}

bool rf_waits_on_shared_futex(const struct rf_thread *thread) {
    return thread->run.wait && thread->run.wait->is_over == shared_word_changed;
}

static bool holds(struct rf_thread *self, const uint32_t *word, uint32_t expected) {
    rf_model_load(self, self->step.location, sizeof *word);
    self->step.event.flags |= RF_STEP_READS;
    self->step.event.read = *word;
    return *word == expected;
}

/* For an execution graph, a look at the word and a change of the queue are two steps. As in the kernel, a lock on the
 * queue makes them one for other callers. */
static bool is_queue_free(const struct rf_thread *waiter) {
    uint32_t holder = waiter->step.location->arrivals;
    return !holder || holder == waiter->actor.id + 1;
}

static void step_at_queue(struct rf_thread *self) {
    if (!rf_is_exact()) return rf_step(self);
    struct rf_queue *queue = &rf_location(rf_resource(RF_FUTEX_QUEUES, 0))->waiters;
    rf_await(self, &(struct rf_wait){.queue = queue, .is_over = is_queue_free, .deadline = RF_NEVER});
}

static void set_queue_holder(struct rf_thread *self, uint32_t holder) {
    self->step.location->arrivals = holder;
    rf_recheck(&rf_location(rf_resource(RF_FUTEX_QUEUES, 0))->waiters);
}

/* Leaves an operation on the queue open, as `holds` does. */
static bool holds_exactly(struct rf_thread *self, const uint32_t *word, uint32_t expected) {
    set_queue_holder(self, self->actor.id + 1);
    rf_done(self);
    rf_prepare(self, RF_OP_LOAD, rf_call_site(self), (uintptr_t)word, sizeof *word, RF_READS);
    rf_step(self);
    bool does = holds(self, word, expected);
    rf_done(self);
    rf_prepare(self, RF_OP_WAIT, rf_call_site(self), (uintptr_t)word, sizeof *word, RF_UPDATES);
    set_queue_holder(self, 0);
    return does;
}

/* A call that is restarted after a signal's handler looks at the word again, as it may have missed a wake. */
int rf_futex_wait(struct rf_thread *self, struct rf_futex futex, uint32_t expected, uint32_t bits, uint64_t deadline) {
    uintptr_t address = (uintptr_t)futex.word;
    for (bool is_restart = false;; is_restart = true) {
        rf_prepare(self, RF_OP_WAIT, rf_call_site(self), address, sizeof *futex.word, RF_UPDATES);
        if (!is_restart) step_at_queue(self);
        bool sleeps = (rf_is_exact() && !is_restart ? holds_exactly : holds)(self, futex.word, expected);
        self->step.event.flags |= sleeps ? RF_STEP_QUEUES : RF_STEP_FAILED;
        rf_done(self);
        if (!sleeps) return EAGAIN;

        rf_prepare(self, RF_OP_WAKE, rf_call_site(self), address, sizeof *futex.word, RF_READS | rf_timed(deadline));
        struct rf_wait wait = {.queue = &self->step.location->waiters,
                               .detail = detail_of(futex, bits),
                               .deadline = deadline,
                               .interruption = deadline == RF_NEVER ? RF_RESTARTABLE : RF_INTERRUPTIBLE,
                               .restarts_itself = true};
        wait_at(self, &wait, futex, expected);
        enum rf_wake wake = rf_await(self, &wait);
        int error = rf_close_wait(self, wake);
        if (wake != RF_RESTARTED) return error;
    }
}

static int requeue(struct rf_thread *self, struct rf_futex target, int most) {
    const struct rf_queue *queue = &self->step.location->waiters;
    struct rf_location *location = rf_location((uintptr_t)target.word);
    int moved = 0;
    for (struct rf_thread *waiter = queue->first, *next; waiter && moved < most; waiter = next) {
        next = waiter->run.next_waiter;
        if (!rf_is_reached(waiter, detail_of(target, UINT32_MAX))) continue;
        moved++;
        if (location == self->step.location) continue;
        rf_requeue(waiter, location);
        wait_at(waiter, waiter->run.wait, target, *target.word);
        rf_recheck_thread(waiter);
    }
    if (moved) rf_note_effect(self);
    return moved;
}

int rf_futex_wake(struct rf_thread *self, struct rf_futex futex, const struct rf_futex_waking *waking) {
    rf_prepare(self, RF_OP_NOTIFY, rf_call_site(self), (uintptr_t)futex.word, sizeof *futex.word,
               RF_UPDATES | (waking->most_moved || (waking->expected && rf_is_exact()) ? RF_GLOBAL : 0));
    struct rf_location *location = self->step.location;
    if (waking->as_step) step_at_queue(self);
    int count = 0;
    if (waking->expected && !holds(self, futex.word, *waking->expected)) {
        self->step.event.flags |= RF_STEP_FAILED;
        count = -EAGAIN;
    } else if (!location->waiters.first || !rf_awaits_initializer(location->waiters.first)) {
        count =
            rf_wake_waiters(self, &location->waiters, waking->most, detail_of(futex, waking->bits), waking->as_step);
        if (waking->most_moved)
            count += requeue(self, (struct rf_futex){waking->target, futex.is_private}, waking->most_moved);
    }
    rf_release(&self->view, &location->released);
    rf_recheck(&location->waiters);
    rf_done(self);
    return count;
}
