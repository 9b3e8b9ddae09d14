/* The shadow against a detector that remembers every access to every byte: the first race of an execution is never
 * missed, and no race is ever made up. */
#include "../base/unit.h"

#include "memory/race.h"
#include "model/location.h"

enum { THREADS = 6, LOCKS = 3, BYTES = 48, STEPS = 400 };

/* Across the end of a page. The shadow never touches the memory itself. */
static const uintptr_t start = 7 * RF_PAGE - BYTES / 2;

struct access {
    uint32_t thread, time;
    enum rf_access_class class;
    uint64_t bytes;
};

static struct execution {
    struct rf_view views[THREADS];
    struct rf_stamp locks[LOCKS];
    uint32_t knows[THREADS][THREADS], lock_knows[LOCKS][THREADS];
    struct access accesses[STEPS + 1]; /* by where, from 1; the last is being made */
    uint32_t count, reports;
    bool raced;
} x;

static bool races(const struct access *earlier, const struct access *later) {
    bool writes = (earlier->class | later->class) & RF_PLAIN_WRITE;
    bool plain = earlier->class <= RF_PLAIN_WRITE || later->class <= RF_PLAIN_WRITE;
    return earlier->bytes & later->bytes && writes && plain && x.knows[later->thread][earlier->thread] < earlier->time;
}

static bool check_report(const struct rf_race *race) {
    const struct access *earlier = &x.accesses[rf_cell_where(race->earlier)], *later = &x.accesses[x.count];
    assert_int_equal(rf_cell_where(race->later), x.count);
    assert_true(races(earlier, later));
    assert_true((earlier->bytes & later->bytes) >> (race->address - start) & 1);
    x.reports++;
    return true;
}

static void synchronize(uint32_t t) {
    uint32_t lock = below(LOCKS);
    bool releases = below(2);
    uint32_t *into = releases ? x.lock_knows[lock] : x.knows[t], *from = releases ? x.knows[t] : x.lock_knows[lock];
    for (int i = 0; i < THREADS; i++) into[i] = RF_MAX(into[i], from[i]);
    x.knows[t][t] += releases;
    if (releases)
        rf_release(&x.views[t], &x.locks[lock]);
    else
        rf_acquire(&x.views[t], &x.locks[lock]);
}

static uint64_t bytes_of(uint32_t offset, uint32_t size) { return (((uint64_t)1 << size) - 1) << offset; }

static void forget(uint32_t offset, uint32_t size) {
    rf_shadow_forget(start + offset, size);
    for (uint32_t i = 1; i <= x.count; i++) x.accesses[i].bytes &= ~bytes_of(offset, size);
}

static int first_races, quiet_accesses;

/* Most accesses that would race are skipped, so that the first race comes late, in a full shadow. */
static void access(uint32_t t, enum rf_access_class class, uint32_t offset, uint32_t size, bool frees) {
    struct access access = {t, x.knows[t][t], class, bytes_of(offset, size)};
    bool racy = false;
    for (uint32_t i = 1; i <= x.count; i++) racy |= races(&x.accesses[i], &access);
    if (racy && below(40)) return;
    x.accesses[++x.count] = access;
    x.reports = 0;
    if (frees) {
        rf_check_last_write(&x.views[t], start + offset, size, x.count);
        forget(offset, size);
    } else {
        rf_record_access(&x.views[t], start + offset, size, class, x.count);
    }
    if (x.raced) return;
    assert_int_equal(x.reports != 0, racy);
    ++*(racy ? &first_races : &quiet_accesses);
    x.raced = racy;
}

/* Nothing is cleared in between, so each execution also meets the cells that earlier ones left. */
static void execute(void) {
    uint32_t threads = 2 + below(THREADS - 1), classes = below(2) ? RF_ACCESS_CLASSES : RF_PLAIN_WRITE + 1;
    uint32_t syncs = 2 + below(8), reads = below(3);
    bool packs = !below(20);
    x = (struct execution){0};
    rf_shadow_begin(rf_epochs_begin(false));
    for (uint32_t t = 0; t < threads; t++) {
        rf_view_init(&x.views[t], t);
        x.knows[t][t] = 1;
    }
    for (int step = 0; step < STEPS; step++) {
        uint32_t t = below(threads),
                 size = below(6)   ? 1U << below(4)
                        : below(2) ? 1 + below(20)
                                   : BYTES - below(17),
                 offset = below(BYTES - size + 1);
        if (below(2)) offset -= offset % size;
        if (packs && !below(4)) rf_shadow_move_hand();
        if (!below(syncs))
            synchronize(t);
        else if (!below(100))
            access(t, RF_PLAIN_WRITE, offset & ~7U, rf_align_up(size, 8), true);
        else if (!below(200))
            rf_location(start + offset); /* as a lock or a scheduling point does */
        else
            access(t, below(classes) & (below(3) < reads ? RF_ATOMIC_READ : ~0U), offset, size, false);
    }
}

TEST(the_shadow_agrees_with_a_full_history) {
    rf_shadow_init();
    rf_locations_init();
    rf_on_race = check_report;
    for (int round = 0; round < 6000; round++) execute();
    assert_true(first_races > 3000 && quiet_accesses > 30 * first_races);
}

TEST(readers_of_several_fields_do_not_fill_a_word) {
    struct rf_view views[2];
    rf_epochs_begin(false);
    for (uint32_t t = 0; t < 2; t++) rf_view_init(&views[t], t);
    for (uint32_t i = 0; i < 100000; i++) {
        rf_record_access(&views[i / 8 % 2], start + i % 8, 1, RF_PLAIN_READ, 1 + i % 8);
        rf_next_epoch(&views[i / 8 % 2]);
    }
    assert_in_range(rf_word_of(rf_cells(start))->lists[RF_PLAIN_READ].count, 16, 64);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_shadow_agrees_with_a_full_history),
                                       cmocka_unit_test(readers_of_several_fields_do_not_fill_a_word)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
