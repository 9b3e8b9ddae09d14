/* accesses.c: see accesses.h. */
#include "diagnose/accesses.h"
#include "base/arena.h"
#include "base/table.h"
#include "memory/clock.h"

enum { STRETCHES_KEPT = 1024 };

/* Bytes that were touched between the same two steps. */
struct stretch {
    uintptr_t low, high;
    uint32_t epoch, position;
};

struct ring {
    struct stretch *stretches;
    uint64_t count;
    uint32_t capacity;
};

static RF_WORLD struct rf_table rings;

static uint64_t key_of(uint32_t epoch, uint32_t where) { return (uint64_t)(rf_epoch_owner(epoch) + 1) << 32 | where; }

void rf_remember_access(uint32_t epoch, uint32_t where, uintptr_t address, size_t size, uint32_t position) {
    uint64_t key = key_of(epoch, where);
    struct ring *ring = (struct ring *)rf_table_get(&rings, key);
    if (!ring) rf_table_put(&rings, key, (uintptr_t)(ring = rf_alloc(sizeof *ring)));
    struct stretch *last = ring->count ? &ring->stretches[(ring->count - 1) % STRETCHES_KEPT] : NULL;
    if (last && last->epoch == epoch && last->position == position && address <= last->high &&
        address + size >= last->low) {
        last->low = RF_MIN(last->low, address);
        last->high = RF_MAX(last->high, address + size);
        return;
    }
    uint32_t at = ring->count++ % STRETCHES_KEPT;
    RF_RESERVE(ring->stretches, at, ring->capacity);
    ring->stretches[at] = (struct stretch){address, address + size, epoch, position};
}

bool rf_recall_access(uint32_t epoch, uint32_t where, uintptr_t address, uint32_t *position) {
    const struct ring *ring = (const struct ring *)rf_table_get(&rings, key_of(epoch, where));
    for (uint64_t age = 1; ring && age <= RF_MIN(ring->count, (uint64_t)STRETCHES_KEPT); age++) {
        const struct stretch *stretch = &ring->stretches[(ring->count - age) % STRETCHES_KEPT];
        if (stretch->epoch != epoch || address < stretch->low || address >= stretch->high) continue;
        *position = stretch->position;
        return true;
    }
    return false;
}
