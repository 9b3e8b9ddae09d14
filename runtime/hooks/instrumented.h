/* instrumented.h: what the files share that hold the hooks of rf/abi.h. */
#ifndef RF_HOOKS_INSTRUMENTED_H
#define RF_HOOKS_INSTRUMENTED_H

#include "sched/fault.h"

static inline uint32_t rf_known_site(uint32_t site) { return site < RF_UNREGISTERED ? site : 0; }

/* Returns 0, so that a hook which has a result can jump here too. */
uint32_t rf_access_entry(uintptr_t address, size_t size, bool writes, uint32_t site);

/* __rf_atomic_begin, for a hook that has captured the registers itself. */
uint32_t rf_announce_atomic(void *address, size_t size, const void *expected, uint32_t how, uint32_t site);

/* legacy/x86.c: whether a volatile access counts as a mov; and how to announce that. */
static inline bool rf_is_volatile_atomic(uintptr_t address, size_t size) {
    return rf_settings()->volatiles == RF_VOLATILE_ATOMIC && size <= sizeof(uint64_t) && !(address & (size - 1));
}
uint32_t rf_how_of_move(bool writes);

/* Before the first thread nothing can race, but the heap can be misused. */
RF_INLINE void rf_access_alone(const void *address, size_t size, bool writes, uint32_t site) {
    if (rf_heap_owns((uintptr_t)address) && size && rf_self())
        rf_check_heap((uintptr_t)address, size, writes, rf_known_site(site));
}

/* Whether an access of 1, 2, 4 or 8 bytes adds nothing to the thread's earlier ones. Every instruction here shows in a
 * program that only computes. */
RF_INLINE bool rf_is_repeat(uintptr_t address, size_t size, bool writes, uint32_t epoch) {
    uint64_t write = writes ? RF_CELL_WRITE : 0;
    const uint64_t *cells = rf_cached_cells_if_aligned(address, size);
    if (RF_LIKELY(cells)) return rf_cells_cover(cells, epoch, rf_bytes_in_word(address & (8 - size), size) | write);
    cells = address % 8 + size <= 8 ? rf_cached_cells(address) : NULL;
    return cells && rf_cells_cover(cells, epoch, rf_bytes_in_word(address, size) | write);
}

/* The same while the budget lasts. The access is charged either way. */
RF_INLINE bool rf_is_covered(uintptr_t address, size_t size, bool writes, uint32_t epoch) {
    return RF_LIKELY(--rf_fast.budget > 0) && RF_LIKELY(rf_is_repeat(address, size, writes, epoch));
}

RF_INLINE void rf_access_word(const void *pointer, size_t size, bool writes, uint32_t site) {
    uint32_t epoch = rf_fast.epoch;
    if (RF_UNLIKELY(!epoch)) return rf_access_alone(pointer, size, writes, site);
    if (!rf_is_covered((uintptr_t)pointer, size, writes, epoch))
        rf_access_entry((uintptr_t)pointer, size, writes, site);
}

RF_INLINE void rf_access_range(const void *address, size_t size, bool writes, uint32_t site) {
    if (!rf_fast.calls) return;
    const struct rf_site *about = rf_site(rf_known_site(site));
    /* A stream ignores a negative count, and a string refuses it. */
    if (about->kind == RF_SITE_LIBRARY_ACCESS && size > PTRDIFF_MAX) return;
    if (rf_fast.epoch) {
        rf_fast.budget -= !rf_is_side(about);
        rf_access_entry((uintptr_t)address, size, writes, site);
    } else if (about->kind != RF_SITE_SPECULATIVE) {
        rf_access_alone(address, size, writes, site);
    }
}

#endif
