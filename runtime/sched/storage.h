/* storage.h: whether the memory that an access touches is there: allocated, still live, and not protected.
 *
 * Invariant: what can take memory away from another thread, its end or a change of protection, uses a resource that
 * the accesses use too, so both orders are tried. So do libc's calls, which may change its variables and the results
 * that it has handed out of them.
 */
#ifndef RF_SCHED_STORAGE_H
#define RF_SCHED_STORAGE_H

#include "sched/fault.h"

/* libc's writable data, and the stretch of the executable to which the loader has moved some of it. */
extern struct rf_libc_memory {
    uintptr_t start, size;
} rf_libc_data, rf_libc_copies;

static inline bool rf_may_be_libcs(uintptr_t address) {
    return address - rf_libc_data.start < rf_libc_data.size || address - rf_libc_copies.start < rf_libc_copies.size;
}

void rf_storage_init(void);

/* Null if programs have none of that name. Unlike dlsym, it leaves the program's dlerror alone. */
const void *rf_libc_variable(const char *name);

void rf_watch_storage(struct rf_thread *self, uintptr_t address, uint32_t site);
void rf_check_thread_storage(struct rf_thread *self, uintptr_t address, size_t size, bool writes, uint32_t site);
void rf_check_first_touch(struct rf_thread *self, uintptr_t address, bool writes, uint32_t site);

/* In another thread's stack or thread-locals. */
static inline bool rf_is_foreign(const struct rf_thread *self, uintptr_t address) {
    return rf_in_zone(address, RF_ZONE_STACKS) && address - self->carrier.slot_low >= self->carrier.slot_size;
}

static inline bool rf_is_mains(const struct rf_thread *self, uintptr_t address) {
    return address >= rf_process.main_stack_low && self->carrier.slot;
}

/* How many of a local's bytes its end is checked for. */
size_t rf_checked_part_of_local(struct rf_thread *self, size_t size);

/* Before an access is announced. It may be a step. */
static inline void rf_approach(struct rf_thread *self, uintptr_t address, uint32_t site) {
    if (RF_UNLIKELY(rf_world.watches_pages || rf_is_foreign(self, address) || rf_may_be_libcs(address) ||
                    rf_is_mains(self, address)))
        rf_watch_storage(self, address, site);
}

/* As it is made, and before it is recorded. It may end the execution. */
static inline void rf_check_storage(struct rf_thread *self, uintptr_t address, size_t size, bool writes,
                                    uint32_t site) {
    if (rf_heap_owns(address)) {
        rf_check_heap(address, size, writes, site);
        if (address < self->storage.known_start || address >= self->storage.known_end)
            rf_check_first_touch(self, address, writes, site);
    } else if (RF_UNLIKELY(rf_is_foreign(self, address))) {
        rf_check_thread_storage(self, address, size, writes, site);
    }
}

/* The thread is about to change the protection or the content of these pages. It may be a step. */
void rf_change_pages(struct rf_thread *self, uintptr_t address, size_t size);

#endif
