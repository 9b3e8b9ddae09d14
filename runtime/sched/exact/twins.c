/* twins.c: finds threads that can change places in any execution, so that a search needs only one of their orders.
 *
 * A *brood* is threads with one function and argument, created with nothing in between. That they are alike is assumed,
 * and watched: whatever could tell them apart makes RF_DISTINCT_THREADS_POINT a point, under which there are no twins.
 *
 * Invariant: no twin asks who it is, and only their creator touches their handles. Once it has, it does nothing but
 * join, without results, until all of the brood have ended. The first breach of this has a mirror image that is run.
 */
#include "sched/exact/exact.h"

#include "sched/execution.h"

struct rf_brood {
    struct rf_thread *youngest;
    uint32_t count;
    bool is_closing;
};

static RF_WORLD struct {
    uintptr_t low, high; /* around all handles */
    bool exist;
} twins = {.low = UINTPTR_MAX};

static void tell_apart(void) {
    if (twins.exist) rf_learn_for_later(RF_DISTINCT_THREADS_POINT);
}

/* It does something other than create or join. */
static void act(struct rf_thread *self) {
    self->twin.growing = NULL;
    if (self->twin.joins_due) tell_apart();
}

void rf_note_identity(struct rf_thread *self) {
    struct rf_brood *brood = self->twin.brood;
    act(self);
    if (!brood) return;
    if (brood->count > 1) tell_apart();
    brood->youngest = NULL;
}

void rf_note_birth(struct rf_thread *self, struct rf_thread *child, const pthread_t *handle, bool has_attributes) {
    if (rf_is_point(RF_DISTINCT_THREADS_POINT)) return;
    struct rf_brood *brood = self->twin.growing;
    const struct rf_thread *elder = brood ? brood->youngest : NULL;
    rf_note_identity(self);
    if (elder && !has_attributes && elder->life.start == child->life.start &&
        elder->life.argument == child->life.argument) {
        child->actor.twin = elder->actor.id;
        twins.exist = true;
    } else {
        brood = rf_alloc(sizeof *brood);
    }
    brood->count++;
    brood->youngest = has_attributes ? NULL : child;
    child->twin.brood = self->twin.growing = brood;
    child->twin.handle_at = (uintptr_t)handle;
    twins.low = RF_MIN(twins.low, (uintptr_t)handle);
    twins.high = RF_MAX(twins.high, (uintptr_t)(handle + 1));
}

static void reach_for(struct rf_thread *self, const struct rf_thread *child) {
    struct rf_brood *brood = child->twin.brood;
    self->twin.growing = NULL;
    if (child->life.parent != self->actor.id) {
        brood->youngest = NULL;
        tell_apart();
    } else if (brood->count > 1 && !brood->is_closing) {
        brood->is_closing = true;
        self->twin.joins_due += brood->count;
    }
}

void rf_note_access_for_twins(struct rf_thread *self, uintptr_t address, size_t size) {
    bool is_handle = false;
    for (uint32_t id = 1; address < twins.high && address + size > twins.low && id < rf_thread_count(); id++) {
        const struct rf_thread *child = rf_thread_at(id);
        uintptr_t at = child->twin.handle_at;
        if (!at || address >= at + sizeof(pthread_t) || at >= address + size) continue;
        reach_for(self, child);
        is_handle |= address == at && size == sizeof(pthread_t);
    }
    if (!is_handle) act(self);
}

void rf_note_join(struct rf_thread *self, struct rf_thread *target, bool takes_result) {
    if (!target->twin.brood) return;
    reach_for(self, target);
    if (takes_result) act(self);
    self->twin.joins_due -= self->twin.joins_due && target->twin.brood->is_closing;
    target->twin.handle_at = 0;
}

void rf_note_operation_for_twins(struct rf_thread *self) {
    const struct rf_op *op = &self->actor.op;
    if (op->kind >= RF_OP_LOAD && op->kind <= RF_OP_CAS) rf_note_access_for_twins(self, op->address, op->size);
    if (op->kind != RF_OP_CREATE && op->kind != RF_OP_JOIN) act(self);
}
