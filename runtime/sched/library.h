/* library.h: calls into code that was not instrumented.
 *
 * Invariant: such code may synchronize out of sight, so entering or leaving it, callbacks included, acquires and
 * releases one clock that all libraries share. The exceptions are what rf models itself, and the C and C++ libraries,
 * which order nothing that a program may rely on. A library may also have acquired what the program released, unless
 * the thread itself has just seen that release through an atomic that no library can reach.
 */
#ifndef RF_SCHED_LIBRARY_H
#define RF_SCHED_LIBRARY_H

#include "sched/code.h"

/* The thread is about to call `callee`, null for inline assembly, from its top frame. `pointers` are
 * those of __rf_call, or null if they are not known. Returns what the callee may do with them. */
enum reach rf_enter_code(struct rf_thread *self, const void *callee, uint32_t site, const void *const *pointers);

/* The same for a key's destructor. Even the C++ library's synchronizes: it makes futures ready at thread exit. */
void rf_enter_destructor(struct rf_thread *self, const void *destructor);

/* Printing is no step, but a loop that does nothing else must let time pass and other threads run. */
void rf_charge_output(struct rf_thread *self, uint32_t site);

/* The top frame's call has returned or thrown. */
void rf_leave_library(struct rf_thread *self);

/* Library code calls the program, and gets control back. */
void rf_enter_callback(struct rf_thread *self);
void rf_leave_callback(struct rf_thread *self);

/* An instrumented function has its frame. Needed only while calls are watched; see RF_CALL_POINT. */
static inline bool rf_watches_calls(void) { return RF_UNLIKELY(rf_world.watches_calls); }
void rf_enter_function(struct rf_thread *self);

#endif
