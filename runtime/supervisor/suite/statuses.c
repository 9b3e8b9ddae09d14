/* statuses.c: what each test of a suite has come to, and the suite.
 *
 * Invariant: a test is clean only if an execution of it has passed and nothing is in doubt. A failure is a finding only
 * if the schedule may be its cause, or the command has failed too.
 */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/suite/suite.h"

#include <inttypes.h>
#include <stdlib.h>

#define NAME(enumerator, text) text,
static const char *const status_names[] = {RF_TEST_STATUSES(NAME)};

const char *rf_test_status_name(enum rf_test_status status) { return status_names[status]; }

/* A test may rely on an earlier case, on a server that the command has stopped, or on being killed. Or the command may
 * expect it to fail. Any of that looks the same under every schedule, while a race or a bad access speaks for itself.
 */
static bool lacks_its_setting(const struct rf_suite *suite, const struct rf_suite_test *test,
                              enum rf_finding_kind kind) {
    const struct rf_tally *tally = &test->tally;
    bool is_outcome = rf_is_failed_check(kind) || kind == RF_CRASH || kind == RF_DEADLOCK || kind == RF_TIMEOUT;
    bool always =
        !tally->passed && (tally->threads == 1 || tally->exhausted || tally->finished >= RF_ENOUGH_EXECUTIONS);
    bool failed_too =
        *suite->failure && test->own_status && (kind != RF_EXIT_STATUS || test->is_case || suite->test_count == 1);
    bool is_hang = kind == RF_DEADLOCK || kind == RF_TIMEOUT;
    if (is_hang && tally->threads > 1 && test->own_status != RF_NO_EXIT_STATUS) return false;
    return is_outcome && always && !failed_too && !test->runs_only_under_rf;
}

static const char *why_always(const struct rf_suite *suite, const struct rf_suite_test *test,
                              const struct rf_suite_finding *finding) {
    const char *cause =
        test->is_case ? "it may need an earlier case" : "it may need something else that the command provides";
    if (test->own_status) cause = *suite->failure ? "it fails without rf too" : "the command expects that, or ends it";
    return rf_pool_text(suite->pool, "it fails under every schedule, so %s: %s; see rf replay %s", cause,
                        finding->message, rf_shell_path(suite->pool, finding->schedule));
}

static bool is_expected(const struct rf_suite_test *test, enum rf_finding_kind kind) {
    return !strcmp(test->expected, "any") || !strcmp(test->expected, rf_name_of_finding(kind));
}

static void set(struct rf_suite_test *test, enum rf_test_status status, const char *reason) {
    if (status < test->status) test->status = status, test->reason = reason;
}

/* Returns whether the finding that the test expects is among them. */
static bool weigh_sightings(struct rf_suite *suite, struct rf_suite_test *test) {
    bool has_expected = false;
    for (size_t i = 0; i < test->sighting_count; i++) {
        struct rf_suite_finding *finding = rf_suite_finding_of(suite, test->sightings[i].identity);
        if (!finding || (finding->test_count && finding->tests[finding->test_count - 1] == test)) continue;
        if (is_expected(test, finding->kind)) {
            has_expected = true;
        } else if (lacks_its_setting(suite, test, finding->kind)) {
            set(test, RF_TEST_UNCHECKED, why_always(suite, test, finding));
        } else {
            RF_POOL_APPEND(suite->pool, finding->tests, finding->test_count, test);
            set(test, rf_is_of_timing(finding) ? RF_TEST_TIMING : RF_TEST_FINDING, "");
        }
    }
    return has_expected;
}

static void judge(struct rf_suite *suite, struct rf_suite_test *test) {
    const struct rf_tally *tally = &test->tally;
    test->status = RF_TEST_STATUS_COUNT;
    bool has_expected = weigh_sightings(suite, test);
    if (has_expected) set(test, RF_TEST_SEARCHED, "it has the finding that it expects");
    bool is_in_doubt = (*test->error && !test->needs_time) || (*test->expected && !has_expected);
    if (test->status == RF_TEST_TIMING && is_in_doubt) test->status = RF_TEST_STATUS_COUNT;
    if (test->status != RF_TEST_STATUS_COUNT) return;

    bool skips = (test->is_case && tally->skipped == tally->passed) || test->own_status == RF_SKIPPED_STATUS;
    if (*test->error && test->needs_time && !tally->finished)
        set(test, RF_TEST_UNCHECKED,
            rf_pool_text(suite->pool, "no execution ran to its end in the %.1f s that it had; raise --time",
                         (double)tally->time / RF_ONE_SECOND));
    else if (*test->error)
        set(test, RF_TEST_UNCHECKED, test->error);
    else if (!tally->finished)
        set(test, RF_TEST_UNCHECKED, "the search ended before its turn; run it again");
    else if (tally->suppressed && !tally->has_seen_end)
        set(test, RF_TEST_UNCHECKED, RF_ALL_SUPPRESSED);
    else if (*test->expected)
        set(test, RF_TEST_UNCHECKED, "the finding that it expects did not show; raise --time, or correct the test");
    else if ((test->is_skipped = skips && tally->passed))
        set(test, RF_TEST_SINGLE_THREADED, "it skipped itself");
    else if (tally->threads == 1)
        set(test, RF_TEST_SINGLE_THREADED, "");
    else if (tally->complete || tally->executions >= RF_ENOUGH_EXECUTIONS)
        set(test, tally->complete ? RF_TEST_COMPLETE : RF_TEST_SEARCHED, "");
    else if (tally->exhausted)
        set(test, RF_TEST_SHALLOW, "the search ran out of schedules within its bounds");
    else
        set(test, RF_TEST_SHALLOW,
            tally->executions >= test->options.settings.runs && test->launch
                ? "raise --runs"
                : "its executions are slow; raise --time, or give it less to do");
}

/* Those that fail the run first, and of them the ones that say more than a race does. */
static int compare_findings(const void *a, const void *b) {
    const struct rf_suite_finding *first = a, *second = b;
    if (!first->test_count != !second->test_count) return first->test_count ? -1 : 1;
    if (rf_is_of_timing(first) != rf_is_of_timing(second)) return rf_is_of_timing(first) ? 1 : -1;
    if ((first->kind == RF_DATA_RACE) != (second->kind == RF_DATA_RACE)) return first->kind == RF_DATA_RACE ? 1 : -1;
    int order = strverscmp(first->location, second->location);
    return order ? order : (first->identity > second->identity) - (first->identity < second->identity);
}

static const char *objection(const struct rf_suite *suite) {
    size_t unchecked = suite->counts[RF_TEST_UNCHECKED], few = 0;
    for (const struct rf_suite_test *test = suite->tests; test < suite->tests + suite->test_count; test++)
        few +=
            (test->status == RF_TEST_SHALLOW || test->status == RF_TEST_SEARCHED || test->status == RF_TEST_TIMING) &&
            !*test->expected && test->tally.executions < suite->options.min_executions;
    if (*suite->failure)
        return rf_pool_text(suite->pool, "the command fails by itself: it %s; make it pass without rf first",
                            suite->failure);
    if (unchecked)
        return rf_pool_text(suite->pool, "%zu test%s could not be searched", unchecked, rf_plural(unchecked));
    if (few)
        return rf_pool_text(suite->pool,
                            "%zu test%s had fewer executions than --min-executions=%" PRIu64 "; raise --time", few,
                            rf_plural(few), suite->options.min_executions);
    return NULL;
}

enum rf_status rf_suite_judge(struct rf_suite *suite) {
    for (struct rf_suite_test *test = suite->tests; test < suite->tests + suite->test_count; test++) {
        judge(suite, test);
        suite->counts[test->status]++;
    }
    if (suite->finding_count) qsort(suite->findings, suite->finding_count, sizeof *suite->findings, compare_findings);
    while (suite->finding_count && !suite->findings[suite->finding_count - 1].test_count) suite->finding_count--;
    rf_suite_fail(suite, objection(suite));
    if (suite->finding_count && rf_fails_suite(suite, suite->findings)) return RF_STATUS_FINDING;
    return suite->error ? RF_STATUS_ERROR : RF_STATUS_CLEAN;
}
