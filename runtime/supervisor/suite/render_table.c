/* render_table.c: a suite's end on the terminal: the first reports, then a short table of what needs a look. */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/suite/suite.h"
#include "supervisor/support/console.h"

enum { MOST_REPORTS = 5, MOST_ROWS = 20, MOST_NAMES = 3, COLUMN = 17 };

static void put_row(FILE *out, const char *label, const char *text) {
    fprintf(out, "  %-*s", COLUMN, label);
    rf_put_plain(out, rf_bytes_of(text));
    fputc('\n', out);
}

static const char *tests_of(struct rf_pool *pool, const struct rf_suite_finding *finding) {
    const char *text = "in";
    for (size_t i = 0; i < finding->test_count && i < MOST_NAMES; i++)
        text = rf_pool_text(pool, "%s%s %s", text, i ? ";" : "", finding->tests[i]->name);
    return finding->test_count > MOST_NAMES
               ? rf_pool_text(pool, "%s; and %zu more", text, finding->test_count - MOST_NAMES)
               : text;
}

static void put_findings(FILE *out, const struct rf_suite *suite) {
    struct rf_pool *pool = suite->pool;
    for (size_t i = 0; i < suite->finding_count && i < MOST_REPORTS; i++) {
        const struct rf_suite_finding *finding = &suite->findings[i];
        if (rf_fails_suite(suite, finding)) fprintf(out, "\n%s", finding->text);
    }
    fputc('\n', out);
    for (size_t i = 0; i < suite->finding_count && i < MOST_ROWS; i++) {
        const struct rf_suite_finding *finding = &suite->findings[i];
        put_row(out, rf_is_of_timing(finding) ? "timing" : rf_name_of_finding(finding->kind), finding->message);
        put_row(out, "", tests_of(pool, finding));
        if (*finding->schedule)
            put_row(out, "", rf_pool_text(pool, "rf replay %s", rf_shell_path(pool, finding->schedule)));
    }
    if (suite->finding_count > MOST_ROWS)
        put_row(out, "",
                rf_pool_text(pool, "and %zu more findings; --html and --json have them all",
                             suite->finding_count - MOST_ROWS));
    if (suite->counts[RF_TEST_TIMING] && suite->options.timing == RF_TIMING_REPORT)
        put_row(out, "", "(timing: only if a thread is held past a sleep or timeout; --timing=fail fails on these)");
}

static void put_tests(FILE *out, const struct rf_suite *suite, enum rf_test_status status, size_t most) {
    size_t shown = 0;
    for (const struct rf_suite_test *test = suite->tests; test < suite->tests + suite->test_count && shown < most;
         test++) {
        if (test->status != status) continue;
        put_row(out, rf_test_status_name(status), test->name);
        uint64_t count = test->tally.executions;
        put_row(out, "",
                status == RF_TEST_SHALLOW ? rf_pool_text(suite->pool, "%s execution%s: %s", rf_grouped(count).text,
                                                         rf_plural(count), test->reason)
                                          : test->reason);
        shown++;
    }
    if (shown < suite->counts[status])
        put_row(
            out, rf_test_status_name(status),
            rf_pool_text(suite->pool, "and %zu more; --html and --json have them all", suite->counts[status] - shown));
}

void rf_render_suite_table(FILE *out, const struct rf_suite *suite) {
    if (!suite->finding_count && !suite->counts[RF_TEST_UNCHECKED] && !suite->counts[RF_TEST_SHALLOW]) return;
    put_findings(out, suite);
    put_tests(out, suite, RF_TEST_UNCHECKED, MOST_ROWS / 2);
    put_tests(out, suite, RF_TEST_SHALLOW, MOST_ROWS / 4);
    fputc('\n', out);
}

const char *rf_suite_counts(const struct rf_suite *suite) {
    size_t skipped = 0;
    for (size_t i = 0; i < suite->test_count; i++) skipped += suite->tests[i].is_skipped;
    const char *text = rf_pool_text(suite->pool, "%zu test%s", suite->test_count, rf_plural(suite->test_count)),
               *joint = ": ";
    for (int status = 0; status < RF_TEST_STATUS_COUNT; status++) {
        size_t count = suite->counts[status] - (status == RF_TEST_SINGLE_THREADED ? skipped : 0);
        if (!count) continue;
        text = rf_pool_text(suite->pool, "%s%s%zu %s", text, joint, count,
                            status == RF_TEST_FINDING ? "with a finding" : rf_test_status_name(status));
        joint = ", ";
    }
    return skipped ? rf_pool_text(suite->pool, "%s%s%zu skipped", text, joint, skipped) : text;
}
