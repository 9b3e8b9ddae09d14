/* Shared, lazily joined clocks know exactly what plain vector clocks know. */
#include "../base/unit.h"

#include "memory/clock.h"

enum { THREADS = 40, FARTHEST = 70, STAMPS = 6 };

typedef uint32_t vector[THREADS];

static struct rf_view views[THREADS];
static struct rf_stamp stamps[STAMPS];
static vector view_vectors[THREADS], stamp_vectors[STAMPS];

/* Thread t has the id t * spread, so that a few make a tall tree. */
static uint32_t spread = 1;

static void join(vector into, const vector from) {
    for (int t = 0; t < THREADS; t++) into[t] = RF_MAX(into[t], from[t]);
}

static void assert_same(const struct rf_stamp *stamp, const vector known) {
    for (uint32_t t = 0; t < THREADS; t++)
        if ((known[t] && !rf_knows(stamp, t * spread, known[t])) || rf_knows(stamp, t * spread, known[t] + 1))
            fail_msg("a stamp is wrong about thread %u", t);
}

static void note_epoch(uint32_t t) {
    uint32_t epoch = views[t].now.epoch;
    assert_true(epoch > view_vectors[t][t] && epoch > rf_epochs.base);
    assert_int_equal(rf_epoch_owner(epoch), t * spread);
    view_vectors[t][t] = epoch;
}

static void act(uint32_t t) {
    uint32_t s = below(STAMPS), other = (s + 1 + below(STAMPS - 1)) % STAMPS;
    switch (below(10)) {
    case 0:
        rf_stamp_clear(&stamps[s]);
        memset(stamp_vectors[s], 0, sizeof(vector));
        break;
    case 1:
        rf_stamp_copy(&stamps[s], &stamps[other]);
        memcpy(stamp_vectors[s], stamp_vectors[other], sizeof(vector));
        break;
    case 2:
        rf_stamp_join(&stamps[s], &stamps[other]);
        join(stamp_vectors[s], stamp_vectors[other]);
        break;
    case 3 ... 6:
        rf_acquire(&views[t], &stamps[s]);
        join(view_vectors[t], stamp_vectors[s]);
        break;
    default:
        rf_release(&views[t], &stamps[s]);
        join(stamp_vectors[s], view_vectors[t]);
        note_epoch(t);
    }
}

static void run(uint32_t threads, int steps) {
    rf_epochs_begin(false);
    memset(view_vectors, 0, sizeof view_vectors);
    memset(stamp_vectors, 0, sizeof stamp_vectors);
    for (uint32_t t = 0; t < threads; t++) {
        rf_view_init(&views[t], t * spread);
        note_epoch(t);
    }
    while (steps--) {
        act(below(threads));
        for (uint32_t t = 0; t < threads; t++) assert_same(&views[t].now, view_vectors[t]);
        for (int s = 0; s < STAMPS; s++) assert_same(&stamps[s], stamp_vectors[s]);
        uint32_t t = below(threads), s = below(STAMPS);
        vector both = {0};
        join(both, view_vectors[t]);
        join(both, stamp_vectors[s]);
        assert_int_equal(rf_stamp_covers(&views[t].now, &stamps[s]), !memcmp(both, view_vectors[t], sizeof both));
    }
    for (uint32_t t = 0; t < threads; t++) rf_view_destroy(&views[t]);
    for (int s = 0; s < STAMPS; s++) rf_stamp_clear(&stamps[s]);
}

TEST(clocks_agree_with_vectors) {
    for (int round = 0; round < 300; round++) {
        spread = below(2) ? 1 : 1 + below(FARTHEST);
        run(1 + below(round % 4 ? 5 : THREADS), 300);
    }
}

TEST(dropped_clocks_are_used_again) {
    enum { STEPS = 40000 };
    uintptr_t start = rf_alloc_top();
    for (spread = 1; spread < FARTHEST; spread *= 64) run(8, STEPS);
    assert_in_range(rf_alloc_top() - start, 0, STEPS); /* a leaked clock would cost 32 bytes or more */
}

TEST(epochs_start_over_before_they_overflow) {
    uint32_t last = 0;
    while (!rf_epochs_begin(false)) {
        if (rf_epochs.base <= last) fail_msg("the epochs fell without a word");
        last = rf_epochs.base;
    }
    assert_true(rf_epochs.base && rf_epochs.base < last);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clocks_agree_with_vectors),
        cmocka_unit_test(dropped_clocks_are_used_again),
        cmocka_unit_test(epochs_start_over_before_they_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
