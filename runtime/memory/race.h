/* race.h: happens-before race detection, at byte precision.
 *
 * Invariant: an access is dropped from the shadow only when a later one that races with no less takes its place, so
 * the first race of an execution is never missed.
 */
#ifndef RF_MEMORY_RACE_H
#define RF_MEMORY_RACE_H

#include "memory/shadow.h"

struct rf_race {
    uintptr_t address;       /* the first byte in common */
    uint64_t earlier, later; /* cells */
    bool with_allocation;    /* the earlier one stands for the allocation of the block */
};

/* Called for each earlier access that the new one races with; true if the bytes are to count as racy. It may end the
 * execution. */
extern bool (*rf_on_race)(const struct rf_race *race);

/* Checks an access and records it. Returns true if it touched bytes that have raced in this execution. */
bool rf_record_access(const struct rf_view *view, uintptr_t address, size_t size, enum rf_access_class class,
                      uint32_t where);

/* The same for bytes within one expanded word. */
void rf_record_in_word(const struct rf_view *view, struct rf_word *word, uintptr_t address, uint64_t cell);

/* Checks and records a plain access that stays to the side: it neither covers nor displaces any of the others, whose
 * races are then found just as without it. Unless `each_site`, one that repeats such another is left out. */
void rf_record_side_access(const struct rf_view *view, uintptr_t address, size_t size, bool writes, uint32_t where,
                           bool each_site);

/* Checks a write of memory that is about to be forgotten, without making shadow for it. */
void rf_check_last_write(const struct rf_view *view, uintptr_t address, size_t size, uint32_t where);

/* Calls `visit` for each recorded plain access to these bytes. */
void rf_each_access(uintptr_t address, size_t size, void (*visit)(uint64_t cell));

/* The bytes of an access that lie in its first word. */
static inline uint64_t rf_bytes_in_word(uintptr_t address, size_t size) {
    return (size >= 8 ? RF_CELL_BYTES : (1U << size) - 1) << address % 8 & RF_CELL_BYTES;
}

/* Visits what any process has done to the shared memory that this one has between two page boundaries. */
typedef void rf_shared_visitor(void *data, uintptr_t word, uint64_t cell);
void rf_each_shared_access(uintptr_t start, uintptr_t end, rf_shared_visitor *visit, void *data);

#endif
