/* binary.h: code that the plugin has not seen, and whose sites are lazy: what GCC has instrumented, and all of
 * a program under --uninstrumented.
 *
 * Invariant: its calls reach __rf_branch on their way out, but nothing tells of their return, nor of the end of a
 * volatile access or of a jump. Each hook first catches up with those. No other thread can have run in between, so the
 * execution is the one that prompt hooks would have given.
 */
#ifndef RF_HOOKS_BINARY_H
#define RF_HOOKS_BINARY_H

#include "arch/branch.h"
#include "arch/instructions.h"
#include "common/buffers.h"
#include "hooks/instrumented.h"
#include "program/lazy_sites.h"
#include "sched/execution.h"

/* Returns a new site. That is 0 for code in no file; without room for it, rf would go on without looking. */
static inline uint32_t rf_require_room(uint32_t site) {
    if (RF_UNLIKELY(!site) && rf_lazy_sites_are_full())
        rf_refuse("the program runs more than %d places of code that rf's plugin has not seen; build part of it with "
                  "rf-cc",
                  RF_LAZY_SITES);
    return site;
}

static inline uint32_t rf_site_at(const char *return_address, struct rf_site_form form) {
    return rf_require_room(rf_lazy_site(return_address, form));
}

/* gcc.c. The code at `caller` is running, in the top frame's function unless it has no frame. */
void rf_catch_up(struct rf_thread *self, rf_caller caller);
void rf_note_departure(struct rf_thread *self, rf_caller caller);

void rf_on_assembly(const struct rf_assembly *assembly);

/* callees.c: what is known of a call, which is kept as its site's note. */
enum rf_libatomic_call {
    RF_NOT_ATOMIC,
    RF_LIBATOMIC_LOAD,
    RF_LIBATOMIC_STORE,
    RF_LIBATOMIC_EXCHANGE,
    RF_LIBATOMIC_CAS
};
struct rf_callee {
    uint8_t role; /* enum role */
    uint8_t size_arguments : 2, libatomic : 3, string_use : 2;
    uint8_t stream_argument : 2; /* 1 + its number, or 0 */
    uint8_t is_llvms : 1;
    uint8_t has_late_rows : 1;
    uint8_t may_step : 1, releases : 1, loads : 1; /* under --uninstrumented */
    uint8_t rows[9];                               /* up to a 0; see rf_row */
};
uint32_t rf_site_of_branch(const struct rf_branch *branch);
static inline const struct rf_callee *rf_callee_at(uint32_t site) { return (const void *)rf_lazy_record(site)->note; }
const struct buffer *rf_row(uint8_t number, bool *is_side);

/* buffers.c: checks the memory that the callee is about to touch; or, given its result, that it has. */
void rf_check_buffers(const struct rf_callee *callee, const struct rf_branch *branch, const uintptr_t *result);

/* uninstrumented.c */
const void *rf_behind_stub(const void *function); /* itself, if it is no stub */
bool rf_is_programs_code(const void *address);    /* not that of the runtime, nor of the C and C++ libraries */
void rf_judge_uninstrumented(struct rf_callee *callee, const char *name, const void *target);
void rf_before_uninstrumented_call(struct rf_thread *self, const struct rf_branch *branch, uint32_t site);
void rf_after_uninstrumented_release(struct rf_thread *self);

#endif
