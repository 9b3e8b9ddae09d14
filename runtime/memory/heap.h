/* heap.h: the program's heap.
 *
 * Invariant: a block's address depends only on the allocations before it, and memory above the tops is zero, so that
 * undoing an execution is clearing what it added. A freed block waits in quarantine before it is used again.
 */
#ifndef RF_MEMORY_HEAP_H
#define RF_MEMORY_HEAP_H

#include "base/arena.h"

/* Who did something to a block. */
struct rf_origin {
    uint32_t thread, where;
};

/* What a block's user sees of it is [address, address + size). */
struct rf_block {
    uintptr_t address;
    size_t size;
    struct rf_origin allocated, freed;
    bool is_freed;
    bool is_claimed; /* see rf_heap_claim */
    uint32_t epoch;
    uint32_t context; /* see rf_heap_label */
    bool is_exempt;
};

static inline bool rf_heap_owns(uintptr_t address) {
    return rf_in_zone(address, RF_ZONE_HEAP) || rf_in_zone(address, RF_ZONE_LARGE);
}

/* Zeroed memory, or null. */
void *rf_heap_allocate(size_t size, size_t alignment, struct rf_origin origin);
void rf_heap_free(const struct rf_block *block, struct rf_origin origin);

/* Instrumented code has called for this new block itself, in this epoch, or 0 before the first thread. */
void rf_heap_claim(uintptr_t address, uint32_t epoch);

/* For the leak check, of a live block: the calling context of its allocation, and whether it can leak. */
void rf_heap_label(uintptr_t address, uint32_t context, bool is_exempt);

size_t rf_heap_live_count(void);

/* Moves on to the next live block; all zero is before the first. The second passes over the small ones. */
bool rf_heap_next(struct rf_block *block);
bool rf_heap_next_large(struct rf_block *block);

/* Blocks of one class can stand for each other. Large ones have none. */
enum { RF_SIZE_CLASSES = 64, RF_NO_CLASS = RF_SIZE_CLASSES };
unsigned rf_size_class(size_t size);

/* The first frees a block of some class without quarantine, and the second takes the last of those, or is null. */
void rf_heap_set_aside(const struct rf_block *block, struct rf_origin origin);
void *rf_heap_reuse(size_t size, size_t alignment, struct rf_origin origin);
bool rf_heap_would_pass_on(unsigned class, uint32_t thread); /* another thread freed the block that it would take */

/* The block that holds an address of the heap, or else the nearest; false if none is near. */
bool rf_heap_find(uintptr_t address, struct rf_block *block);

/* The first byte of an access to the heap that lies in no live block, or 0. */
uintptr_t rf_heap_first_invalid(uintptr_t address, size_t size, bool writes);

struct rf_heap_tops {
    uintptr_t small, map, large;
};
struct rf_heap_tops rf_heap_tops(void);

/* From now on the blocks that exist keep their pages when freed, so that a snapshot can restore them. */
void rf_heap_pin(void);

#endif
