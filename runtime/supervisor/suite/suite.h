/* suite.h: the state of one `rf test` or `rf merge`, shared by the files that run it.
 *
 * The command runs once, as it always does, and its launches are recorded (record.h). Each becomes one test, or one for
 * each case (cases.h). The budget is then dealt out in *slices*, each a campaign over one test in a process of its own.
 *
 * Invariant: a status follows from a test's tally and sightings alone, so those are all that a file of results holds.
 */
#ifndef RF_SUPERVISOR_SUITE_SUITE_H
#define RF_SUPERVISOR_SUITE_SUITE_H

#include "supervisor/client.h"
#include "supervisor/suite/record.h"

/*    enumerator, name */
#define RF_TEST_STATUSES(X)                                                                                            \
    X(RF_TEST_FINDING, "finding")                                                                                      \
    X(RF_TEST_TIMING, "timing")                                                                                        \
    X(RF_TEST_UNCHECKED, "unchecked")                                                                                  \
    X(RF_TEST_SHALLOW, "shallow")                                                                                      \
    X(RF_TEST_SEARCHED, "searched")                                                                                    \
    X(RF_TEST_COMPLETE, "complete")                                                                                    \
    X(RF_TEST_SINGLE_THREADED, "single-threaded")
enum rf_test_status { RF_TEST_STATUSES(RF_ENUMERATOR) RF_TEST_STATUS_COUNT };

enum { RF_ENOUGH_EXECUTIONS = 100, RF_SKIPPED_STATUS = 77 /* of Automake and Meson */ };

/* One fault, in however many tests. The forms are made where the replay's data is at hand. */
struct rf_suite_finding {
    uint64_t identity;
    enum rf_finding_kind kind;
    bool needs_delay;
    const char *message, *location, *schedule;
    const char *text, *json, *sarif; /* the last two are the members of an object */
    const char *page;                /* a file beside the schedule */

    struct rf_suite_test **tests; /* set by rf_suite_judge; with none it is not reported */
    size_t test_count;
};

struct rf_suite_sighting {
    struct rf_sighting seen;
    uint64_t identity;
    const char *schedule; /* empty if another test's stands for it */
};

/* Counts add up over slices; of the rest a test has the greatest. */
#define RF_TALLY_SUMS(X) X(slices) X(executions) X(finished) X(passed) X(skipped) X(time) X(suppressed) X(unconfirmed)
#define RF_TALLY_PEAKS(X)                                                                                              \
    X(threads) X(complete) X(exhausted) X(coverage) X(classes) X(honest) X(fixed_port) X(least_slice) X(has_seen_end)
#define RF_TALLY_MEMBER(name) uint64_t name;
struct rf_tally {
    RF_TALLY_SUMS(RF_TALLY_MEMBER) RF_TALLY_PEAKS(RF_TALLY_MEMBER)
};

struct rf_suite_test {
    const char *name, *group; /* the group is the program's name */
    const char *expected;     /* the kind of finding that an RF_TEST wants, or empty */
    const char *error;        /* why it could not be searched, or empty */
    bool is_case, needs_time; /* the error may go away in a longer slice */
    bool runs_only_under_rf;  /* so that the command says nothing of it */
    int own_status;           /* of its program, as the command ran it */
    struct rf_tally tally;
    struct rf_suite_sighting *sightings;
    size_t sighting_count;

    /* Only while it is searched. */
    const struct rf_launch *launch;
    struct rf_options options;
    char **argv;
    unsigned own_threads;      /* of its framework */
    struct rf_word_list saved; /* schedules of earlier runs that are still to be tried */
    uint64_t slice, spent;     /* the length of its last, and all the processor time that it has had */
    unsigned appetite;         /* how much of the budget it deserves now */
    bool is_running;

    /* Set by rf_suite_judge. */
    enum rf_test_status status;
    bool is_skipped;
    const char *reason; /* or empty */
};

struct rf_suite {
    struct rf_pool *pool;
    struct rf_options options;
    const char *command, *folder;
    const char *failure; /* how the command failed by itself, or empty */
    const char *error;   /* the first reason for status 2, or null */
    uint64_t seed, time, command_time;
    uint32_t shard, shard_count;
    bool interrupted;
    struct rf_suite_test *tests;
    struct rf_suite_finding *findings;
    size_t test_count, finding_count;
    size_t counts[RF_TEST_STATUS_COUNT]; /* set by rf_suite_judge */

    struct rf_record record;
    struct rf_launch *launches;
    size_t launch_count;
};

/* suite.c. Both return the exit status. */
int rf_supervise_suite(const struct rf_options *options, char *const *command);
int rf_merge_suites(const struct rf_options *options, char *const *folders);

bool rf_suite_fail(struct rf_suite *suite, const char *message); /* true if `message` is null */

/* launches.c: runs the command, and reads what was recorded. */
bool rf_run_command(struct rf_suite *suite, char *const *command);

/* tests.c */
void rf_make_tests(struct rf_suite *suite);
const char *rf_test_folder(const struct rf_suite *suite, struct rf_pool *pool, const struct rf_suite_test *test);

/* budget.c */
void rf_search_suite(struct rf_suite *suite);

/* slice.c. In a new process: searches, and leaves the results of that alone in a file. */
struct rf_slice {
    struct rf_suite_test *test;
    uint64_t time, grace, patience, shrink, jobs;
    const char *from; /* or null */
    const char *results;
    _Atomic uint64_t *executions; /* so far, in shared memory */
};
_Noreturn void rf_run_slice(const struct rf_suite *suite, const struct rf_slice *slice);

/* results.c. Loading returns null or a message, and storing 0 or an errno value. */
int rf_store_results(const struct rf_suite *suite, const char *path);
const char *rf_load_results(struct rf_pool *pool, const char *path, struct rf_suite *suite);
struct rf_suite_finding *rf_suite_finding_of(const struct rf_suite *suite, uint64_t identity); /* or null */
bool rf_suite_add_finding(struct rf_suite *suite, const struct rf_suite_finding *finding);     /* true if it is news */

/* statuses.c. Judging returns the exit status. */
enum rf_status rf_suite_judge(struct rf_suite *suite);
const char *rf_test_status_name(enum rf_test_status status);
static inline bool rf_is_of_timing(const struct rf_suite_finding *finding) {
    return finding->needs_delay && rf_is_failed_check(finding->kind);
}
static inline bool rf_fails_suite(const struct rf_suite *suite, const struct rf_suite_finding *finding) {
    return !rf_is_of_timing(finding) || suite->options.timing == RF_TIMING_FAIL;
}

/* render_table.c, render_data.c and render_index.c. The last also copies each finding's page beside `path`. */
void rf_render_suite_table(FILE *out, const struct rf_suite *suite);
const char *rf_suite_counts(const struct rf_suite *suite);
void rf_render_suite_json(FILE *out, const struct rf_suite *suite);
void rf_render_suite_junit(FILE *out, const struct rf_suite *suite);
void rf_render_suite_sarif(FILE *out, const struct rf_suite *suite);
void rf_render_suite_index(FILE *out, const struct rf_suite *suite);
const char *rf_copy_suite_pages(const struct rf_suite *suite);

#endif
