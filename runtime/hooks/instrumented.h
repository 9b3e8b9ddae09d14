/* instrumented.h: what the files share that hold the hooks of rf/abi.h. */
#ifndef RF_HOOKS_INSTRUMENTED_H
#define RF_HOOKS_INSTRUMENTED_H

#include "sched/fault.h"

static inline uint32_t rf_known_site(uint32_t site) { return site < RF_UNREGISTERED ? site : 0; }

void rf_access_entry(uintptr_t address, size_t size, bool writes, uint32_t site);

/* Before the first thread nothing can race, but the heap can be misused. */
RF_INLINE void rf_access_alone(const void *address, size_t size, bool writes, uint32_t site) {
    if (rf_heap_owns((uintptr_t)address) && size && rf_self())
        rf_check_heap((uintptr_t)address, size, writes, rf_known_site(site));
}

/* Of at most eight bytes. */
RF_INLINE void rf_access_word(const void *pointer, size_t size, bool writes, uint32_t site) {
    uint32_t epoch = rf_fast.epoch;
    if (!epoch) return rf_access_alone(pointer, size, writes, site);
    uintptr_t address = (uintptr_t)pointer;
    const uint64_t *cells = rf_cached_cells(address);
    uint64_t bytes = (((uint64_t)1 << size) - 1) << address % 8;
    if (RF_LIKELY(--rf_fast.budget > 0 && cells && bytes <= RF_CELL_BYTES &&
                  rf_cells_cover(cells, epoch, bytes | (writes ? RF_CELL_WRITE : 0))))
        return;
    rf_access_entry(address, size, writes, site);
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
