/* clock.h: happens-before, as vector clocks.
 *
 * Invariant: a thread's time is cut into epochs, each ended by one release, so whoever knows an epoch knows all that
 * its thread knew by then. Epoch numbers rise over the life of the process: one below `rf_epochs.base` belongs to an
 * earlier execution, which spares clearing the shadow.
 */
#ifndef RF_MEMORY_CLOCK_H
#define RF_MEMORY_CLOCK_H

#include "memory/vector.h"

/* What a release passes on: a clock, and one epoch more unless `epoch` is 0. All zero is nothing. */
struct rf_stamp {
    struct rf_clock *clock;
    uint32_t thread, epoch;
};

/* One thread's place in happens-before. */
struct rf_view {
    struct rf_stamp now;
    struct rf_stamp fenced;     /* at its latest release fence */
    struct rf_stamp acquirable; /* what its relaxed reads leave to its next acquire fence */
    struct rf_stamp glimpsed;   /* what its latest such read left, and of which atomic */
    uintptr_t glimpsed_at;
    struct rf_stamp published; /* at its latest atomic release, until library code has been told */

    uint32_t barriers; /* its calls so far that empty the store buffer; see model/seq_cst.h */
    bool busy;         /* it has done something else since its latest atomic operation */
};

enum { RF_EPOCH_BLOCK = 16 };

struct rf_epochs {
    uint32_t base;   /* belongs to no thread */
    uint32_t *owner; /* by block */

    uint32_t blocks, owner_capacity;
    bool ignores_chance; /* see rf_acquire_by_chance */
};
extern struct rf_epochs rf_epochs;

/* Starts an execution's epochs; true if the numbers start over, so that the shadow must be cleared. */
bool rf_epochs_begin(bool ignores_chance);

/* Keeps later executions clear of the numbers used so far, also of those that other processes have taken. */
void rf_epochs_account(void);

static inline uint32_t rf_epoch_owner(uint32_t epoch) {
    return rf_epochs.owner[(epoch - rf_epochs.base) / RF_EPOCH_BLOCK];
}

static inline bool rf_knows(const struct rf_stamp *stamp, uint32_t thread, uint32_t epoch) {
    return (stamp->thread == thread && stamp->epoch >= epoch) || rf_clock_at(stamp->clock, thread) >= epoch;
}

static inline bool rf_stamp_is_empty(const struct rf_stamp *stamp) { return !stamp->epoch && !stamp->clock; }

static inline void rf_stamp_clear(struct rf_stamp *stamp) {
    rf_clock_drop(stamp->clock);
    *stamp = (struct rf_stamp){0};
}

static inline void rf_stamp_copy(struct rf_stamp *into, const struct rf_stamp *from) {
    rf_clock_share(from->clock);
    rf_clock_drop(into->clock);
    *into = *from;
}

/* Whether `large` is known to hold all that `small` does. */
bool rf_stamp_covers(const struct rf_stamp *large, const struct rf_stamp *small);
void rf_stamp_join(struct rf_stamp *into, const struct rf_stamp *from);

void rf_view_init(struct rf_view *view, uint32_t thread);
void rf_view_destroy(struct rf_view *view);
void rf_next_epoch(struct rf_view *view);
void rf_acquire(struct rf_view *view, const struct rf_stamp *stamp);

/* For an edge that another schedule need not have, such as the order of two critical sections. */
static inline void rf_acquire_by_chance(struct rf_view *view, const struct rf_stamp *stamp) {
    if (RF_LIKELY(!rf_epochs.ignores_chance)) rf_acquire(view, stamp);
}

static inline bool rf_has_glimpse(const struct rf_view *view) { return !rf_stamp_covers(&view->now, &view->glimpsed); }

static inline void rf_release(struct rf_view *view, struct rf_stamp *into) {
    rf_stamp_join(into, &view->now);
    rf_next_epoch(view);
}

#endif
