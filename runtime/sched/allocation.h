/* allocation.h: the program takes memory, and gives it back.
 *
 * Invariant: an execution has one policy for freed blocks. They wait in quarantine, which shows a use after free; or
 * each is the next of its size to be given out, as in glibc, which shows a program that trusts an address.
 */
#ifndef RF_SCHED_ALLOCATION_H
#define RF_SCHED_ALLOCATION_H

#include "sched/world.h"

/* From rf's heap; null if there is no room. */
void *rf_allocate(struct rf_thread *self, size_t size, size_t alignment);

/* Instrumented code has called for this block of rf's heap itself, and no library knows of it. */
void rf_claim(struct rf_thread *self, uintptr_t address, size_t size);

/* Frees an address of rf's heap. */
void rf_free(struct rf_thread *self, uintptr_t address);

/* Like a free, it is a step where it has raced. libc and other libraries unmap for reasons of their own, having
 * synchronized in their own way. */
void rf_check_unmapping(struct rf_thread *self, uintptr_t address, size_t size);

/* Ends the execution if an address outside rf's heap cannot be one of libc's blocks, which predate the program. */
void rf_check_foreign_free(struct rf_thread *self, uintptr_t address);

/* In a forked child: those so far happened before it began. */
void rf_forget_frees(void);

#endif
