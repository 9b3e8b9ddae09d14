/* vector.h: a vector clock, which has an epoch for each thread.
 *
 * A few threads fit one leaf. For more it is a tree, whose versions share every part in which they do not differ, so
 * that handing a lock on costs the logarithm of the number of threads.
 *
 * Invariant: a part with several references is never changed. A null part knows nothing, and one that is lower than its
 * place allows has the first threads of that place.
 */
#ifndef RF_MEMORY_VECTOR_H
#define RF_MEMORY_VECTOR_H

#include "base/arena.h"

enum { RF_LEAF_BITS = 5, RF_LEAF_THREADS = 1 << RF_LEAF_BITS };

struct rf_clock {
    uint32_t references;
    uint8_t size, capacity; /* 0 unless it is a leaf */
    uint8_t height;
    _Alignas(8) uint32_t at[]; /* by thread: its latest known epoch */
};

/* A thread that knew all of a tree by the end of this epoch. */
struct rf_witness {
    uint32_t thread, epoch;
};

uint32_t rf_tree_clock_at(const struct rf_clock *clock, uint32_t thread);
static inline uint32_t rf_clock_at(const struct rf_clock *clock, uint32_t thread) {
    if (!clock) return 0;
    return thread < clock->size ? clock->at[thread] : RF_UNLIKELY(clock->height) ? rf_tree_clock_at(clock, thread) : 0;
}

static inline struct rf_clock *rf_clock_share(struct rf_clock *clock) {
    if (clock) clock->references++;
    return clock;
}

void rf_clock_free(struct rf_clock *clock);
static inline void rf_clock_drop(struct rf_clock *clock) {
    if (clock && !--clock->references) rf_clock_free(clock);
}

/* These change or replace the clock at `owner`. */
void rf_clock_raise(struct rf_clock **owner, uint32_t thread, uint32_t epoch);
void rf_clock_join(struct rf_clock **owner, struct rf_clock *from);

/* Whether no entry exceeds that of `large`, or for one thread the epoch that is given instead. */
bool rf_clock_is_within(const struct rf_clock *small, const struct rf_clock *large, uint32_t thread, uint32_t epoch);

/* Of a tree. Its epoch is 0 if there is none, as after any change. */
struct rf_witness *rf_witness_of(struct rf_clock *tree);

#endif
