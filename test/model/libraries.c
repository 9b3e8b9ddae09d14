/* Library code learns every atomic release, also those of threads that have ended, without a clock kept for each. */
#include "../base/unit.h"

#include "model/history.h"

enum { THREADS = 100 };

static void learns_releases_of_ended_threads(void **state) {
    (void)state;
    static struct rf_view views[THREADS], caller;
    uint32_t epochs[THREADS];
    struct rf_stamp at_end = {0};
    rf_epochs_begin(false);
    rf_view_init(&caller, THREADS);
    for (uint32_t id = 0; id < THREADS; id++) {
        bool follows = id && below(4);
        rf_view_init(&views[id], id);
        if (follows) rf_acquire(&views[id], &at_end);
        epochs[id] = views[id].now.epoch;
        rf_order_relaxed_writes(&views[id]);
        if (id) assert_int_equal(rf_stamp_is_empty(&views[id - 1].published), follows);
        rf_stamp_copy(&at_end, &views[id].now);
        rf_view_destroy(&views[id]);
    }
    assert_true(rf_library_acquire(&caller));
    for (uint32_t id = 0; id < THREADS; id++) assert_true(rf_knows(&caller.now, id, epochs[id]));
    assert_false(rf_knows(&caller.now, THREADS - 1, epochs[THREADS - 1] + 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(learns_releases_of_ended_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
