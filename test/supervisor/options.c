/* Options: their values, their errors, and their trip through a schedule file. */
#include "supervisor/options/options.h"
#include "report/support.h"

static struct rf_options options;

static const char *parse(void **state, const char *text) {
    rf_options_init(&options);
    return rf_options_parse_text(*state, &options, rf_bytes_of(text));
}

static void every_default_is_a_valid_value(void **state) {
    for (const struct rf_option *row = rf_option_table; row->name; row++)
        if (row->initial) assert_null(rf_option_set(*state, &options, row, row->initial));
    assert_null(parse(state, ""));
    assert_int_equal(options.time, 10 * RF_ONE_SECOND);
    assert_int_equal(options.settings.runs, RF_UNLIMITED);
    assert_int_equal(options.settings.max_steps, 100000000);
    assert_int_equal(options.settings.search_memory, 256 << 20);
    assert_true(options.settings.spurious_wakeups && options.shrink && !options.given);
}

static void values_take_units_and_the_last_one_wins(void **state) {
    assert_null(parse(state, "--runs=5 --runs 2.5k --time=1.5 --max-delay=any --timeout=20ms --search-memory=1G "
                             "--shrink=off --strategy=interactive --races=off --keep-going --keep-going=off "
                             "--seed=18446744073709551615"));
    assert_int_equal(options.settings.runs, 2500);
    assert_int_equal(options.time, 1500 * RF_ONE_MS);
    assert_int_equal(options.settings.max_delay, RF_UNLIMITED);
    assert_int_equal(options.settings.timeout, 20 * RF_ONE_MS);
    assert_int_equal(options.settings.search_memory, 1 << 30);
    assert_int_equal(options.settings.strategy, RF_STRATEGY_INTERACTIVE);
    assert_int_equal(options.settings.races, RF_RACES_OFF);
    assert_int_equal(options.settings.seed, UINT64_MAX);
    assert_false(options.shrink || options.keep_going);
    assert_true(rf_option_given(&options, "runs") && !rf_option_given(&options, "jobs"));
}

static void text_is_split_as_by_a_shell(void **state) {
    assert_null(parse(state, " --out='my out'\t--json=\"a \\\"b\\\"\"\n--stats=c\\ $d"));
    assert_string_equal(options.out, "my out");
    assert_string_equal(options.json, "a \"b\"");
    assert_string_equal(options.stats, "c $d");
}

static void an_error_names_the_fix(void **state) {
    static const char *const cases[][2] = {
        {"--rnus=5", "did you mean '--runs'?"},
        {"-runs=5", "did you mean '--runs'?"},
        {"--keep_going", "did you mean '--keep-going'?"},
        {"--supp=x", "did you mean '--suppressions'?"},
        {"--xyzzy", "`rf --help` lists them"},
        {"--strategy=sytsematic", "did you mean 'systematic'?"},
        {"--model=tso", "expected c11|sc"},
        {"--runs", "--runs needs a value"},
        {"--runs=-1", "expected a whole number"},
        {"--runs=1.000", "expected a whole number"},
        {"--runs=18446744073709551616", "expected a whole number"},
        {"--runs=0", "above 0"},
        {"--time=1,5", "expected a duration"},
        {"--jobs=1000", "the most is 256"},
        {"--out=", "empty"},
        {"--gdb", "`rf replay` only"},
        {"runs=5", "is not an option"},
        {"--out='x", "never closed"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) assert_mentions(parse(state, cases[i][0]), cases[i][1]);
}

static void stored_options_come_back_but_yield_to_the_user(void **state) {
    assert_null(parse(state, "--model=sc --races=witnessed --max-delay=1500us --spurious-wakeups=off --outcomes "
                             "--max-steps=1234 --max-threads=20k --timeout=90"));
    struct rf_settings before = options.settings;
    char **stored = rf_options_stored(*state, &options);
    assert_null(parse(state, ""));
    assert_null(rf_options_parse_all(*state, &options, RF_VERB_STORED, stored));
    assert_memory_equal(&options.settings, &before, sizeof before);

    assert_null(parse(state, "--model=c11"));
    assert_null(rf_options_parse_all(*state, &options, RF_VERB_STORED, stored));
    assert_int_equal(options.settings.model, RF_MODEL_C11);
    assert_mentions(rf_options_parse_all(*state, &options, RF_VERB_STORED, (char *[]){"--json=x", NULL}),
                    "does not belong in a schedule");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        POOL_TEST(every_default_is_a_valid_value),
        POOL_TEST(values_take_units_and_the_last_one_wins),
        POOL_TEST(text_is_split_as_by_a_shell),
        POOL_TEST(an_error_names_the_fix),
        POOL_TEST(stored_options_come_back_but_yield_to_the_user),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
