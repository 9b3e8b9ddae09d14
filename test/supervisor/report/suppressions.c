/* Suppression files as people save them, and what each type of rule matches. */
#include "supervisor/formats/suppressions.h"
#include "sample.h"
#include "support.h"

static struct rf_pool *pool;

static void *take(size_t size) { return rf_pool_take(pool, size); }

static bool suppresses(void **state, enum rf_finding_kind kind, const char *file) {
    pool = *state;
    struct rf_suppressions suppressions;
    struct rf_report report = sample_report(take, 0);
    report.verdict.kind = kind;
    assert_null(rf_suppressions_parse(pool, rf_bytes_of(file), &suppressions));
    return rf_suppressions_match(&suppressions, &report);
}

static void patterns_are_those_of_threadsanitizer(void **state) {
    (void)state;
    static const struct {
        const char *pattern, *text;
        bool matches;
    } cases[] = {
        {"oba", "foobar", true},   {"^foo", "foobar", true},   {"^oba", "foobar", false}, {"bar$", "foobar", true},
        {"foo$", "foobar", false}, {"^foo$", "foofoo", false}, {"o$", "foo", true},       {"f*b*r", "foobar", true},
        {"b*f", "foobar", false},  {"^*bar", "foobar", true},  {"f*$", "foobar", true},   {"*", "", false},
        {"oo*ob$", "foob", false}, {"a$b", "a$b", true},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++)
        if (rf_pattern_matches(cases[i].pattern, rf_bytes_of(cases[i].text)) != cases[i].matches)
            fail_msg("%s against %s", cases[i].pattern, cases[i].text);
}

static void functions_files_and_variables_match(void **state) {
    assert_true(suppresses(state, RF_DATA_RACE, "race:sender"));
    assert_true(suppresses(state, RF_DATA_RACE, "race:^send$"));
    assert_true(suppresses(state, RF_DATA_RACE, "race:std::vector<*>::at"));
    assert_true(suppresses(state, RF_DATA_RACE, "race:report/sample.c$"));
    assert_true(suppresses(state, RF_DATA_RACE, "race:^cargo$"));
    assert_false(suppresses(state, RF_DATA_RACE, "race:^gate$"));
}

static void a_type_covers_its_own_kinds(void **state) {
    assert_true(suppresses(state, RF_DATA_RACE, "race_top:^send$"));
    assert_false(suppresses(state, RF_DATA_RACE, "race_top:^sender$"));
    assert_false(suppresses(state, RF_DATA_RACE, "deadlock:*\nmutex:*\nthread:*\nsignal:*\ncalled_from_lib:libz.so"));
    assert_false(suppresses(state, RF_ASSERTION, "race:*"));
    assert_true(suppresses(state, RF_DEADLOCK, "deadlock:sender"));
    assert_true(suppresses(state, RF_SYNC_MISUSE, "mutex:sender"));
    assert_true(suppresses(state, RF_ASSERTION, "assertion:sender"));
}

static void editors_leave_a_file_valid(void **state) {
    assert_true(suppresses(state, RF_DATA_RACE, "\xef\xbb\xbfrace:^sender$\r\n"));
    assert_true(suppresses(state, RF_DATA_RACE, "# why\r\r \t\r  Race : ^sender$  # known\r"));
    assert_false(suppresses(state, RF_DATA_RACE, "# race:sender\nrace:sender#1"));
    assert_false(suppresses(state, RF_DATA_RACE, ""));
}

static void a_bad_line_is_named(void **state) {
    struct rf_suppressions rules;
    assert_mentions(rf_suppressions_parse(*state, rf_bytes_of("\r\n\r\nsender"), &rules), "line 3: expected TYPE:");
    assert_mentions(rf_suppressions_parse(*state, rf_bytes_of("rase:x"), &rules), "line 1: unknown type 'rase'");
    assert_mentions(rf_suppressions_parse(*state, rf_bytes_of("race: "), &rules), "empty");
    assert_mentions(rf_suppressions_parse(*state, (struct rf_bytes){"\xff\xfer\0a\0", 6}, &rules), "UTF-16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        POOL_TEST(patterns_are_those_of_threadsanitizer),
        POOL_TEST(functions_files_and_variables_match),
        POOL_TEST(a_type_covers_its_own_kinds),
        POOL_TEST(editors_leave_a_file_valid),
        POOL_TEST(a_bad_line_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
