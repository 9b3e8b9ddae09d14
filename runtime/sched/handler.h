/* handler.h: a signal handler beside the code that it interrupts.
 *
 * Invariant: a handler runs only in a step. So whatever it shares with its thread becomes a step, if the thread did it
 * when the signal might have come: an access to memory, errno included, or a call that is not async-signal-safe.
 */
#ifndef RF_SCHED_HANDLER_H
#define RF_SCHED_HANDLER_H

#include "sched/world.h"

/* Around a handler. `sent` is what happened before the signal, and is the thread's own if that sent it. */
void rf_enter_handler(struct rf_thread *self, int signal, const struct rf_stamp *sent);
void rf_leave_handler(struct rf_thread *self);

/* Control has come back to the thread's top frame by a jump, which may have left handlers. */
void rf_note_jump(struct rf_thread *self);

/* The thread calls `exit`, or notifies a condition variable. Neither is async-signal-safe, and it may be in a handler.
 */
void rf_note_exit_call(const struct rf_thread *self);
void rf_note_notification(const struct rf_thread *self);

/* Before the access is recorded. */
void rf_note_handler_access(struct rf_thread *self, uintptr_t address, size_t size);

/* The thread's call is of a function that is not async-signal-safe. It may be a step, or end the execution. */
void rf_enter_unsafe_call(struct rf_thread *self);
static inline bool rf_watches_unsafe_calls(const struct rf_thread *self) {
    return RF_UNLIKELY(rf_world.watches_unsafe_calls || self->handler.running);
}

#endif
