/* The runtime's allocators give zeroed, aligned memory that nobody else has, and say when there is none. */
#include "unit.h"

#include "base/arena.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(an_arena_gives_its_last_byte_and_no_more) {
    _Alignas(16) char room[40];
    struct rf_arena arena = {room, room + sizeof room};
    assert_null(rf_arena_take(&arena, SIZE_MAX));
    assert_ptr_equal(rf_arena_take(&arena, 1), room);
    assert_ptr_equal(rf_arena_take(&arena, 16), room + 16);
    assert_null(rf_arena_take(&arena, 9));
    assert_ptr_equal(rf_arena_take(&arena, 7), room + 32);
    assert_null(rf_arena_take(&arena, 1));
}

TEST(borrowed_blocks_are_zeroed_disjoint_and_used_again) {
    enum { SLOTS = 200, LARGEST = 4096 };
    struct {
        char *block;
        size_t size;
    } slots[SLOTS] = {0};
    uintptr_t start = rf_alloc_top();
    for (int round = 0; round < 50000; round++) {
        uint32_t i = below(SLOTS);
        if (slots[i].block) {
            assert_true(is_filled(slots[i].block, slots[i].size, i + 1));
            rf_give_back(slots[i].block, slots[i].size);
        }
        slots[i].size = 1 + below(LARGEST >> below(10));
        slots[i].block = rf_borrow(slots[i].size);
        assert_int_equal((uintptr_t)slots[i].block % 16, 0);
        assert_true(is_filled(slots[i].block, slots[i].size, 0));
        memset(slots[i].block, (int)i + 1, slots[i].size);
    }
    assert_in_range(rf_alloc_top() - start, 1, 2 * SLOTS * LARGEST);
}

TEST(a_growing_array_keeps_its_elements_and_zeroes_the_rest) {
    uint32_t *array = NULL, capacity = 0, count = 0;
    for (uint32_t at = 0; at < 1000000; at += 1 + below(3 * at + 1)) {
        RF_RESERVE(array, at, capacity);
        assert_true(at < capacity);
        assert_true(is_filled(array + count, (capacity - count) * sizeof *array, 0));
        for (; count <= at; count++) array[count] = ~count;
    }
    for (uint32_t at = 0; at < count; at++) assert_int_equal(array[at], ~at);
}

TEST(each_lifetime_has_its_own_zone) {
    enum { SIZE = 3 << 20 };
    const struct {
        void *block;
        enum rf_zone zone;
    } blocks[] = {{rf_alloc(SIZE), RF_ZONE_EXECUTION},
                  {rf_worker_alloc(SIZE), RF_ZONE_WORKER},
                  {rf_keep(SIZE), RF_ZONE_CAMPAIGN}};
    for (size_t i = 0; i < RF_COUNT(blocks); i++) {
        assert_true(rf_in_zone((uintptr_t)blocks[i].block, blocks[i].zone));
        assert_true(is_filled(blocks[i].block, SIZE, 0));
    }
    assert_int_equal((uintptr_t)blocks[1].block % RF_PAGE, 0);
}

TEST(only_kept_memory_outlives_a_forked_execution) {
    int *kept = rf_keep(sizeof *kept), *own = rf_worker_alloc(sizeof *own), *brief = rf_alloc(sizeof *brief);
    pid_t child = fork();
    if (!child) {
        *kept = *own = *brief = 1;
        _exit(0);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_true(*kept && !*own && !*brief);
}

TEST(a_zone_neither_outgrows_its_place_nor_maps_over_the_program) {
    uintptr_t start = rf_zone_end(RF_ZONE_STACKS);
    assert_false(rf_zone_extend(RF_ZONE_STACKS, RF_ZONE(RF_ZONE_STACKS) + RF_ZONE_SIZE + 1));
    char *page = mmap((void *)start, RF_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    assert_ptr_equal(page, start);
    *page = 1;
    assert_false(rf_zone_extend(RF_ZONE_STACKS, start + 1));
    assert_int_equal(*page, 1);
    assert_int_equal(munmap(page, RF_PAGE), 0);
    assert_true(rf_zone_extend(RF_ZONE_STACKS, start + 1));
    assert_true(rf_zone_end(RF_ZONE_STACKS) > start);
}

static jmp_buf escape;
static const char *lacking;

static void note_lack(const char *what) {
    lacking = what;
    longjmp(escape, 1);
}

TEST(running_out_is_reported) {
    rf_out_of_memory = note_lack;
    if (!setjmp(escape)) rf_keep(RF_KEEP_DEFAULT);
    assert_string_equal(lacking, "the search");
    if (!setjmp(escape)) rf_worker_alloc(RF_ZONE_SIZE);
    assert_string_equal(lacking, "shadow memory and the snapshot");
    if (!setjmp(escape)) rf_grow(NULL, 1, UINT32_MAX, &(uint32_t){0});
    assert_string_equal(lacking, "the state of one execution");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arena_gives_its_last_byte_and_no_more),
        cmocka_unit_test(borrowed_blocks_are_zeroed_disjoint_and_used_again),
        cmocka_unit_test(a_growing_array_keeps_its_elements_and_zeroes_the_rest),
        cmocka_unit_test(each_lifetime_has_its_own_zone),
        cmocka_unit_test(only_kept_memory_outlives_a_forked_execution),
        cmocka_unit_test(a_zone_neither_outgrows_its_place_nor_maps_over_the_program),
        cmocka_unit_test(running_out_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
