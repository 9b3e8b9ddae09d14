/* clock.c: see clock.h. */
#include "memory/clock.h"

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

static bool covers(const struct rf_stamp *large, const struct rf_stamp *small) {
    return small->epoch ? rf_knows(large, small->thread, small->epoch) : !small->clock || small->clock == large->clock;
}

/* By the invariant, without looking at its entries. */
static bool knows_witness(const struct rf_stamp *stamp, struct rf_clock *clock) {
    const struct rf_witness *witness = clock && RF_UNLIKELY(clock->height) ? rf_witness_of(clock) : NULL;
    return witness && witness->epoch && rf_knows(stamp, witness->thread, witness->epoch);
}

static void learn(struct rf_stamp *into, const struct rf_stamp *from) {
    if (knows_witness(from, into->clock))
        rf_stamp_copy(into, &(struct rf_stamp){from->clock, into->thread, into->epoch});
    else if (!knows_witness(into, from->clock))
        rf_clock_join(&into->clock, from->clock);
    if (from->epoch) rf_clock_raise(&into->clock, from->thread, from->epoch);
}

bool rf_stamp_covers(const struct rf_stamp *large, const struct rf_stamp *small) {
    return covers(large, small) ||
           (!small->epoch && rf_clock_is_within(small->clock, large->clock, large->thread, large->epoch));
}

void rf_acquire(struct rf_view *view, const struct rf_stamp *stamp) {
    if (covers(&view->now, stamp)) return;
    learn(&view->now, stamp);
    struct rf_clock *clock = view->now.clock;
    if (RF_UNLIKELY(clock->height) && clock->references == 1)
        *rf_witness_of(clock) = (struct rf_witness){view->now.thread, view->now.epoch};
}

void rf_stamp_join(struct rf_stamp *into, const struct rf_stamp *from) {
    if (covers(from, into)) {
        rf_stamp_copy(into, from);
    } else if (!covers(into, from)) {
        learn(into, from);
        if (into->epoch) rf_clock_raise(&into->clock, into->thread, into->epoch);
        into->thread = into->epoch = 0;
    }
}
