/* budget.c: dealing out a suite's time.
 *
 * Saved failures are tried first, and then each test gets a first look. After that the next slice goes to the test that
 * has had least for its appetite, which is great while it shows new behaviour. A test's slices double, so that starting
 * anew costs at most half, and a proof or a slow execution comes to fit into one.
 *
 * Tests that have no execution that ended would fail the run, so together they get two thirds.
 *
 * Invariant: every test gets its first look, even past --time. At most one test that may use a fixed port is running.
 */
#include "supervisor/formats/schedule_file.h"
#include "supervisor/suite/suite.h"
#include "supervisor/support/console.h"
#include "supervisor/support/files.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define LEAST_SLICE (20 * RF_ONE_MS)
#define LONGEST_FIRST_LOOK (RF_ONE_SECOND / 2)
#define LEAST_GRACE RF_ONE_SECOND
#define LEAST_OVERTIME (10 * RF_ONE_SECOND) /* for confirming, and for running a long execution to its end */
#define PATIENCE (60 * RF_ONE_SECOND)       /* with a test that never ends, where --runs has lifted the limit on time */

enum { FIRST_LOOKS_SHARE = 5, OVERTIME_SHARE = 5, HONESTY_SHARE = 10, GRACE_STEP = 4, TICK_MS = 2 };
enum appetite { SATED = 0, STALE = 1, VARIED = 4, NOVEL = 16, UNFINISHED = 32 };

struct job {
    struct rf_slice slice;
    pid_t pid; /* 0 if it is free */
    uint64_t began, stop_at;
    int stops;
};

struct dealer {
    struct rf_suite *suite;
    struct job *jobs;
    _Atomic uint64_t *executions; /* of each job's slice */
    uint64_t began, deadline, first_look, line_at;
    uint64_t busy;     /* workers */
    uint64_t spent[2]; /* after the first looks: on the other tests, and on the unfinished */
    bool port_is_taken;
};

static bool is_exclusive(const struct rf_suite_test *test) {
    return test->tally.fixed_port || test->options.settings.files == RF_FILES_KEEP;
}

static bool is_owed(const struct rf_suite_test *test) {
    return test->appetite && (test->saved.count || !test->tally.slices);
}

static uint64_t time_left(const struct dealer *dealer) {
    return dealer->deadline - RF_MIN(rf_console_clock(), dealer->deadline);
}

static uint64_t time_left_for(const struct dealer *dealer, const struct rf_suite_test *test) {
    bool is_lifted = !test->tally.finished && !rf_option_given(&dealer->suite->options, "time");
    return RF_MIN(time_left(dealer), is_lifted ? PATIENCE - RF_MIN(test->spent, PATIENCE) : UINT64_MAX);
}

static bool comes_before(const struct dealer *dealer, const struct rf_suite_test *test,
                         const struct rf_suite_test *other) {
    if (!test->saved.count != !other->saved.count) return test->saved.count;
    if (is_owed(test) != is_owed(other)) return is_owed(test);
    if (is_owed(test)) return is_exclusive(test) && !is_exclusive(other); /* they have to queue */
    if ((test->appetite == UNFINISHED) != (other->appetite == UNFINISHED))
        return (test->appetite == UNFINISHED) == (dealer->spent[true] / 2 <= dealer->spent[false]);
    return test->spent / test->appetite < other->spent / other->appetite;
}

/* Counts the tests that could run now. */
static struct rf_suite_test *next_test(const struct dealer *dealer, size_t *waiting) {
    const struct rf_suite *suite = dealer->suite;
    struct rf_suite_test *next = NULL;
    *waiting = 0;
    for (struct rf_suite_test *test = suite->tests; test < suite->tests + suite->test_count; test++) {
        if (!test->appetite || test->is_running || (is_exclusive(test) && dealer->port_is_taken)) continue;
        if (!is_owed(test) && time_left_for(dealer, test) < RF_MAX(test->tally.least_slice, LEAST_SLICE)) continue;
        ++*waiting;
        if (!next || comes_before(dealer, test, next)) next = test;
    }
    return next;
}

/* A try that is cut off is wasted, since the next begins anew. So the first is well under what each test could have
 * that is still without an execution that ended, and later ones are well over that. */
static uint64_t grace_of(const struct dealer *dealer, const struct rf_suite_test *test) {
    const struct rf_suite *suite = dealer->suite;
    size_t needy = 1;
    for (size_t i = 0; i < suite->test_count; i++) needy += suite->tests[i].appetite && !suite->tests[i].tally.finished;
    uint64_t left = time_left_for(dealer, test), share = left / needy * RF_MIN(suite->options.jobs, needy);
    if (test->tally.finished) return 0;
    if (!test->tally.slices)
        return RF_MAX(RF_MIN(share / GRACE_STEP, 2 * LEAST_GRACE), left ? LEAST_GRACE / 4 : LEAST_GRACE);
    return GRACE_STEP * RF_MIN(RF_MAX(share, test->tally.least_slice), left / GRACE_STEP);
}

static void start(struct dealer *dealer, struct job *job, struct rf_suite_test *test, size_t waiting) {
    struct rf_suite *suite = dealer->suite;
    uint64_t left = time_left(dealer), idle = suite->options.jobs - dealer->busy;
    uint64_t time = is_owed(test) ? dealer->first_look : RF_MIN(RF_MAX(2 * test->slice, test->tally.least_slice), left);
    if (!is_owed(test) && !test->tally.finished) time = RF_MIN(test->slice, left); /* its grace is what grows */
    if (!is_owed(test) && test->tally.finished && waiting == 1 && !dealer->busy) time = left; /* it is the last */
    if (!left) time = LEAST_SLICE;
    job->slice = (struct rf_slice){
        .test = test,
        .executions = &dealer->executions[job - dealer->jobs],
        .time = test->slice = time,
        .grace = RF_MIN(grace_of(dealer, test), is_owed(test) ? UINT64_MAX : left - time),
        .patience = RF_MIN(left / HONESTY_SHARE, PATIENCE),
        .shrink = RF_MIN(suite->options.shrink, RF_MAX(left / 50, LONGEST_FIRST_LOOK / 2)),
        .jobs = is_exclusive(test) || is_owed(test) || !test->tally.finished ? 1 : RF_MAX(idle / waiting, 1U),
        .from = test->saved.count ? test->saved.words[--test->saved.count] : NULL,
        .results = rf_pool_text(suite->pool, "%s/slice-%td", suite->record.folder, job - dealer->jobs),
    };
    if (rf_option_given(&suite->options, "shrink")) job->slice.shrink = suite->options.shrink;
    unlink(job->slice.results);
    if (!(job->pid = fork())) rf_run_slice(suite, &job->slice);
    if (job->pid < 0) {
        job->pid = 0;
        rf_suite_fail(suite,
                      rf_pool_text(suite->pool, "cannot start a campaign: %s; use fewer --jobs", strerror(errno)));
        return;
    }
    job->began = rf_console_clock();
    job->stop_at =
        rf_later_by(RF_MAX(dealer->deadline, job->began), RF_MAX(suite->options.time / OVERTIME_SHARE, LEAST_OVERTIME));
    job->stops = 0;
    test->is_running = true;
    dealer->busy += job->slice.jobs;
    dealer->port_is_taken |= is_exclusive(test);
}

static unsigned appetite_of(const struct rf_suite_test *test, const struct rf_tally *last,
                            const struct rf_tally *before) {
    const struct rf_tally *all = &test->tally;
    bool hangs = false;
    for (size_t i = 0; i < test->sighting_count; i++) hangs |= test->sightings[i].seen.verdict.kind == RF_TIMEOUT;
    if (hangs || (*test->error && !test->needs_time)) return SATED;
    if (*test->error && !test->sighting_count) return UNFINISHED;
    if (last->exhausted || all->executions >= test->options.settings.runs || (*test->expected && test->sighting_count))
        return SATED;
    if (all->finished >= RF_ENOUGH_EXECUTIONS && all->threads == 1 && all->slices > 2 &&
        last->coverage <= before->coverage)
        return SATED;
    unsigned appetite = last->classes > before->classes ? VARIED : STALE;
    if (last->coverage > before->coverage ||
        all->executions < RF_MAX((uint64_t)RF_ENOUGH_EXECUTIONS, test->options.min_executions))
        appetite = NOVEL;
    return test->sighting_count ? RF_MIN(appetite, (unsigned)VARIED) : appetite;
}

/* An error that comes of a slice's shortness gives way to a longer slice without one; any other stays. Of a slice
 * that was cut off, only a failure that it could not confirm counts. */
static void take_error(struct rf_suite_test *test, const struct rf_suite_test *result, uint64_t length,
                       bool was_cut_off) {
    was_cut_off &= !result->tally.unconfirmed;
    if (!*result->error) {
        if (test->needs_time && (!test->tally.finished || length >= test->tally.least_slice)) test->error = "";
    } else if (!test->tally.finished || (!was_cut_off && (result->tally.finished || !result->needs_time))) {
        test->error = result->error;
        test->needs_time = result->needs_time || was_cut_off;
    }
    if (*result->error && result->needs_time)
        test->tally.least_slice = RF_MAX(test->tally.least_slice, length + length / 2);
}

static void add_results(struct rf_suite *suite, struct rf_suite_test *test, const struct rf_suite *part) {
    const struct rf_suite_test *result = part->tests;
#define ADD(name) test->tally.name += result->tally.name;
#define RAISE(name) test->tally.name = RF_MAX(test->tally.name, result->tally.name);
    RF_TALLY_SUMS(ADD)
    RF_TALLY_PEAKS(RAISE)
    for (size_t i = 0; i < result->sighting_count; i++)
        RF_POOL_APPEND(suite->pool, test->sightings, test->sighting_count, result->sightings[i]);
    for (const struct rf_suite_finding *finding = part->findings; finding < part->findings + part->finding_count;
         finding++)
        if (rf_suite_add_finding(suite, finding) && !*test->expected)
            rf_console_say("%s%s%s in %s", rf_is_of_timing(finding) ? "timing" : rf_name_of_finding(finding->kind),
                           *finding->location ? " at " : "", finding->location, test->name);
}

static void finish(struct dealer *dealer, struct job *job) {
    struct rf_suite *suite = dealer->suite, part;
    struct rf_suite_test *test = job->slice.test;
    struct rf_tally before = test->tally;
    uint64_t length = rf_console_clock() - job->began;
    job->pid = 0;
    *job->slice.executions = 0;
    test->is_running = false;
    test->spent += length * job->slice.jobs;
    if (before.slices) dealer->spent[test->appetite == UNFINISHED] += length * job->slice.jobs;
    dealer->busy -= job->slice.jobs;
    if (is_exclusive(test)) dealer->port_is_taken = false;

    if (rf_load_results(suite->pool, job->slice.results, &part) || part.test_count != 1) {
        if (!job->stops || !before.finished)
            test->error = "rf's campaign ended without a result; `rf run` on it may show why";
        test->appetite = SATED;
        return;
    }
    struct rf_suite_test *result = part.tests;
    if (result->tally.fixed_port) { /* it starts anew, in the queue */
        if (job->slice.from) test->saved.count++;
        result->tally = (struct rf_tally){.fixed_port = true};
        add_results(suite, test, &part);
        return;
    }
    /* A saved schedule that no longer fits the program says nothing of the test. */
    if (job->slice.from && *result->error && !result->sighting_count && !result->tally.unconfirmed) return;
    take_error(test, result, RF_MAX(job->slice.time, result->tally.time), job->stops);
    add_results(suite, test, &part);
    test->appetite = appetite_of(test, &result->tally, &before);
    if (test->saved.count && !*test->error) test->appetite = RF_MAX(test->appetite, (unsigned)STALE);
}

/* Asked once, a campaign ends its execution; twice, it ends at once. */
static void attend(struct dealer *dealer, struct job *job) {
    if (waitpid(job->pid, NULL, WNOHANG)) return finish(dealer, job);
    uint64_t now = rf_console_clock();
    if (rf_console_interrupts() <= job->stops && now < job->stop_at) return;
    kill(job->pid, job->stops++ < 2 ? SIGTERM : SIGKILL);
    job->stop_at = now + 2 * RF_ONE_SECOND;
}

static void tell_progress(struct dealer *dealer) {
    const struct rf_suite *suite = dealer->suite;
    uint64_t time = rf_console_clock() - dealer->began, executions = 0;
    if (time < dealer->line_at) return;
    dealer->line_at = time + (rf_console_is_live() ? RF_ONE_SECOND / 8 : RF_MIN(time, 60 * RF_ONE_SECOND));
    size_t seen = 0, open = 0;
    for (const struct rf_suite_test *test = suite->tests; test < suite->tests + suite->test_count; test++)
        seen += test->tally.slices > 0, open += test->appetite > 0, executions += test->tally.executions;
    for (size_t i = 0; i < suite->options.jobs; i++) executions += dealer->executions[i];
    char line[256];
    snprintf(line, sizeof line, "%" PRIu64 " s, %zu of %zu tests seen, %zu open, %s executions, %zu finding%s",
             time / RF_ONE_SECOND, seen, suite->test_count, open, rf_grouped(executions).text, suite->finding_count,
             rf_plural(suite->finding_count));
    rf_console_progress(line);
}

void rf_search_suite(struct rf_suite *suite) {
    uint64_t jobs = suite->options.jobs,
             share = suite->options.time / FIRST_LOOKS_SHARE / RF_MAX(suite->test_count / jobs, 1U);
    struct dealer dealer = {
        .suite = suite,
        .jobs = rf_pool_take(suite->pool, jobs * sizeof(struct job)),
        .began = rf_console_clock(),
        .first_look = RF_MAX(RF_MIN(share, LONGEST_FIRST_LOOK), LEAST_SLICE),
        .line_at = rf_console_is_live() ? 0 : 5 * RF_ONE_SECOND,
    };
    dealer.executions = mmap(NULL, jobs * sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (dealer.executions == MAP_FAILED) return (void)rf_suite_fail(suite, "no memory is left; raise `ulimit -v`");
    dealer.deadline = rf_later_by(dealer.began, suite->options.time);
    for (size_t i = 0; i < suite->test_count; i++) suite->tests[i].appetite = *suite->tests[i].error ? SATED : NOVEL;
    for (bool changed = true;; poll(NULL, 0, TICK_MS)) {
        uint64_t busy = dealer.busy;
        for (struct job *job = dealer.jobs; job < dealer.jobs + jobs; job++)
            if (job->pid) attend(&dealer, job);
        changed |= dealer.busy != busy;
        for (struct job *job = dealer.jobs; changed && job < dealer.jobs + jobs && dealer.busy < jobs; job++) {
            size_t waiting;
            struct rf_suite_test *test =
                job->pid || suite->error || rf_console_interrupts() ? NULL : next_test(&dealer, &waiting);
            if (test) start(&dealer, job, test, waiting);
        }
        changed = false;
        if (!dealer.busy) break;
        tell_progress(&dealer);
    }
    munmap((void *)dealer.executions, jobs * sizeof(uint64_t));
    suite->time = rf_console_clock() - dealer.began;
    suite->interrupted = rf_console_interrupts();
}
