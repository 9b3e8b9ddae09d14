/* suite.c: `rf test` and `rf merge`, from their options to their exit status.
 *
 * Invariant: shards may share one --out, since each has its own record, scenes and file of results there.
 */
#include "supervisor/suite/suite.h"
#include "base/trees.h"
#include "supervisor/campaign.h"
#include "supervisor/outputs.h"
#include "supervisor/support/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define USUAL_TIME (60 * RF_ONE_SECOND)
#define RESULTS "results"

enum { MOST_SHARDS = 100000, DAY = 24 * 60 * 60 };

bool rf_suite_fail(struct rf_suite *suite, const char *message) {
    if (!suite->error) suite->error = message;
    return !message;
}

static const char *read_shard(struct rf_suite *suite, const char *text) {
    char *end;
    unsigned long shard = strtoul(text, &end, 10), count = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || !shard || shard > count || count > MOST_SHARDS)
        return rf_pool_text(suite->pool, "bad value '%s' for --shard: expected K/N, with K from 1 to N", text);
    suite->shard = (uint32_t)shard, suite->shard_count = (uint32_t)count;
    return NULL;
}

static const char *check_outputs(struct rf_suite *suite) {
    for (size_t i = 0; i < RF_OUTPUT_COUNT; i++) {
        const char **path = rf_output_path(&suite->options, i), *given = *path;
        int error = given ? rf_probe_file(given) : 0;
        if (error) return *path = NULL, rf_pool_text(suite->pool, "cannot write '%s': %s", given, strerror(error));
    }
    return NULL;
}

static const char *own_path(const struct rf_suite *suite, const char *out, const char *name) {
    if (suite->shard_count == 1) return rf_path_join(suite->pool, out, name);
    return rf_pool_text(suite->pool, "%s/%s.%u-of-%u", out, name, suite->shard, suite->shard_count);
}

/* Should this run be killed, `rf merge` must not take the last one's results for its own. Their schedules stay. */
static void outdate_results(const struct rf_suite *suite) {
    struct rf_pool pool = {0};
    struct rf_suite last;
    const char *path = own_path(suite, suite->options.out, RESULTS);
    if (!rf_load_results(&pool, path, &last)) {
        last.error = "the latest run has not ended";
        last.finding_count = 0;
        if (rf_store_results(&last, path)) unlink(path);
    }
    rf_pool_empty(&pool);
}

/* All that could be wrong is said before the command runs. */
static const char *prepare(struct rf_suite *suite) {
    struct rf_options *options = &suite->options;
    cpu_set_t processors;
    const char *error = options->shard ? read_shard(suite, options->shard) : NULL;
    if (error) return error;
    outdate_results(suite);
    if (!rf_option_given(options, "time")) options->time = rf_option_given(options, "runs") ? RF_UNLIMITED : USUAL_TIME;
    if (!rf_option_given(options, "jobs") && !sched_getaffinity(0, sizeof processors, &processors))
        options->jobs = (uint64_t)RF_MIN(CPU_COUNT(&processors), RF_MAX_JOBS);
    if (options->settings.strategy == RF_STRATEGY_INTERACTIVE) return "--strategy=interactive is for `rf run`";
    struct rf_campaign trial = {.task.options = *options};
    error = rf_first_error(check_outputs(suite), rf_resolve_options(&trial.task.options));
    if (!error && options->suppressions) error = rf_load_suppressions(&trial, options->suppressions);
    if (error) error = rf_pool_text(suite->pool, "%s", error);
    rf_pool_empty(&trial.task.pool);
    suite->seed = trial.task.options.settings.seed;
    if (error) return error;
    int failure = rf_probe_file(rf_path_join(suite->pool, options->out, RESULTS));
    if (!failure) failure = rf_record_begin(suite->pool, rf_path_real(suite->pool, options->out), &suite->record);
    return failure ? rf_pool_text(suite->pool, "cannot write in '%s': %s; choose a folder with --out", options->out,
                                  strerror(failure))
                   : NULL;
}

static int compare_tests(const void *a, const void *b) {
    return strcmp(((const struct rf_suite_test *)a)->name, ((const struct rf_suite_test *)b)->name);
}

/* Each test's corpus is in its folder. This adds its failures, and what the last run had to learn the slow way. */
static bool resume(struct rf_suite *suite, const char *path) {
    struct rf_suite last;
    if (access(path, F_OK)) return false;
    const char *error = rf_load_results(suite->pool, path, &last);
    if (error) rf_console_say("%s; going on without it", error);
    if (error || !last.test_count) return false;
    qsort(last.tests, last.test_count, sizeof *last.tests, compare_tests);
    for (struct rf_suite_test *test = suite->tests; test < suite->tests + suite->test_count; test++) {
        const struct rf_suite_test *old = bsearch(test, last.tests, last.test_count, sizeof *test, compare_tests);
        if (old) test->tally.fixed_port = old->tally.fixed_port;
        for (size_t i = old ? old->sighting_count : 0; i--;)
            if (!access(old->sightings[i].schedule, R_OK))
                RF_POOL_APPEND(suite->pool, test->saved.words, test->saved.count, (char *)old->sightings[i].schedule);
    }
    return true;
}

static void remove_unused_scenes(const struct rf_suite *suite, const char *home) {
    struct rf_folder_reader reader = {.fd = rf_open_folder(AT_FDCWD, home)};
    for (const struct dirent64 *entry; (entry = rf_next_entry(&reader));) {
        bool is_used = false;
        for (const struct rf_suite_test *test = suite->tests; test < suite->tests + suite->test_count; test++)
            is_used |= test->sighting_count && test->launch->scene &&
                       !strcmp(rf_path_name(test->launch->scene), entry->d_name);
        if (!is_used) rf_remove_tree(reader.fd, entry->d_name);
    }
    rmdir(home);
}

static const char *why_nothing(const struct rf_suite *suite) {
    if (suite->launch_count)
        return "the command ran no test: its instrumented programs were only asked for a list or for help";
    const char *failure =
        *suite->failure ? rf_pool_text(suite->pool, " (it fails by itself: it %s)", suite->failure) : "";
    return rf_pool_text(suite->pool,
                        "the command ran no instrumented program%s; build the tests with this rf, as by CC=rf-cc "
                        "CXX=rf-c++ in a new build folder, and let " RF_RECORD_VARIABLE
                        " in the environment reach them",
                        failure);
}

static void search(struct rf_suite *suite) {
    struct rf_pool *pool = suite->pool;
    const char *scenes = own_path(suite, rf_path_folder(pool, suite->record.folder), "scenes");
    const char *results = own_path(suite, suite->options.out, RESULTS);
    /* Later than every file and certificate that the command has made, and the same all day, so that seeds repeat. */
    if (!rf_option_given(&suite->options, "date")) suite->options.settings.date = (time(NULL) / DAY + 1) * DAY;
    if (rf_suite_fail(suite, rf_make_scenes(pool, &suite->record, scenes, suite->launches, suite->launch_count)))
        rf_make_tests(suite);
    if (!suite->launch_count || (!suite->test_count && suite->shard_count == 1))
        rf_suite_fail(suite, why_nothing(suite));
    if (suite->error) return;
    if (*suite->failure)
        rf_console_say("the command fails by itself: it %s; searching its tests all the same", suite->failure);
    bool resumes = resume(suite, results);
    rf_console_say("searching %zu test%s with --time=%s --jobs=%" PRIu64 " --seed=%" PRIu64 "%s%s", suite->test_count,
                   rf_plural(suite->test_count), rf_duration_text(pool, suite->options.time), suite->options.jobs,
                   suite->seed, resumes ? ", resuming from " : "", resumes ? suite->options.out : "");
    rf_search_suite(suite);
    remove_unused_scenes(suite, scenes);
}

static void write_output(struct rf_suite *suite, const char *path, void (*render)(FILE *, const struct rf_suite *)) {
    if (!path) return;
    struct rf_draft draft;
    render(rf_draft_open(&draft), suite);
    int error = rf_store_file(path, rf_draft_close(&draft, suite->pool));
    if (error) rf_suite_fail(suite, rf_pool_text(suite->pool, "cannot write '%s': %s", path, strerror(error)));
}

static int conclude(struct rf_suite *suite) {
    enum rf_status status = rf_suite_judge(suite);
    if (suite->options.html) rf_suite_fail(suite, rf_copy_suite_pages(suite));
    write_output(suite, suite->options.html, rf_render_suite_index);
    write_output(suite, suite->options.junit, rf_render_suite_junit);
    write_output(suite, suite->options.sarif, rf_render_suite_sarif);
    write_output(suite, suite->options.json, rf_render_suite_json);
    struct rf_draft draft;
    rf_render_suite_table(rf_draft_open(&draft), suite);
    rf_console_write(rf_draft_close(&draft, suite->pool));
    uint64_t executions = 0;
    for (size_t i = 0; i < suite->test_count; i++) executions += suite->tests[i].tally.executions;
    if (suite->test_count) {
        rf_console_say("%s%zu finding%s in %s execution%s, %.1f s", suite->interrupted ? "interrupted; " : "",
                       suite->finding_count, rf_plural(suite->finding_count), rf_grouped(executions).text,
                       rf_plural(executions), (double)suite->time / RF_ONE_SECOND);
        rf_console_say("%s", rf_suite_counts(suite));
    }
    if (suite->error) rf_console_say("%s", suite->error);
    return status == RF_STATUS_CLEAN && suite->error ? RF_STATUS_ERROR : (int)status;
}

static struct rf_suite new_suite(struct rf_pool *pool, const struct rf_options *options) {
    const char *here = rf_path_real(pool, ".");
    struct rf_suite suite = {.pool = pool,
                             .options = *options,
                             .command = "",
                             .folder = here ? here : "/",
                             .failure = "",
                             .shard = 1,
                             .shard_count = 1};
    rf_remove_old_outputs(&suite.options);
    return suite;
}

int rf_supervise_suite(const struct rf_options *options, char *const *command) {
    struct rf_pool pool = {0};
    struct rf_console_signals signals;
    struct rf_suite suite = new_suite(&pool, options);
    suite.command = rf_shell_words(&pool, command);
    unsetenv(RF_OPTIONS_VARIABLE); /* they are the suite's */
    rf_console_take_signals(&signals);
    if (rf_suite_fail(&suite, prepare(&suite))) {
        if (rf_run_command(&suite, command)) search(&suite);
        rf_remove_tree(AT_FDCWD, suite.record.folder);
        /* A run that got nowhere leaves the saved failures of the last, unless its results are to be merged. */
        const char *path = own_path(&suite, options->out, RESULTS);
        int error = suite.test_count || options->shard ? rf_store_results(&suite, path) : 0;
        if (error) rf_suite_fail(&suite, rf_pool_text(&pool, "cannot write '%s': %s", path, strerror(error)));
    }
    int status = conclude(&suite);
    rf_console_restore_signals(&signals);
    rf_pool_empty(&pool);
    return status;
}

/* Merging. */

/* The folder may have been moved since. */
static const char *moved(struct rf_pool *pool, const char *folder, const char *page) {
    if (!*page) return page;
    return rf_pool_text(pool, "%s/tests/%s/%s", folder, rf_path_name(rf_path_folder(pool, page)), rf_path_name(page));
}

static const char *add_shard(struct rf_suite *suite, const char *folder, const char *name, bool **present) {
    struct rf_pool *pool = suite->pool;
    struct rf_suite part;
    const char *path = rf_path_join(pool, folder, name), *error = rf_load_results(pool, path, &part);
    if (error) return error;
    if (part.shard_count > MOST_SHARDS) return rf_pool_text(pool, "'%s' is damaged: it is of too many shards", path);
    if (!*present) {
        *present = rf_pool_take(pool, part.shard_count);
        suite->shard_count = part.shard_count, suite->command = part.command, suite->folder = part.folder,
        suite->seed = part.seed;
    }
    if (part.shard_count != suite->shard_count)
        return rf_pool_text(pool, "'%s' is one of %u shards, and another file is one of %u; remove the older", path,
                            part.shard_count, suite->shard_count);
    if ((*present)[part.shard - 1]) return rf_pool_text(pool, "'%s' holds shard %u a second time", path, part.shard);
    (*present)[part.shard - 1] = true;
    if (*part.failure) suite->failure = part.failure;
    suite->time = RF_MAX(suite->time, part.time);
    suite->command_time = RF_MAX(suite->command_time, part.command_time);
    suite->interrupted |= part.interrupted;
    for (size_t i = 0; i < part.test_count; i++) RF_POOL_APPEND(pool, suite->tests, suite->test_count, part.tests[i]);
    for (size_t i = 0; i < part.finding_count; i++) {
        part.findings[i].page = moved(pool, folder, part.findings[i].page);
        rf_suite_add_finding(suite, &part.findings[i]);
    }
    return part.error ? rf_pool_text(pool, "in shard %u, %s", part.shard, part.error) : NULL;
}

int rf_merge_suites(const struct rf_options *options, char *const *folders) {
    struct rf_pool pool = {0};
    struct rf_suite suite = new_suite(&pool, options);
    bool *present = NULL;
    rf_suite_fail(&suite, check_outputs(&suite));
    for (; *folders; folders++) {
        size_t count = 0;
        struct rf_folder_reader reader = {.fd = rf_open_folder(AT_FDCWD, *folders)};
        for (const struct dirent64 *entry; (entry = rf_next_entry(&reader));)
            if (rf_begins_with(entry->d_name, RESULTS ".") && strstr(entry->d_name, "-of-"))
                count++, rf_suite_fail(&suite, add_shard(&suite, *folders, entry->d_name, &present));
        if (!count && !access(rf_path_join(&pool, *folders, RESULTS), F_OK))
            rf_suite_fail(&suite, add_shard(&suite, *folders, RESULTS, &present));
        else if (!count)
            rf_suite_fail(&suite,
                          rf_pool_text(&pool, "'%s' holds no results; name the --out of an `rf test`", *folders));
    }
    for (uint32_t i = 0; present && i < suite.shard_count; i++)
        if (!present[i])
            rf_suite_fail(&suite, rf_pool_text(&pool, "shard %u of %u is missing; run it, or name its folder", i + 1,
                                               suite.shard_count));
    if (!suite.test_count) rf_suite_fail(&suite, "no shard has a test: the command only asked for a list or for help");
    if (suite.test_count) qsort(suite.tests, suite.test_count, sizeof *suite.tests, compare_tests);
    int status = conclude(&suite);
    rf_pool_empty(&pool);
    return status;
}
