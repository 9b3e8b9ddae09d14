/* library.h: calls into code that was not instrumented.
 *
 * Invariant: such code may synchronize out of sight, so entering or leaving it, callbacks included, acquires and
 * releases one clock that all libraries share. The exceptions are what rf models itself, and the C and C++ libraries,
 * which order nothing that a program may rely on.
 */
#ifndef RF_SCHED_LIBRARY_H
#define RF_SCHED_LIBRARY_H

#include "sched/world.h"

enum rf_code_kind {
    RF_CODE_VISIBLE, /* instrumented, or the runtime's own */
    RF_CODE_QUIET,
    RF_CODE_STATEFUL, /* quiet, but a step, since the order of calls shows in their results */
    RF_CODE_LOCKING,  /* quiet, but for a lock that it holds while it calls back */
    RF_CODE_LIBRARY,
};

void rf_libraries_init(void);

/* The interposers of stdio, up to a null. They count as libc's code, which they only surround. */
extern const void *const *rf_stream_functions;

/* After the set of loaded files has changed. */
void rf_forget_code_kinds(void);

/* What kind of file an address that is not instrumented lies in. */
enum rf_code_kind rf_file_kind(const void *address);

/* The thread is about to call `callee`, null for inline assembly, from its top frame. */
void rf_enter_code(struct rf_thread *self, const void *callee, uint32_t site);

/* Likewise for a key's destructor. Even the C++ library's synchronizes: it makes futures ready at thread exit. */
void rf_enter_destructor(struct rf_thread *self, const void *destructor);

/* Printing is no step, but a loop that does nothing else must let time pass and other threads run. */
void rf_charge_output(struct rf_thread *self, uint32_t site);

/* The top frame's call has returned or thrown. */
void rf_leave_library(struct rf_thread *self);

/* Library code calls the program, and gets control back. */
void rf_enter_callback(struct rf_thread *self);
void rf_leave_callback(struct rf_thread *self);

#endif
