/* object.c: see object.h. */
#include "sync/object.h"

#include "sched/access.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/progress/spin.h"
#include "sched/storage.h"

void rf_touch_object(struct rf_thread *self) {
    const struct rf_op *op = &self->actor.op;
    uintptr_t address = rf_local_address(op->address);
    if (!rf_is_threaded() || rf_called_by_library(self) || !op->site) {
        rf_check_object_on_heap((const void *)address, op->site);
        return;
    }
    rf_check_storage(self, address, 1, false, op->site);
    enum rf_access_class class = op->kind == RF_OP_DESTROY ? RF_PLAIN_WRITE : RF_ATOMIC_READ;
    rf_record_in_word(&self->view, self->step.location->word, address,
                      rf_cell(self->view.now.epoch, self->step.where, class) | rf_bytes_in_word(address, 1));
}

static const struct rf_thread *blocked_at(const struct rf_location *location) {
    const struct rf_thread *waiter = location->waiters.first;
    while (waiter && rf_is_ready(waiter)) waiter = waiter->run.next_waiter;
    return waiter;
}

/* Memory is often used again for an object that nobody destroyed, so a second initialization is no fault by itself. */
void rf_initialize_object(struct rf_thread *self, const volatile void *object, size_t size) {
    uintptr_t address = (uintptr_t)object;
    uint32_t site = rf_own_call_site(self);
    if (!site) return;
    if (rf_is_threaded()) rf_access(self, address, 1, true, site);
    if (rf_is_threaded() && !rf_want_point(RF_INITIALIZATION_POINT)) return;
    if (rf_heap_owns(address)) rf_check_heap(address, size, true, site);
    const struct rf_word *word = rf_is_threaded() ? rf_word_of(rf_cells(address)) : NULL;
    const struct rf_thread *waiter = word && word->locations ? blocked_at(rf_location(address)) : NULL;
    if (waiter) rf_report_misuse(self, RF_INITIALIZED_IN_USE, address, waiter);
}

void rf_destroy_step(struct rf_thread *self, const volatile void *object) {
    rf_prepare(self, RF_OP_DESTROY, rf_call_site(self), (uintptr_t)object, 1, RF_UPDATES);
    if (self->step.location->word->racy_bytes || rf_is_point(rf_site(self->actor.op.site)->id)) {
        rf_step_among_rivals(self);
    }
}

static volatile uint32_t *mark_of(const volatile void *object, const struct rf_object_type *type) {
    return (volatile uint32_t *)((volatile char *)object + type->mark_at);
}

void rf_mark_destroyed(struct rf_thread *self, const volatile void *object, const struct rf_object_type *type) {
    if (!rf_called_by_library(self)) *mark_of(object, type) = RF_DESTROYED_MARK;
}

/* As in glibc, it goes on working for a library. */
void rf_found_destroyed(struct rf_thread *self, const volatile void *object, const struct rf_object_type *type) {
    rf_touch_object(self); /* it may be a race, or a use after free */
    if (rf_judges_misuse(self)) rf_report_misuse(self, type->used_after_destroy, (uintptr_t)object, NULL);
    *mark_of(object, type) = type->mark_at ? 0 : RF_SPIN_FREE;
}

void rf_check_waiters_are_here(struct rf_thread *self) {
    for (const struct rf_thread *waiter = self->step.location->waiters.first; waiter; waiter = waiter->run.next_waiter)
        if (!rf_is_here(waiter) && !rf_is_ready(waiter))
            rf_report_misuse(self, RF_NOT_PROCESS_SHARED, rf_local_address(self->actor.op.address), waiter);
}

void rf_before_shared(struct rf_thread *self, const volatile void *object) {
    rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
    rf_release_at(self, object);
}

int rf_after_shared(struct rf_thread *self, const volatile void *object, int result) {
    rf_acquire_at(self, object);
    return result;
}

int rf_destroy_awaited(struct rf_thread *self, const void *object, const struct rf_object_type *type) {
    rf_destroy_step(self, object);
    const struct rf_thread *waiter = blocked_at(self->step.location);
    if (waiter && !rf_called_by_library(self))
        rf_report_misuse(self, type->destroyed_in_use, (uintptr_t)object, waiter);
    rf_touch_object(self);
    rf_mark_destroyed(self, object, type);
    rf_done(self);
    return 0;
}

int rf_wake_waiters(struct rf_thread *self, struct rf_queue *queue, int most, uint64_t bits, bool may_ask) {
    uint32_t skipped = 0;
    if (most == 1 && may_ask) {
        uint32_t count = 0;
        for (struct rf_thread *waiter = queue->first; waiter; waiter = waiter->run.next_waiter)
            count += rf_is_reached(waiter, bits);
        skipped = rf_ask_among(self, RF_ASK_WAITER, count);
    }
    int woken = 0;
    for (struct rf_thread *waiter = queue->first, *next; waiter && woken < most; waiter = next) {
        next = waiter->run.next_waiter;
        if (!rf_is_reached(waiter, bits)) continue;
        if (skipped) {
            skipped--;
            continue;
        }
        rf_acquire_by_chance(&waiter->view, &self->view.now);
        waiter->step.waker = rf_operations_done() + 1;
        rf_wake(waiter);
        woken++;
    }
    if (woken) {
        rf_next_epoch(&self->view);
        rf_note_effect(self);
    } else {
        self->step.event.flags |= RF_STEP_UNHEARD;
    }
    return woken;
}
