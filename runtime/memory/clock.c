/* clock.c: see clock.h. */
#include "memory/clock.h"

#include <string.h>

RF_WORLD struct rf_epochs rf_epochs;

/* The first unused epoch. It survives a rewind, as the shadow does. */
static RF_WORKER uint32_t *unused_epoch;

bool rf_epochs_begin(bool ignores_chance) {
    if (!unused_epoch) unused_epoch = rf_shadow_alloc(sizeof *unused_epoch);
    bool restart = *unused_epoch > UINT32_MAX / 4;
    if (restart || !*unused_epoch) *unused_epoch = RF_EPOCH_BLOCK;
    rf_epochs = (struct rf_epochs){.base = *unused_epoch, .blocks = 1, .ignores_chance = ignores_chance};
    *unused_epoch += RF_EPOCH_BLOCK;
    return restart;
}

void rf_epochs_account(void) {
    if (unused_epoch) *unused_epoch = rf_epochs.base + rf_epochs.blocks * RF_EPOCH_BLOCK;
}

static void start_epoch(struct rf_view *view, uint32_t epoch) {
    if (epoch % RF_EPOCH_BLOCK == 0) {
        epoch = rf_epochs.base + rf_epochs.blocks * RF_EPOCH_BLOCK;
        if (epoch > UINT32_MAX - 2 * RF_EPOCH_BLOCK) rf_out_of_memory("the clocks of one execution");
        RF_RESERVE(rf_epochs.owner, rf_epochs.blocks, rf_epochs.owner_capacity);
        rf_epochs.owner[rf_epochs.blocks++] = view->now.thread;
        rf_epochs_account();
    }
    view->now.epoch = epoch;
}

void rf_next_epoch(struct rf_view *view) { start_epoch(view, view->now.epoch + 1); }

void rf_view_init(struct rf_view *view, uint32_t thread) {
    *view = (struct rf_view){.now.thread = thread, .busy = true};
    start_epoch(view, 0);
}

void rf_view_destroy(struct rf_view *view) {
    rf_stamp_clear(&view->now);
    rf_stamp_clear(&view->fenced);
    rf_stamp_clear(&view->acquirable);
    rf_stamp_clear(&view->glimpsed);
}

static size_t clock_bytes(uint32_t capacity) { return sizeof(struct rf_clock) + capacity * sizeof(uint32_t); }

void rf_clock_free(struct rf_clock *clock) { rf_give_back(clock, clock_bytes(clock->capacity)); }

/* Gives `*owner` a clock of its own with at least `size` entries. */
static struct rf_clock *writable(struct rf_clock **owner, uint32_t size) {
    struct rf_clock *clock = *owner;
    if (!clock || clock->references > 1 || clock->capacity < size) {
        uint32_t capacity = 5, old_size = clock ? clock->size : 0; /* capacities that fill rf_borrow's blocks */
        while (capacity < size || capacity < old_size) capacity = 2 * capacity + 3;
        struct rf_clock *copy = rf_borrow(clock_bytes(capacity));
        *copy = (struct rf_clock){.references = 1, .size = old_size, .capacity = capacity};
        if (clock) memcpy(copy->at, clock->at, old_size * sizeof(uint32_t));
        rf_clock_drop(clock);
        *owner = clock = copy;
    }
    clock->size = RF_MAX(clock->size, size);
    return clock;
}

static void learn(struct rf_clock **owner, const struct rf_stamp *stamp) {
    const struct rf_clock *from = stamp->clock == *owner ? NULL : stamp->clock;
    uint32_t size = from ? from->size : 0;
    uint32_t *restrict at = writable(owner, RF_MAX(size, stamp->thread + 1))->at;
    for (uint32_t i = 0; i < size; i++) at[i] = RF_MAX(at[i], from->at[i]);
    at[stamp->thread] = RF_MAX(at[stamp->thread], stamp->epoch);
}

static bool within(const struct rf_clock *small, const struct rf_clock *large) {
    if (!small || small == large) return true;
    if (small->size > large->size) return false;
    bool exceeds = false;
    for (uint32_t i = 0; i < small->size; i++) exceeds |= small->at[i] > large->at[i];
    return !exceeds;
}

static bool covers(const struct rf_stamp *large, const struct rf_stamp *small) {
    return small->epoch ? rf_knows(large, small->thread, small->epoch) : !small->clock || small->clock == large->clock;
}

bool rf_stamp_covers(const struct rf_stamp *large, const struct rf_stamp *small) {
    if (covers(large, small)) return true;
    for (uint32_t thread = 0; !small->epoch && thread < small->clock->size; thread++)
        if (!rf_knows(large, thread, small->clock->at[thread])) return false;
    return !small->epoch;
}

void rf_acquire(struct rf_view *view, const struct rf_stamp *stamp) {
    if (covers(&view->now, stamp)) return;
    if (!stamp->epoch && within(view->now.clock, stamp->clock)) {
        /* The threads that leave a barrier share one clock. */
        rf_clock_drop(view->now.clock);
        view->now.clock = rf_clock_share(stamp->clock);
    } else {
        learn(&view->now.clock, stamp);
    }
}

void rf_stamp_join(struct rf_stamp *into, const struct rf_stamp *from) {
    if (covers(from, into)) {
        rf_stamp_copy(into, from);
    } else if (!covers(into, from)) {
        learn(&into->clock, from);
        if (into->epoch) learn(&into->clock, &(struct rf_stamp){NULL, into->thread, into->epoch});
        into->thread = into->epoch = 0;
    }
}
