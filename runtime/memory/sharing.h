/* sharing.h: memory that another process may change. */
#ifndef RF_MEMORY_SHARING_H
#define RF_MEMORY_SHARING_H

#include "base/util.h"

/* Marking a range private cuts it out of the shared ones. */
void rf_mark_shared(uintptr_t address, size_t size, bool shared);
bool rf_find_shared(uintptr_t address);

struct rf_sharing {
    struct rf_shared_range {
        uintptr_t start, end;
    } *ranges;
    uint32_t count, capacity;
};
extern struct rf_sharing rf_sharing;
static inline bool rf_is_shared(const volatile void *address) {
    return RF_UNLIKELY(rf_sharing.count) && rf_find_shared((uintptr_t)address);
}

#endif
