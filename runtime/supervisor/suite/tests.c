/* tests.c: from launches to tests, and their names.
 *
 * Invariant: a name is unique in its suite, and the same in a later run of the same command. Which shard has a test
 * depends only on the names of its program and case, so shards agree whatever order their commands ran in.
 */
#include "base/hash.h"
#include "supervisor/suite/cases.h"
#include "supervisor/suite/suite.h"
#include "supervisor/support/console.h"
#include "supervisor/support/files.h"

#include <stdlib.h>

enum { LONGEST_FOLDER_NAME = 100 };

static uint64_t hash_of(const char *text) { return rf_hash_bytes(text, strlen(text)); }

static char **ended(struct rf_pool *pool, const struct rf_word_list *list) {
    char **words = rf_pool_take(pool, (list->count + 1) * sizeof *words);
    for (size_t i = 0; i < list->count; i++) words[i] = list->words[i];
    return words;
}

/* A test's own options count where the user has given none, but the budget and the outputs are the suite's. */
static const char *add_own_options(struct rf_pool *pool, struct rf_suite_test *test, const char *text) {
    struct rf_options own;
    rf_options_init(&own);
    const char *error = rf_options_parse_all(pool, &own, RF_VERB_RUN, ended(pool, &test->launch->options));
    error = rf_first_error(error, rf_options_parse_text(pool, &own, rf_bytes_of(text)));
    for (const struct rf_option *row = rf_option_table; row->name; row++) {
        bool is_setting = row->offset < sizeof own.settings && strcmp(row->name, "outcomes") != 0;
        if (!is_setting || !rf_option_given(&own, row->name) || rf_option_given(&test->options, row->name)) continue;
        rf_option_set(pool, &test->options, row, rf_option_text(pool, &own, row));
        rf_option_fix(&test->options, row->name);
    }
    if (own.variables.count) { /* in a list of its own, since the launch's cases share that one */
        struct rf_word_list all = {0};
        for (size_t i = 0; i < test->options.variables.count; i++)
            RF_POOL_APPEND(pool, all.words, all.count, test->options.variables.words[i]);
        for (size_t i = 0; i < own.variables.count; i++)
            RF_POOL_APPEND(pool, all.words, all.count, own.variables.words[i]);
        test->options.variables = all;
    }
    if (own.suppressions && !test->options.suppressions)
        test->options.suppressions = rf_path_join(pool, test->launch->folder, own.suppressions);
    if (own.from)
        RF_POOL_APPEND(pool, test->saved.words, test->saved.count,
                       (char *)rf_path_join(pool, test->launch->folder, own.from));
    return error;
}

static void add_test(struct rf_suite *suite, const struct rf_launch *launch, const struct rf_framework *framework,
                     const struct rf_case *one) {
    struct rf_pool *pool = suite->pool;
    struct rf_suite_test test = {.group = rf_path_name(launch->program),
                                 .expected = one ? one->expected : "",
                                 .is_case = one,
                                 .runs_only_under_rf = launch->is_campaign || (one && framework->runs_only_under_rf),
                                 .own_status = launch->status,
                                 .launch = launch,
                                 .options = suite->options,
                                 .argv = ended(pool, &launch->arguments)};
    if (rf_mix(rf_combine(hash_of(test.group), hash_of(one ? one->name : ""))) % suite->shard_count != suite->shard - 1)
        return;
    test.options.variables = launch->variables;
    if (one) {
        test.name = rf_pool_text(pool, "%s: %s", test.group, one->name);
        test.own_threads = framework->own_threads;
        test.argv = rf_select_case(pool, framework, test.argv, one->name, &test.options);
    } else {
        test.name =
            rf_pool_text(pool, "%s%s%s", test.group, test.argv[1] ? " " : "", rf_shell_words(pool, test.argv + 1));
    }
    /* A command that passes has expected whatever status its programs had. */
    if (!one && launch->status > 0 && !*suite->failure) test.options.settings.exit_status = (uint64_t)launch->status;
    if (launch->status == RF_SKIPPED_STATUS) test.options.settings.exit_status = RF_SKIPPED_STATUS;
    const char *error = add_own_options(pool, &test, one ? one->options : "");
    test.error = error ? error : "";
    RF_POOL_APPEND(pool, suite->tests, suite->test_count, test);
}

static const struct rf_framework *framework_of(const struct rf_suite *suite, size_t index,
                                               const struct rf_framework **known) {
    for (size_t i = index; i--;)
        if (!strcmp(suite->launches[i].program, suite->launches[index].program)) return known[index] = known[i];
    return known[index] = rf_framework_of(suite->launches[index].program);
}

static void add_tests(struct rf_suite *suite, const struct rf_launch *launch, const struct rf_framework *framework) {
    struct rf_pool *pool = suite->pool;
    struct rf_command command = {.name = launch->program,
                                 .argv = ended(pool, &launch->arguments),
                                 .folder = launch->folder,
                                 .variables = ended(pool, &launch->variables)};
    if (framework && rf_runs_no_case(framework, command.argv)) return;
    struct rf_cases cases = framework ? rf_list_cases(pool, framework, &command) : (struct rf_cases){0};
    for (size_t i = 0; i < cases.count; i++) add_test(suite, launch, framework, &cases.all[i]);
    if (!cases.count) add_test(suite, launch, NULL, NULL);
}

/* Namesakes. */

static bool has_word(const struct rf_word_list *list, const char *word) {
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->words[i], word)) return true;
    return false;
}

/* Meson draws one for each run. */
static bool is_noise(const char *variable) {
    return rf_begins_with(variable, "MALLOC_PERTURB_=") || rf_begins_with(variable, "PWD=");
}

static uint64_t essence_of(const struct rf_suite *suite, const struct rf_suite_test *test) {
    const struct rf_launch *launch = test->launch;
    struct rf_pool pool = {0};
    struct rf_bytes input = {"", 0};
    rf_load_file(&pool, rf_pool_text(&pool, "%s/%s.input", suite->record.folder, launch->id), RF_LARGEST_COPY, &input);
    uint64_t essence = rf_combine(rf_combine(hash_of(launch->program), hash_of(launch->folder)),
                                  rf_hash_bytes(input.data, input.size));
    essence = rf_combine(essence, hash_of(launch->scene && !test->is_case ? launch->scene : ""));
    for (char **word = test->argv + 1; *word; word++) essence = rf_combine(essence, hash_of(*word));
    for (size_t i = 0; i < test->options.variables.count; i++)
        if (!is_noise(test->options.variables.words[i])) essence += hash_of(test->options.variables.words[i]);
    essence = rf_combine(essence, hash_of(rf_shell_words(&pool, ended(&pool, &launch->options))));
    rf_pool_empty(&pool);
    return essence;
}

static int compare_names(const void *a, const void *b) {
    const struct rf_suite_test *first = *(struct rf_suite_test *const *)a, *second = *(struct rf_suite_test *const *)b;
    int order = strcmp(first->name, second->name);
    return order ? order : (first > second) - (first < second);
}

static const char *telling_variables(struct rf_pool *pool, struct rf_suite_test *const *group, size_t count,
                                     size_t index) {
    const struct rf_word_list *own = &group[index]->options.variables;
    const char *text = "";
    for (size_t i = 0; i < own->count; i++) {
        size_t with = 0;
        while (with < count && has_word(&group[with]->options.variables, own->words[i])) with++;
        if (with < count && !is_noise(own->words[i]))
            text = rf_pool_text(pool, "%s%s%s", text, *text ? " " : "", own->words[i]);
    }
    return text;
}

/* Drops repeats, by emptying their names. The rest get the variables that set them apart, or else numbers. */
static void tell_apart(struct rf_suite *suite, struct rf_suite_test **group, size_t count) {
    struct rf_pool *pool = suite->pool;
    uint64_t *essences = rf_pool_take(pool, count * sizeof *essences);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        essences[kept] = essence_of(suite, group[i]);
        while (essences[same] != essences[kept]) same++;
        if (same < kept)
            group[i]->name = "";
        else
            group[kept++] = group[i];
    }
    const char **marks = rf_pool_take(pool, kept * sizeof *marks);
    for (size_t i = 0; i < kept; i++) {
        size_t number = 1;
        marks[i] = telling_variables(pool, group, kept, i);
        for (size_t j = 0; j < i; j++) number += !strcmp(marks[i], marks[j]);
        if (*marks[i]) group[i]->name = rf_pool_text(pool, "%s [%s]", group[i]->name, marks[i]);
        if (number > 1) group[i]->name = rf_pool_text(pool, "%s #%zu", group[i]->name, number);
    }
}

static void settle_names(struct rf_suite *suite) {
    struct rf_suite_test **sorted = rf_pool_take(suite->pool, (suite->test_count + 1) * sizeof(void *));
    for (size_t i = 0; i < suite->test_count; i++) sorted[i] = &suite->tests[i];
    qsort((void *)sorted, suite->test_count, sizeof(void *), compare_names);
    for (size_t first = 0, end; first < suite->test_count; first = end) {
        for (end = first + 1; end < suite->test_count && !strcmp(sorted[first]->name, sorted[end]->name);) end++;
        if (end - first > 1) tell_apart(suite, sorted + first, end - first);
    }
    size_t kept = 0;
    for (size_t i = 0; i < suite->test_count; i++)
        if (*suite->tests[i].name) suite->tests[kept++] = suite->tests[i];
    suite->test_count = kept;
}

void rf_make_tests(struct rf_suite *suite) {
    const struct rf_framework **frameworks = rf_pool_take(suite->pool, suite->launch_count * sizeof(void *));
    for (size_t i = 0; i < suite->launch_count && !rf_console_interrupts(); i++) {
        if (rf_console_is_live())
            rf_console_progress(
                rf_pool_text(suite->pool, "listing cases: %zu of %zu programs", i, suite->launch_count));
        add_tests(suite, &suite->launches[i], framework_of(suite, i, frameworks));
    }
    settle_names(suite);
    if (!rf_console_interrupts()) return;
    suite->test_count = 0;
    rf_suite_fail(suite, "interrupted before the tests were listed, so nothing was searched");
}

const char *rf_test_folder(const struct rf_suite *suite, struct rf_pool *pool, const struct rf_suite_test *test) {
    char name[LONGEST_FOLDER_NAME + 1];
    size_t size = 0;
    for (const char *at = test->name; *at && size < LONGEST_FOLDER_NAME; at++) {
        bool is_plain =
            ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z') || (*at >= '0' && *at <= '9') || (size && strchr("_.", *at));
        if (is_plain || (size && name[size - 1] != '-')) name[size++] = is_plain ? *at : '-';
    }
    return rf_pool_text(pool, "%s/tests/%.*s-%08x", suite->options.out, (int)size, name, (uint32_t)hash_of(test->name));
}
