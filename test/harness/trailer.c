/* The trailer of a fuzzer's input. The argument is the folder of the fixtures. */
#include "harness/fuzzer/trailer.h"
#include "supervisor/support/files.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char *fixtures;
static uint8_t input[2 * RF_LONGEST_TRAILER];

static struct rf_trailer fullest(void) {
    struct rf_trailer trailer = {
        .seed = UINT64_MAX, .abstract.count = RF_MAX_CONSTRAINTS, .point_count = RF_TRAILER_POINTS};
    for (uint64_t i = 0; i < RF_MAX_CONSTRAINTS; i++)
        trailer.abstract.constraints[i] = (struct rf_constraint){rf_mix(i), rf_mix(i + 20), rf_mix(i + 40), i % 2};
    for (uint64_t i = 0; i < RF_TRAILER_POINTS; i++) trailer.points[i] = rf_mix(i + 60);
    return trailer;
}

static void the_fixture_opens(void **state) {
    (void)state;
    struct rf_pool pool = {0};
    struct rf_bytes file;
    struct rf_trailer trailer;
    assert_int_equal(rf_load_file(&pool, rf_path_join(&pool, fixtures, "format-1.trailer"), 1000, &file), 0);
    size_t size = file.size;
    assert_int_equal(rf_trailer_take((const uint8_t *)file.data, &size, &trailer), RF_TRAILER_READ);
    assert_int_equal(size, strlen("two\nlines\n"));
    assert_true(trailer.is_version_1);
    assert_int_equal(trailer.seed, 0x0123456789abcdef);
    assert_int_equal(trailer.abstract.count, 2);
    const struct rf_constraint *first = &trailer.abstract.constraints[0], *second = first + 1;
    assert_true(!first->negative && first->write == 0 && first->read == 2 && first->object == 3);
    assert_true(second->negative && second->write == 4 && second->read == 5 && second->object == UINT64_MAX);
    assert_int_equal(trailer.point_count, 1);
    assert_int_equal(trailer.points[0], 7);
    rf_pool_empty(&pool);
}

static void the_fullest_comes_back(void **state) {
    (void)state;
    struct rf_trailer written = fullest(), read;
    for (size_t payload = 0; payload < 3; payload++) {
        size_t size = rf_trailer_append(memset(input, '\n', payload), payload, &written);
        assert_int_equal(size, payload + rf_trailer_size(&written));
        assert_int_equal(rf_trailer_take(input, &size, &read), RF_TRAILER_READ);
        assert_int_equal(size, payload);
        assert_int_equal(read.seed, written.seed);
        assert_int_equal(read.abstract.count, RF_MAX_CONSTRAINTS);
        assert_memory_equal(&read.abstract.constraints[15], &written.abstract.constraints[15],
                            3 * sizeof(uint64_t) + 1);
        assert_memory_equal(read.points, written.points, sizeof read.points);
    }
}

static void assert_all_payload(size_t size) {
    struct rf_trailer trailer;
    size_t payload = size;
    assert_int_equal(rf_trailer_take(input, &payload, &trailer), RF_TRAILER_ABSENT);
    assert_int_equal(payload, size);
    assert_true(!trailer.seed && !trailer.abstract.count && !trailer.point_count);
}

static void a_damaged_one_is_payload(void **state) {
    (void)state;
    struct rf_trailer trailer = fullest();
    size_t size = rf_trailer_append(input, 0, &trailer);
    for (size_t i = 0; i < size; i++) {
        assert_all_payload(i);
        input[i] ^= 1;
        assert_all_payload(size);
        input[i] ^= 1;
    }
}

static void a_newer_one_is_left_out_of_the_payload(void **state) {
    (void)state;
    static const char line[] = "\nrf-trailer 3 anything at all";
    size_t size = (size_t)sprintf((char *)input, "abc%s sum=%08x\n", line, (uint32_t)rf_hash_bytes(line, strlen(line)));
    struct rf_trailer trailer;
    assert_int_equal(rf_trailer_take(input, &size, &trailer), RF_TRAILER_UNKNOWN);
    assert_int_equal(size, 3);
}

int main(int argc, char **argv) {
    fixtures = argv[argc - 1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fixture_opens),
        cmocka_unit_test(the_fullest_comes_back),
        cmocka_unit_test(a_damaged_one_is_payload),
        cmocka_unit_test(a_newer_one_is_left_out_of_the_payload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
