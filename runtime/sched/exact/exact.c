/* exact.c: see exact.h. */
#include "sched/exact/exact.h"

#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

void rf_note_exactly(struct rf_thread *self) {
    self->actor.facts.operation = rf_world.operations;
    if (self->step.event.is_step) self->actor.idle_steps = 0;
    if (self->actor.op.kind == RF_OP_TRYLOCK && self->step.event.flags & RF_STEP_FAILED) rf_note_failed_try(self);
    if (self->turns) rf_note_operation_in_turn(self);
    rf_note_operation_for_twins(self);
}

void rf_note_access_exactly(struct rf_thread *self, uintptr_t address, size_t size, bool writes, bool is_side) {
    if (self->turns) rf_note_access_in_turn(self, address, size, writes, is_side);
    rf_note_access_for_twins(self, address, size);
}

const char *rf_obstacle_to_graphs(void) {
    if (rf_has_tree()) return "several processes";
    if (rf_is_exact() && rf_idle_turn_may_be_seen()) return "a try of a lock that a waiting loop keeps taking";
    return rf_time.reads || rf_time.first || rf_time.idle ? "a clock" : NULL;
}

void rf_step_at_output(struct rf_thread *self, enum rf_op_kind kind, uint32_t site) {
    rf_prepare(self, kind, site, rf_resource(RF_OUTPUT, 0), 1, RF_UPDATES);
    rf_step(self);
    rf_done(self);
}
