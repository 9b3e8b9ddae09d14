/* reach.h: which live blocks some memory leads to.
 *
 * Invariant: a block is marked at most once, and until it has been followed it lies on one of the two lists.
 */
#ifndef RF_SCHED_HEAP_REACH_H
#define RF_SCHED_HEAP_REACH_H

#include "base/table.h"
#include "sched/heap/settled.h"

struct rf_reach {
    size_t unmarked;
    struct rf_table marked;
    struct rf_unfollowed {
        struct rf_extent {
            uintptr_t address;
            size_t size;
        } *blocks;
        uint32_t count, capacity;
    } small, large;
    bool (*admits)(const struct rf_block *block); /* or null for all */
};

static inline bool rf_is_marked(const struct rf_reach *reach, const struct rf_block *block) {
    return rf_is_settled(block->address) || rf_table_get(&reach->marked, block->address);
}

/* A value may point into a live block or just past it, and the bits above an address may be a tag. */
void rf_mark(struct rf_reach *reach, uintptr_t value);
void rf_mark_from(struct rf_reach *reach, uintptr_t address, size_t size);

/* For packed structures. Bytes that only look like a pointer are likelier here, so it must be a block's own address. */
void rf_mark_from_unaligned(struct rf_reach *reach, uintptr_t address, size_t size);

/* Gives `take` what is left of a range without the runtime's variables, which point to the heap's ends and to whatever
 * was touched last. */
void rf_outside_runtime(uintptr_t address, size_t size, void (*take)(uintptr_t address, size_t size));

/* Marks all that the marked blocks lead to, and returns whether any block is left. */
bool rf_follow_marks(struct rf_reach *reach);

#endif
