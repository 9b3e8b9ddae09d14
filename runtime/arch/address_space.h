/* address_space.h: pages, and where the runtime's memory lies.
 *
 * Invariant: the runtime maps all its memory at fixed addresses, away from the kernel's choices and the sanitizers'
 * regions, so that the program sees the same addresses in every process.
 */
#ifndef RF_ARCH_ADDRESS_SPACE_H
#define RF_ARCH_ADDRESS_SPACE_H

#include <stdbool.h>
#include <stdint.h>

enum { RF_PAGE_BITS = 12, RF_PAGE = 1 << RF_PAGE_BITS, RF_ADDRESS_BITS = 48 };

enum rf_zone {
    RF_ZONE_HEAP,
    RF_ZONE_HEAP_MAP,
    RF_ZONE_LARGE,
    RF_ZONE_EXECUTION,
    RF_ZONE_STACKS,
    RF_ZONE_WORKER,
    RF_ZONE_CAMPAIGN,
    RF_ZONE_CHANNELS,
    RF_ZONE_RESOURCES, /* never mapped: its addresses only have shadow */
    RF_ZONE_SHADOW,
    RF_ZONE_PROCESS,
    RF_ZONE_COUNT
};
#define RF_ZONE_SIZE ((uintptr_t)1 << 41)
#define RF_ZONE(zone) (((uintptr_t)1 << 45) + RF_ZONE_SIZE * (zone))

static inline bool rf_in_zone(uintptr_t address, enum rf_zone zone) { return address - RF_ZONE(zone) < RF_ZONE_SIZE; }

#endif
