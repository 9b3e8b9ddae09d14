/* sharing.c: see sharing.h. */
#include "memory/sharing.h"

#include "base/arena.h"
#include "base/table.h"

RF_PROCESS struct rf_sharing rf_sharing;

static RF_WORLD struct {
    struct rf_shared_object *all;
    uint32_t count, capacity;
    struct rf_table by_identity; /* world addresses */
} objects;

uintptr_t rf_shared_object(uint64_t identity, struct rf_shared_object first_use) {
    uintptr_t world = identity ? rf_table_get(&objects.by_identity, identity) : 0;
    if (world || objects.count == RF_MOST_SHARED_OBJECTS) return world;
    world = RF_SHARED_MEMORY | (uintptr_t)objects.count << RF_OFFSET_BITS;
    RF_RESERVE(objects.all, objects.count, objects.capacity);
    objects.all[objects.count++] = first_use;
    if (identity) rf_table_put(&objects.by_identity, identity, world);
    return world;
}

const struct rf_shared_object *rf_object_at(uintptr_t world) {
    return &objects.all[(world & ~RF_SHARED_MEMORY) >> RF_OFFSET_BITS];
}

void rf_mark_shared(struct rf_shared_range range) {
    RF_RESERVE(rf_sharing.ranges, rf_sharing.count, rf_sharing.capacity);
    rf_sharing.ranges[rf_sharing.count++] = range;
}

static void split_at(uintptr_t address) {
    struct rf_shared_range *lower = (struct rf_shared_range *)rf_range_of(address);
    if (!lower || lower->start == address) return;
    struct rf_shared_range upper = *lower;
    upper.world += address - lower->start;
    upper.start = lower->end = address;
    rf_mark_shared(upper);
}

/* Leaves no range partly inside, and returns the end. */
static uintptr_t isolate(uintptr_t address, size_t size) {
    uintptr_t end = rf_align_up(address + size, RF_PAGE);
    split_at(address);
    split_at(end);
    return end;
}

static uint64_t bit_of_space(void) { return (uint64_t)1 << (rf_sharing.space >> RF_ADDRESS_BITS) % 64; }

bool rf_is_only_mapping(uintptr_t address) {
    uintptr_t world = rf_world_address(address);
    uint32_t count = 0;
    for (uint32_t i = 0; i < rf_sharing.count; i++)
        count += world - rf_sharing.ranges[i].world < rf_sharing.ranges[i].end - rf_sharing.ranges[i].start;
    return count == 1 && !(rf_object_at(world)->unmapped_in & bit_of_space());
}

void rf_mark_private(uintptr_t address, size_t size) {
    uintptr_t end = isolate(address, size);
    for (uint32_t i = rf_sharing.count; i-- > 0;) {
        struct rf_shared_range *range = &rf_sharing.ranges[i];
        if (range->start < address || end <= range->start) continue;
        ((struct rf_shared_object *)rf_object_at(range->world))->unmapped_in |= bit_of_space();
        *range = rf_sharing.ranges[--rf_sharing.count];
    }
}

void rf_mark_writable(uintptr_t address, size_t size, bool writable) {
    uintptr_t end = isolate(address, size);
    for (struct rf_shared_range *range = rf_sharing.ranges; range < rf_sharing.ranges + rf_sharing.count; range++)
        if (address <= range->start && range->start < end) range->writable = writable;
}

const struct rf_shared_range *rf_find_range(uintptr_t address) {
    for (uint32_t i = 0; i < rf_sharing.count; i++)
        if (rf_sharing.ranges[i].start <= address && address < rf_sharing.ranges[i].end) return &rf_sharing.ranges[i];
    return NULL;
}

uintptr_t rf_find_local(uintptr_t world) {
    uintptr_t address = 0;
    for (const struct rf_shared_range *range = rf_sharing.ranges; range < rf_sharing.ranges + rf_sharing.count;
         range++) {
        if (world - range->world >= range->end - range->start) continue;
        address = range->start + (world - range->world);
        if (range->writable) break;
    }
    return address;
}
