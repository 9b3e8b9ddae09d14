/* main.c: the rf command. It reads the command line; the supervisor does the rest. */
#include "supervisor/outputs.h"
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
    puts("Usage: " RF_USAGE_RUN "\n       " RF_USAGE_REPLAY "\n\n" RF_DESCRIPTION);
    if (verbs & RF_VERB_RUN) {
        puts("\nOptions of rf run, also read from " RF_OPTIONS_VARIABLE "; defaults are in brackets:");
        rf_print_options(stdout, RF_VERB_RUN, 0);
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

/* A program of RF_TESTs takes the options itself, since each test may add its own. Returns for any other. */
static void hand_over(struct rf_pool *pool, char *const *options, char *const *end, char *const *command) {
    const char *path = strchr(*command, '/') ? *command : rf_find_in_path(pool, *command);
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
    if (*words) hand_over(pool, first, end_of_options, words);
    if (!*words && !options.from) return rf_reject_options(&options, "no program to run; usage: " RF_USAGE_RUN);
    struct rf_command command = command_of(words);
    return rf_supervise_campaign(&options, &command);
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

static int dispatch(struct rf_pool *pool, char *const *words) {
    const char *verb = *words++;
    if (!verb) return fail("expected a command: " RF_USAGE_RUN ", or `rf --help`");
    if (!strcmp(verb, "run")) return run(pool, words);
    if (!strcmp(verb, "replay")) return replay(pool, words);
    if (!strcmp(verb, "--version") || !strcmp(verb, "version")) return print_version();
    if (!strcmp(verb, "--help") || !strcmp(verb, "-h") || !strcmp(verb, "help"))
        return print_help(RF_VERB_RUN | RF_VERB_REPLAY);

    static const char *const verbs[] = {"run", "replay", "--help", "--version"};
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
