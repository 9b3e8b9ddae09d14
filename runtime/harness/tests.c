/* tests.c: the main function of a program of RF_TESTs.
 *
 * Invariant: each test has a campaign of its own, whose workers are this program with --filter=NAME. Status 0 means
 * that a test was selected, and that each came out as it says it should.
 */
#include "harness/harness.h"
#include "rf/rf.h"
#include "supervisor/formats/schedule_file.h"
#include "supervisor/outputs.h"
#include "supervisor/supervisor.h"
#include "supervisor/support/console.h"
#include "supervisor/support/escape.h"
#include "supervisor/support/files.h"
#include "worker/link.h"

#define FILTER "--filter="

struct request {
    const char *filter;
    bool list, list_all;
};

bool rf_has_tests(void) { return &rf_tests_; }

static const struct rf_test *selected_from(const struct rf_test *test, const char *filter) {
    while (test && !rf_is_selected_(test, filter)) test = test->next;
    return test;
}

static const struct rf_test *first_selected(const char *filter) {
    return selected_from(rf_has_tests() ? rf_tests_ : NULL, filter);
}

#define EACH_SELECTED(test, filter)                                                                                    \
    for (const struct rf_test *test = first_selected(filter); test; test = selected_from(test->next, filter))

static bool take_word(struct request *request, const char *word) {
    if (rf_begins_with(word, FILTER))
        request->filter = word + strlen(FILTER);
    else if (!strcmp(word, "--list"))
        request->list = true;
    else if (!strcmp(word, "--list-all")) /* for `rf test` */
        request->list = request->list_all = true;
    else
        return false;
    return true;
}

/* Several tests get here only if a wrapper hid the program from `rf run`. They then share each execution. */
static int run_in_worker(const char *filter) {
    if (!first_selected(filter))
        rf_worker_leave(RF_MESSAGE_REFUSE, "the program has no test that matches its --filter");
    EACH_SELECTED (test, filter) {
        if ((*test->options || *test->expected) && !(filter && !strcmp(filter, test->name)))
            rf_worker_leave(RF_MESSAGE_REFUSE, "test %s needs a campaign of its own; run the program without rf run",
                            test->name);
    }
    EACH_SELECTED (test, filter) test->run();
    return 0;
}

/* A bit for each kind; none for a word that names none. */
static uint32_t kinds_named(const char *word) {
    uint32_t kinds = 0;
    for (int kind = RF_NO_FINDING + 1; kind < RF_FINDING_KIND_COUNT; kind++)
        if (!strcmp(word, "any") || !strcmp(word, rf_name_of_finding(kind))) kinds |= 1U << kind;
    return kinds;
}

/* summary.json becomes summary.NAME.json, so that no test overwrites another's. */
static void name_outputs_after(struct rf_pool *pool, struct rf_options *options, const char *name) {
    for (size_t i = 0; i < RF_OUTPUT_COUNT; i++) {
        const char *path = *rf_output_path(options, i);
        if (!path || !strcmp(path, "-") || rf_begins_with(path, "/dev/")) continue;
        const char *dot = strrchr(rf_path_name(path), '.'), *end = dot ? dot : path + strlen(path);
        *rf_output_path(options, i) = rf_pool_text(pool, "%.*s.%s%s", (int)(end - path), path, name, end);
    }
}

static const char *options_of(struct rf_pool *pool, struct rf_options *options, const char *own, char *const *words) {
    const char *error = rf_options_from_variable(pool, options, getenv(RF_OPTIONS_VARIABLE));
    error = rf_first_error(error, rf_options_parse_text(pool, options, rf_bytes_of(own)));
    return rf_first_error(error, rf_options_parse_all(pool, options, RF_VERB_RUN, words));
}

/* Also of the tests that this run will not get to. */
static void remove_old_outputs(struct rf_pool *pool, const char *filter, char *const *words) {
    EACH_SELECTED (test, filter) {
        struct rf_options options;
        options_of(pool, &options, test->options, words);
        rf_remove_old_outputs(&options);
        name_outputs_after(pool, &options, test->name);
        rf_remove_old_outputs(&options);
    }
}

static int run_test(struct rf_pool *pool, const struct rf_test *test, char *program, char *const *words, bool alone) {
    struct rf_options options;
    uint32_t expected = kinds_named(test->expected), found = 0;
    const char *error = options_of(pool, &options, test->options, words);
    if (!error && *test->expected && !expected)
        error = rf_pool_text(pool, "'%s' is no kind of finding; name one as reports do, or 'any'", test->expected);
    rf_console_say("test %s%s%s", test->name, expected ? ", which expects a finding: " : "",
                   expected ? test->expected : "");
    if (error) {
        rf_console_say("%s", error);
        return RF_STATUS_ERROR;
    }
    if (!alone) name_outputs_after(pool, &options, test->name);
    if (expected) options.junit = options.sarif = NULL; /* CI would read the finding as a failure */
    options.found_kinds = &found;

    char *argv[] = {program, rf_pool_text(pool, FILTER "%s", test->name), NULL};
    struct rf_command command = rf_own_command(pool, argv);
    int status = rf_supervise_campaign(&options, &command);
    if (!expected || status == RF_STATUS_ERROR) return status;
    if (found && !(found & ~expected)) return RF_STATUS_CLEAN;
    rf_console_say("%s", found ? "that is not the finding that the test expects" : "the expected finding did not show");
    return RF_STATUS_FINDING;
}

static int run_selected(struct rf_pool *pool, const char *filter, char *program, char *const *words) {
    size_t count = 0, passed = 0;
    EACH_SELECTED (test, filter) count++;
    remove_old_outputs(pool, filter, words);
    int worst = RF_STATUS_CLEAN;
    const char *others = "";
    EACH_SELECTED (test, filter) {
        int status = run_test(pool, test, program, words, count == 1);
        passed += status == RF_STATUS_CLEAN;
        if (status != RF_STATUS_CLEAN)
            others = rf_pool_text(pool, "%s%s%s", others, *others ? ", " : "; failed: ", test->name);
        if (status != RF_STATUS_CLEAN && worst != RF_STATUS_FINDING) worst = status;
        if (rf_console_interrupts()) break;
    }
    rf_console_say("%zu of %zu test%s passed%s", passed, count, rf_plural(count), others);
    return worst == RF_STATUS_CLEAN && passed < count ? RF_STATUS_ERROR : worst;
}

static const char *find_namesakes(struct rf_pool *pool) {
    EACH_SELECTED (test, NULL) {
        if (selected_from(test->next, test->name))
            return rf_pool_text(pool, "two tests are named %s; rename one", test->name);
    }
    return NULL;
}

static int obey(struct rf_pool *pool, const struct request *request, char *program, char *const *words) {
    struct rf_options options;
    const char *error = options_of(pool, &options, "", words);
    if (!error) error = find_namesakes(pool);
    if (error) {
        remove_old_outputs(pool, request->filter, words);
        return rf_reject_options(&options, error);
    }
    if (options.version) {
        puts("rf " RF_VERSION);
    } else if (options.help) {
        printf("Usage: %s [--list] [" FILTER "GLOB,...] [OPTION...]\n\nRuns a campaign for each test, with these "
               "options:\n",
               program);
        rf_print_options(stdout, RF_VERB_RUN, 0);
    } else if (request->list) {
        EACH_SELECTED (test, request->filter)
            printf(request->list_all ? "%s\t%s\t%s\n" : "%s\n", test->name, test->options, test->expected);
    } else if (!first_selected(request->filter)) {
        return rf_reject_options(&options, "no test matches; --list names them");
    } else if (!rf_is_recorded) {
        return run_selected(pool, request->filter, program, words);
    }
    return RF_STATUS_CLEAN;
}

int __rf_run_tests(int argc, char **argv) {
    struct request request = {0};
    if (rf_channel) {
        for (int i = 1; i < argc; i++) take_word(&request, argv[i]);
        return run_in_worker(request.filter);
    }
    struct rf_pool pool = {0};
    char **words = rf_pool_take(&pool, (size_t)(argc + 1) * sizeof *words), **next = words;
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--filter") && i + 1 < argc)
            request.filter = argv[++i];
        else if (!take_word(&request, argv[i]))
            *next++ = argv[i];
    }
    int status = obey(&pool, &request, argv[0], words);
    rf_pool_empty(&pool);
    return status;
}
