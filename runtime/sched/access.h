/* access.h: the program's plain accesses, atomics and frees, past the hooks' fast path. */
#ifndef RF_SCHED_ACCESS_H
#define RF_SCHED_ACCESS_H

#include "sched/world.h"

void rf_access(struct rf_thread *self, uintptr_t address, size_t size, bool writes, uint32_t site);

/* Added to RF_ATOMIC_HOW: the operation keeps total store order, and is a locked one if it is seq_cst. */
enum { RF_HOW_TSO = 1 << 24 };

/* Returns true if a weak compare-and-swap is to fail spuriously. See __rf_atomic_begin. */
bool rf_atomic_begin(struct rf_thread *self, uintptr_t address, size_t size, const void *expected, uint32_t how,
                     uint32_t site);
void rf_atomic_end(struct rf_thread *self);
void rf_thread_fence(struct rf_thread *self, enum rf_order order, uint32_t site);

/* The kernel has just read an atomic of the program's, after a barrier; or the runtime has written one. Both are at
 * the newest store. */
void rf_model_load(struct rf_thread *self, struct rf_location *location, uint32_t size);
void rf_model_release_store(struct rf_thread *self, struct rf_location *location, uint32_t size,
                            void (*store)(void *address));

/* A step's access has been picked: tells the threads that are about to make a conflicting one. */
void rf_meet_rivals(struct rf_thread *self);

/* In place of rf_step for a plain access, a free or the like, which it then lets meet its rivals. */
void rf_step_among_rivals(struct rf_thread *self);

/* Something is about to order the plain accesses that the thread has made since its last step, and might have come
 * before them. In later executions the first is a step. */
void rf_loosen_sequel(const struct rf_thread *thread);

/* A local variable goes out of scope, which counts as a write, except to its atomics and locks. */
void rf_end_local(struct rf_thread *self, uintptr_t address, size_t size, uint32_t site);

/* Happens-before through an address, for objects that libc runs itself and for annotations. */
void rf_acquire_at(struct rf_thread *self, const volatile void *address);
void rf_release_at(struct rf_thread *self, const volatile void *address);

/* The same, which may be a step. A reader does not acquire what readers have released. */
void rf_annotate_acquire(struct rf_thread *self, const void *address, bool as_reader);
void rf_annotate_release(struct rf_thread *self, const void *address, bool as_reader);

/* The first eight bytes at an address. */
static inline uint64_t rf_peek(const void *address, size_t size) {
    uint64_t value = 0;
    if (size >= 8)
        __builtin_memcpy(&value, address, 8);
    else if (size == 4)
        __builtin_memcpy(&value, address, 4);
    else
        for (size_t i = 0; i < size; i++) value |= (uint64_t)((const uint8_t *)address)[i] << 8 * i;
    return value;
}

#endif
