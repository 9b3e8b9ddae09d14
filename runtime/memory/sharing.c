/* sharing.c: see sharing.h. */
#include "memory/sharing.h"

#include "base/arena.h"

RF_PROCESS struct rf_sharing rf_sharing;

static void add_shared(uintptr_t start, uintptr_t end) {
    RF_RESERVE(rf_sharing.ranges, rf_sharing.count, rf_sharing.capacity);
    rf_sharing.ranges[rf_sharing.count++] = (struct rf_shared_range){start, end};
}

void rf_mark_shared(uintptr_t address, size_t size, bool shared) {
    uintptr_t end = rf_align_up(address + size, RF_PAGE);
    for (uint32_t i = rf_sharing.count; i-- > 0;) {
        struct rf_shared_range old = rf_sharing.ranges[i];
        if (old.end <= address || end <= old.start) continue;
        rf_sharing.ranges[i] = rf_sharing.ranges[--rf_sharing.count];
        if (old.start < address) add_shared(old.start, address);
        if (end < old.end) add_shared(end, old.end);
    }
    if (shared) add_shared(address, end);
}

bool rf_find_shared(uintptr_t address) {
    for (uint32_t i = 0; i < rf_sharing.count; i++)
        if (rf_sharing.ranges[i].start <= address && address < rf_sharing.ranges[i].end) return true;
    return false;
}
