/* main.c: the rf command. It reads the command line; the supervisor does the rest. */
#include "supervisor/outputs.h"
#include "supervisor/suite/cases.h"
#include "supervisor/suite/suite.h"
#include "supervisor/supervisor.h"
#include "supervisor/support/console.h"
#include "supervisor/support/escape.h"
#include "usage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int fail(const char *message) {
    rf_console_say("%s", message);
    return RF_STATUS_ERROR;
}

static int print_help(unsigned verbs) {
    puts("Usage: " RF_USAGE_TEST "\n       " RF_USAGE_RUN "\n       " RF_USAGE_REPLAY "\n       " RF_USAGE_MERGE
         "\n       " RF_USAGE_CASES "\n       " RF_USAGE_ORDERS "\n\n" RF_DESCRIPTION);
    if (verbs & RF_VERB_RUN) {
        puts("\nOptions of rf run, also read from " RF_OPTIONS_VARIABLE "; defaults are in brackets:");
        rf_print_options(stdout, RF_VERB_RUN, 0);
    }
    if (verbs & RF_VERB_TEST) {
        puts(verbs & RF_VERB_RUN ? "\nrf test takes those that make sense for a suite, and:"
                                 : "\nOptions of rf test; defaults are in brackets:");
        rf_print_options(stdout, RF_VERB_TEST, verbs & RF_VERB_RUN);
    }
    if (verbs == RF_VERB_MERGE) {
        puts("\nOptions of rf merge:");
        rf_print_options(stdout, RF_VERB_MERGE, 0);
    }
    if (verbs == RF_VERB_ORDERS) {
        puts("\nOptions of rf orders; defaults are in brackets:");
        rf_print_options(stdout, RF_VERB_ORDERS, 0);
    }
    if (verbs & RF_VERB_REPLAY) {
        puts("\nOptions of rf replay:");
        rf_print_options(stdout, RF_VERB_REPLAY, 0);
    }
    puts("\nExit status: " RF_STATUSES);
    return RF_STATUS_CLEAN;
}

static int print_version(void) {
    puts("rf " RF_VERSION);
    return RF_STATUS_CLEAN;
}

static bool skip_separator(char *const **words) {
    bool present = **words && !strcmp(**words, "--");
    *words += present;
    return present;
}

static struct rf_command command_of(char *const *words) {
    return (struct rf_command){.name = *words, .argv = *words ? words : NULL};
}

static const char *path_of(struct rf_pool *pool, const char *name) {
    return strchr(name, '/') ? name : rf_find_in_path(pool, name);
}

static const char *list_cases(struct rf_pool *pool, char *const *words, const struct rf_framework **framework,
                              struct rf_cases *cases) {
    const char *path = path_of(pool, *words);
    if (!path || access(path, X_OK)) return rf_pool_text(pool, "cannot run '%s'", *words);
    if (!(*framework = rf_framework_of(path)))
        return rf_pool_text(pool, "'%s' uses no test framework that rf knows", *words);
    *cases = rf_list_cases(pool, *framework, &(struct rf_command){.name = path, .argv = words});
    return NULL;
}

static const char *select_case(struct rf_pool *pool, struct rf_options *options, char *const **words) {
    const struct rf_framework *framework;
    struct rf_cases cases = {0};
    const char *error = list_cases(pool, *words, &framework, &cases);
    if (error) return error;
    size_t at = 0;
    while (at < cases.count && strcmp(cases.all[at].name, options->test_case) != 0) at++;
    if (at == cases.count)
        return rf_pool_text(pool, "'%s' has no case '%s'; `rf cases` names them", **words, options->test_case);
    *words = rf_select_case(pool, framework, *words, options->test_case, options);
    return NULL;
}

/* A program of RF_TESTs takes the options itself, since each test may add its own. Returns for any other. */
static void hand_over(struct rf_pool *pool, char *const *options, char *const *end, char *const *command) {
    const char *path = path_of(pool, *command);
    if (!path || !rf_tests_itself(path)) return;
    struct rf_word_list list = {0};
    RF_POOL_APPEND(pool, list.words, list.count, *command);
    for (; options < end; options++) RF_POOL_APPEND(pool, list.words, list.count, *options);
    do RF_POOL_APPEND(pool, list.words, list.count, *++command);
    while (*command);
    execv(path, list.words);
}

static int run(struct rf_pool *pool, char *const *words) {
    char *const *first = words;
    struct rf_options options;
    const char *error = rf_options_from_variable(pool, &options, getenv(RF_OPTIONS_VARIABLE));
    error = rf_first_error(error, rf_options_parse(pool, &options, RF_VERB_RUN, &words));
    if (error) return rf_reject_options(&options, error);
    if (options.help || options.version) return options.help ? print_help(RF_VERB_RUN) : print_version();
    char *const *end_of_options = words;
    skip_separator(&words);
    if (*words && options.test_case && (error = select_case(pool, &options, &words)))
        return rf_reject_options(&options, error);
    if (*words) hand_over(pool, first, end_of_options, words);
    const char *record = getenv(RF_RECORD_VARIABLE), *path = *words ? path_of(pool, *words) : NULL;
    if (record && *record && path && !access(path, X_OK))
        rf_record_campaign(record, path, words, first, (size_t)(end_of_options - first));
    if (!*words && !options.from) return rf_reject_options(&options, "no program to run; usage: " RF_USAGE_RUN);
    struct rf_command command = command_of(words);
    return rf_supervise_campaign(&options, &command);
}

static int orders(struct rf_pool *pool, char *const *words) {
    struct rf_options options;
    rf_options_init(&options);
    const char *error = rf_options_parse(pool, &options, RF_VERB_ORDERS, &words);
    if (error) return rf_reject_options(&options, error);
    if (options.help || options.version) return options.help ? print_help(RF_VERB_ORDERS) : print_version();
    skip_separator(&words);
    if (!*words) return rf_reject_options(&options, "no program to run; usage: " RF_USAGE_ORDERS);
    if (options.test_case && (error = select_case(pool, &options, &words))) return rf_reject_options(&options, error);
    struct rf_command command = command_of(words);
    return rf_supervise_orders(&options, &command);
}

static int replay(struct rf_pool *pool, char *const *words) {
    struct rf_options options;
    rf_options_init(&options);
    const char *error = rf_options_parse(pool, &options, RF_VERB_REPLAY, &words);
    const char *schedule = !error && *words && strcmp(*words, "--") != 0 ? *words++ : NULL;
    if (schedule) error = rf_options_parse(pool, &options, RF_VERB_REPLAY, &words);
    if (error) return rf_reject_options(&options, error);
    if (options.help || options.version) return options.help ? print_help(RF_VERB_REPLAY) : print_version();
    if (!schedule) return rf_reject_options(&options, "no schedule to replay; usage: " RF_USAGE_REPLAY);
    if (!skip_separator(&words) && *words) {
        rf_options_parse_all(pool, &options, RF_VERB_REPLAY, words); /* for the outputs that they name */
        return rf_reject_options(
            &options, rf_pool_text(pool, "unexpected '%s' after the schedule; usage: " RF_USAGE_REPLAY, *words));
    }
    struct rf_command command = command_of(words);
    return rf_supervise_replay(&options, schedule, &command);
}

static int test(struct rf_pool *pool, char *const *words) {
    struct rf_options options;
    const char *error = rf_options_from_variable(pool, &options, getenv(RF_OPTIONS_VARIABLE));
    error = rf_first_error(error, rf_options_parse(pool, &options, RF_VERB_TEST, &words));
    if (error) return rf_reject_options(&options, error);
    if (options.help || options.version) return options.help ? print_help(RF_VERB_TEST) : print_version();
    skip_separator(&words);
    if (!*words) return rf_reject_options(&options, "no command to run; usage: " RF_USAGE_TEST);
    return rf_supervise_suite(&options, words);
}

static int merge(struct rf_pool *pool, char *const *words) {
    struct rf_options options;
    rf_options_init(&options);
    const char *error = rf_options_parse(pool, &options, RF_VERB_MERGE, &words);
    if (error) return rf_reject_options(&options, error);
    if (options.help || options.version) return options.help ? print_help(RF_VERB_MERGE) : print_version();
    skip_separator(&words);
    if (!*words) return rf_reject_options(&options, "no folder to merge; usage: " RF_USAGE_MERGE);
    return rf_merge_suites(&options, words);
}

static int cases(struct rf_pool *pool, char *const *words) {
    const struct rf_framework *framework;
    struct rf_cases found = {0};
    if (*words && (!strcmp(*words, "--help") || !strcmp(*words, "-h"))) return print_help(0);
    if (*words && !strcmp(*words, "--version")) return print_version();
    skip_separator(&words);
    const char *error =
        *words && **words != '-' ? list_cases(pool, words, &framework, &found) : "usage: " RF_USAGE_CASES;
    if (error) return fail(error);
    for (size_t i = 0; i < found.count; i++) puts(found.all[i].name);
    return RF_STATUS_CLEAN;
}

static int dispatch(struct rf_pool *pool, char *const *words) {
    const char *verb = *words++;
    if (!verb) return fail("expected a command: " RF_USAGE_RUN ", or `rf --help`");
    if (!strcmp(verb, "run")) return run(pool, words);
    if (!strcmp(verb, "test")) return test(pool, words);
    if (!strcmp(verb, "merge")) return merge(pool, words);
    if (!strcmp(verb, "cases")) return cases(pool, words);
    if (!strcmp(verb, "replay")) return replay(pool, words);
    if (!strcmp(verb, "orders")) return orders(pool, words);
    if (!strcmp(verb, "--version") || !strcmp(verb, "version")) return print_version();
    if (!strcmp(verb, "--help") || !strcmp(verb, "-h") || !strcmp(verb, "help"))
        return print_help(RF_VERB_RUN | RF_VERB_TEST | RF_VERB_REPLAY);

    static const char *const verbs[] = {"test", "run", "replay", "merge", "cases", "orders", "--help", "--version"};
    struct rf_guess guess = {.word = rf_bytes_of(verb)};
    for (size_t i = 0; i < RF_COUNT(verbs); i++) rf_guess_consider(&guess, rf_bytes_of(verbs[i]));
    if (!guess.best.data) return fail(rf_pool_text(pool, "unknown command '%s'; usage: " RF_USAGE_RUN, verb));
    return fail(rf_pool_text(pool, "unknown command '%s'; did you mean '%s'?", verb, guess.best.data));
}

int main(int argc, char **argv) {
    /* A closed standard descriptor would be taken by a channel, and messages would go into that. */
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
    struct rf_pool pool = {0};
    int status = dispatch(&pool, argv + (argc > 0));
    rf_pool_empty(&pool);
    return status;
}
