/* exact.h: executions under RF_EXACT_POINT, which a search over execution graphs needs.
 *
 * The memory model then keeps every store and offers every stale read, each step acts on one object, and the chooser
 * gets the facts of each operation and learns of turns that only wait.
 *
 * Invariant: what a thread does depends only on the steps that it depends on, not on the order in which others ran.
 */
#ifndef RF_SCHED_EXACT_H
#define RF_SCHED_EXACT_H

#include "sched/access.h"

static inline uint64_t rf_value_name(const void *value, size_t size) {
    return size <= 8 ? rf_peek(value, size) : rf_hash_bytes(value, size);
}

/* For an operation that is done, and for a plain access that is about to be. */
void rf_note_exactly(struct rf_thread *self);
void rf_note_access_exactly(struct rf_thread *self, uintptr_t address, size_t size, bool writes, bool is_side);

/* What has made this execution depend on the order of steps that are otherwise independent, or null. */
const char *rf_obstacle_to_graphs(void);

/* Under --outcomes: a whole step that conflicts only with printing and with the end of the process. */
void rf_step_at_output(struct rf_thread *self, enum rf_op_kind kind, uint32_t site);

/* turns.c. Memory below `stack` is dead. See __rf_turn. */
void rf_begin_turn(struct rf_thread *self, uint32_t loop, uintptr_t stack, bool repeats);
void rf_note_failed_try(struct rf_thread *self);
bool rf_idle_turn_may_be_seen(void); /* at the execution's end */
void rf_note_operation_in_turn(struct rf_thread *self);
void rf_note_access_in_turn(struct rf_thread *self, uintptr_t address, size_t size, bool writes, bool is_side);

/* twins.c. The first is for a thread that may be learning who it is. */
void rf_note_identity(struct rf_thread *self);
void rf_note_birth(struct rf_thread *self, struct rf_thread *child, const pthread_t *handle, bool has_attributes);
void rf_note_join(struct rf_thread *self, struct rf_thread *target, bool takes_result);
void rf_note_access_for_twins(struct rf_thread *self, uintptr_t address, size_t size); /* 0 for the end of an object */
void rf_note_operation_for_twins(struct rf_thread *self);

#endif
