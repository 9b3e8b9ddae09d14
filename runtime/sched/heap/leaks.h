/* leaks.h: what a program does with its heap as a whole: blocks that it loses, and how much it takes.
 *
 * Invariant: any word that could be a pointer counts as one, so a block is a leak only if nothing at all leads to it.
 * No step and no address depends on the checks.
 */
#ifndef RF_SCHED_HEAP_LEAKS_H
#define RF_SCHED_HEAP_LEAKS_H

#include "arch/machine.h"
#include "sched/world.h"

static inline bool rf_watches_heap(void) {
    return RF_UNLIKELY(rf_settings()->leaks || rf_settings()->malloc_limit || rf_settings()->rss_limit);
}

/* limits.c. The first comes before an allocation. */
void rf_check_limits(struct rf_thread *self, size_t size);
void rf_check_residency(void);

/* leaks.c */
void rf_leaks_init(void);
void rf_label_block(struct rf_thread *self, uintptr_t address); /* a new one */

/* The block at an address, if there is one, is no leak, and nor is what it leads to. */
void rf_exempt_block(uintptr_t address);

/* The thread ends. What libc keeps for it would be freed now, if the thread left through libc. */
void rf_exempt_libc_storage(struct rf_thread *self);

/* The kernel holds this value for the program, in place of the last one of that key. */
void rf_hold_pointer(uint64_t key, uintptr_t value);

/* Each asks for a leak check at the process's end, and says which of the thread's frames count then: none, or those
 * of the caller's callers. `self` may be null. */
static inline void rf_leave_program(struct rf_thread *self) {
    if (self) self->leaks.exit_frame = self->carrier.stack_high;
}
RF_INLINE void rf_keep_callers(struct rf_thread *self) {
    RF_SPILL_REGISTERS(frame);
    if (self) self->leaks.exit_frame = frame;
}

/* After the process's last step. */
void rf_check_heap_at_exit(struct rf_thread *self, int status);

#endif
