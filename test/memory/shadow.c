/* Finding, walking and forgetting shadow pages, and the ranges of shared memory. */
#include "../base/unit.h"

#include "memory/sharing.h"
#include "model/history.h"

/* Neighbours, pages that share a line of the cache, and the ends of each level of the tree. */
static const uintptr_t pages[] = {1,       2,       511,           512,       1 + RF_SHADOW_CACHE,
                                  1 << 18, 1 << 27, (1 << 27) + 1, 3UL << 32, (1UL << 35) - 1};

static int set_up(void **state) {
    (void)state;
    rf_shadow_init();
    rf_locations_init();
    return rf_epochs_begin(false);
}

TEST(each_word_keeps_its_cells_until_it_is_forgotten) {
    enum { WORDS = RF_PAGE / 8 };
    static uint64_t expected[RF_COUNT(pages)][WORDS];
    for (uint64_t round = 1; round < 100000; round++) {
        uint32_t page = below(RF_COUNT(pages)), word = below(WORDS);
        uintptr_t address = pages[page] * RF_PAGE + 8 * word;
        assert_int_equal(*rf_cells(address + below(8)), expected[page][word]);
        *rf_cells(address) = expected[page][word] = round;
        if (below(300)) continue;
        uint32_t first = below(2) ? 0 : word, count = below(2) ? WORDS - first : below(WORDS - first);
        rf_shadow_forget(pages[page] * RF_PAGE + 8 * first, 8 * count);
        memset(&expected[page][first], 0, count * sizeof(uint64_t));
    }
    rf_shadow_begin(true);
    for (size_t i = 0; i < RF_COUNT(pages); i++) assert_true(is_filled(rf_cells(pages[i] * RF_PAGE), 2 * RF_PAGE, 0));
}

TEST(a_walk_meets_the_pages_that_have_shadow) {
    rf_shadow_forget(0, (uintptr_t)1 << 47);
    for (size_t i = 0; i < RF_COUNT(pages); i += 2) rf_cells(pages[i] * RF_PAGE);
    uintptr_t address = 0;
    for (size_t i = 0; i < RF_COUNT(pages); i += 2, address += RF_PAGE) {
        assert_false(rf_shadow_next_page(&(uintptr_t){address}, pages[i] * RF_PAGE));
        assert_true(rf_shadow_next_page(&address, UINTPTR_MAX));
        assert_int_equal(address, pages[i] * RF_PAGE);
    }
    assert_false(rf_shadow_next_page(&address, UINTPTR_MAX));
}

TEST(a_location_lasts_until_its_memory_is_forgotten) {
    uintptr_t address = 9 * RF_PAGE;
    rf_location(address)->arrivals = 1;
    rf_location(address + 4)->arrivals = 2;
    rf_location(address + 8)->arrivals = 3;
    assert_int_equal(rf_location(address)->arrivals, 1);
    rf_shadow_forget(address, 8);
    assert_int_equal(rf_location(address + 4)->arrivals, 0);
    assert_int_equal(rf_location(address + 8)->arrivals, 3);
}

static void pack_all(void) {
    for (int move = 0; move < 1000; move++) rf_shadow_move_hand();
}

TEST(packed_pages_come_back_whole_and_take_less_room) {
    enum { COUNT = 20000 };
    static uint64_t atomics[COUNT];
    struct rf_view writer, reader;
    rf_view_init(&writer, 0);
    rf_view_init(&reader, 1);
    rf_acquire(&writer, &reader.now);
    uintptr_t top = rf_alloc_top();
    for (uint32_t i = 0; i < COUNT; i++) {
        struct rf_location *location = rf_location((uintptr_t)&atomics[i]);
        struct rf_atomic store = {&writer, rf_history(location, sizeof *atomics), RF_RELEASE, .writes = true};
        location->rounds = below(UINT32_MAX);
        atomics[i] = (uint64_t)location->rounds << 32 | writer.now.epoch;
        rf_atomic_commit(&store);
        if (i % 1000 == 0) pack_all();
    }
    assert_in_range(rf_alloc_top() - top, 0, 150 * COUNT); /* open, each takes over 500 bytes */
    for (uint32_t i = 0; i < COUNT; i++) {
        struct rf_location *location = rf_location((uintptr_t)&atomics[i]);
        const struct rf_history *history = rf_history(location, sizeof *atomics);
        assert_int_equal(history->count, 2);
        assert_ptr_equal(location->word->cells, rf_cells((uintptr_t)&atomics[i]));
        assert_int_equal((uint64_t)location->rounds << 32 | history->stores[0]->released.epoch, atomics[i]);
        assert_ptr_equal(history->stores[0]->released.clock, writer.now.clock);
    }
    pack_all();
    rf_shadow_forget((uintptr_t)atomics, sizeof atomics);
    assert_int_equal(writer.now.clock->references, 2); /* with `published` */
}

TEST(a_location_in_use_is_not_recycled) {
    struct rf_location *waited_on = rf_location(10 * RF_PAGE);
    waited_on->word->pins++;
    pack_all();
    assert_ptr_equal(rf_location(10 * RF_PAGE), waited_on);
    rf_shadow_forget(10 * RF_PAGE, RF_PAGE);
    assert_ptr_not_equal(rf_location(10 * RF_PAGE), waited_on);
    assert_int_equal(waited_on->address, 10 * RF_PAGE);
}

TEST(shared_ranges_agree_with_a_world_address_for_each_page) {
    enum { PAGES = 40 };
    uintptr_t world[PAGES] = {0};
    for (int round = 0; round < 2000; round++) {
        uintptr_t first = below(PAGES), count = 1 + below(PAGES - first) / (1 + below(4));
        uintptr_t start =
            below(2) ? rf_shared_object(1 + below(3), (struct rf_shared_object){0}) + below(8) * RF_PAGE : 0;
        rf_mark_private(first * RF_PAGE, count * RF_PAGE - below(RF_PAGE));
        if (start)
            rf_mark_shared(
                (struct rf_shared_range){first * RF_PAGE, (first + count) * RF_PAGE, start, .writable = true});
        for (uintptr_t i = 0; i < count; i++) world[first + i] = start ? start + i * RF_PAGE : 0;
        for (uintptr_t page = 0; page < PAGES; page++) {
            uintptr_t offset = below(2) * (RF_PAGE - 1),
                      expected = (world[page] ? world[page] : page * RF_PAGE) + offset;
            assert_int_equal(rf_world_address(page * RF_PAGE + offset), expected);
            assert_int_equal(rf_world_address(rf_local_address(expected)), expected);
        }
    }
    rf_mark_private(0, PAGES * RF_PAGE);
}

TEST(two_mappings_of_one_object_have_one_shadow) {
    uintptr_t world = rf_shared_object(0, (struct rf_shared_object){0}), one = 100 * RF_PAGE, other = 200 * RF_PAGE;
    rf_mark_shared((struct rf_shared_range){one, one + 2 * RF_PAGE, world, .writable = true});
    rf_mark_shared((struct rf_shared_range){other, other + RF_PAGE, world + RF_PAGE, .writable = true});
    assert_ptr_equal(rf_cells(one + RF_PAGE + 12), rf_cells(other + 12));
    assert_ptr_not_equal(rf_cells(one + 12), rf_cells(other + 12));
    rf_mark_private(other, RF_PAGE);
    rf_shadow_drop_shared();
    assert_ptr_not_equal(rf_cells(one + RF_PAGE + 12), rf_cells(other + 12));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_word_keeps_its_cells_until_it_is_forgotten),
        cmocka_unit_test(a_walk_meets_the_pages_that_have_shadow),
        cmocka_unit_test(a_location_lasts_until_its_memory_is_forgotten),
        cmocka_unit_test(packed_pages_come_back_whole_and_take_less_room),
        cmocka_unit_test(a_location_in_use_is_not_recycled),
        cmocka_unit_test(shared_ranges_agree_with_a_world_address_for_each_page),
        cmocka_unit_test(two_mappings_of_one_object_have_one_shadow),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
