/* reach.c: see reach.h. Large blocks are mostly buffers, and go last: the search ends once every block is marked. */
#include "sched/heap/reach.h"
#include "arch/owner.h"

enum { SMALL = 512, WORD = sizeof(uintptr_t) };

static uintptr_t without_tag(uintptr_t value) { return value & (((uintptr_t)1 << RF_ADDRESS_BITS) - 1); }

void rf_mark(struct rf_reach *reach, uintptr_t value) {
    struct rf_block block;
    value = without_tag(value);
    if (!rf_heap_owns(value) || !rf_heap_find(value, &block) || block.is_freed || value - block.address > block.size)
        return;
    if (reach->admits ? !reach->admits(&block) : rf_is_settled(block.address)) return;
    if (rf_table_put(&reach->marked, block.address, true)) return;
    reach->unmarked--;
    struct rf_unfollowed *list = block.size <= SMALL ? &reach->small : &reach->large;
    RF_RESERVE(list->blocks, list->count, list->capacity);
    list->blocks[list->count++] = (struct rf_extent){block.address, block.size};
}

void rf_mark_from(struct rf_reach *reach, uintptr_t address, size_t size) {
    for (uintptr_t at = rf_align_up(address, WORD); at + WORD <= address + size; at += WORD)
        if (RF_UNLIKELY(rf_heap_owns(without_tag(*(const uintptr_t *)at)))) rf_mark(reach, *(const uintptr_t *)at);
}

void rf_outside_runtime(uintptr_t address, size_t size, void (*take)(uintptr_t address, size_t size)) {
    uintptr_t low = (uintptr_t)rf_world_begin, high = rf_align_up((uintptr_t)rf_process_end, WORD),
              end = address + size;
    if (address < low) take(address, RF_MIN(end, low) - address);
    if (end > high) take(RF_MAX(address, high), end - RF_MAX(address, high));
}

void rf_mark_from_unaligned(struct rf_reach *reach, uintptr_t address, size_t size) {
    struct rf_block block;
    for (uintptr_t at = address, value; at + WORD <= address + size; at++) {
        memcpy(&value, (const void *)at, WORD);
        if (rf_heap_owns(value) && rf_heap_find(value, &block) && block.address == value) rf_mark(reach, value);
    }
}

bool rf_follow_marks(struct rf_reach *reach) {
    while (reach->unmarked && (reach->small.count || reach->large.count)) {
        struct rf_unfollowed *list = reach->small.count ? &reach->small : &reach->large;
        struct rf_extent next = list->blocks[--list->count];
        rf_mark_from(reach, next.address, next.size);
    }
    return reach->unmarked;
}
