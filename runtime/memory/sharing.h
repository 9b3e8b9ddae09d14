/* sharing.h: memory that processes share, and the addresses by which the world knows all memory.
 *
 * Invariant: a byte has one world address, wherever and however often it is mapped. For shared memory that is made of
 * an object's number and an offset. For private memory it is the address itself, below the number of its address space,
 * which is 0 in the first process.
 */
#ifndef RF_MEMORY_SHARING_H
#define RF_MEMORY_SHARING_H

#include "base/util.h"

enum { RF_OFFSET_BITS = 43, RF_MOST_SPACES = 1 << 15, RF_MOST_SHARED_OBJECTS = 1 << 20 };
#define RF_SHARED_MEMORY ((uintptr_t)1 << 63)

struct rf_shared_range {
    uintptr_t start, end;
    uintptr_t world; /* address of its start */
    bool writable;
    bool exposed; /* a process that rf does not schedule may use it too */
};

/* What a file, a segment or an anonymous mapping holds. */
struct rf_shared_object {
    uint32_t thread, where; /* that first mapped it */
    size_t size;            /* that was mapped then */
    uint64_t unmapped_in;   /* a bit for each space that has unmapped some of it; spaces share bits */
};

struct rf_sharing {
    uintptr_t space; /* the upper bits of private world addresses */
    struct rf_shared_range *ranges;
    uint32_t count, capacity;
};
extern struct rf_sharing rf_sharing;

/* The world address of an object's first byte, or 0 if there are too many. An identity of 0 makes a new one. */
uintptr_t rf_shared_object(uint64_t identity, struct rf_shared_object first_use);
const struct rf_shared_object *rf_object_at(uintptr_t world);
static inline size_t rf_offset_in_object(uintptr_t world) { return world % ((uintptr_t)1 << RF_OFFSET_BITS); }

void rf_mark_shared(struct rf_shared_range range);
void rf_mark_private(uintptr_t address, size_t size);
void rf_mark_writable(uintptr_t address, size_t size, bool writable);

const struct rf_shared_range *rf_find_range(uintptr_t address);
static inline const struct rf_shared_range *rf_range_of(uintptr_t address) {
    return RF_UNLIKELY(rf_sharing.count) ? rf_find_range(address) : NULL;
}

/* Whether this process can have reached a shared byte at no other address. */
bool rf_is_only_mapping(uintptr_t address);

static inline bool rf_is_exposed(const volatile void *address) {
    const struct rf_shared_range *range = rf_range_of((uintptr_t)address);
    return range && range->exposed;
}

static inline uintptr_t rf_world_address(uintptr_t address) {
    const struct rf_shared_range *range = rf_range_of(address);
    return range ? range->world + (address - range->start) : address | rf_sharing.space;
}

/* Where this process has a byte, writable if it can be; 0 if it has none. */
uintptr_t rf_find_local(uintptr_t world);
static inline uintptr_t rf_local_address(uintptr_t world) {
    uintptr_t address = world ^ rf_sharing.space;
    return RF_LIKELY(!(address >> RF_ADDRESS_BITS)) ? address : rf_find_local(world);
}

#endif
