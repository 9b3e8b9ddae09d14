/* explore.c: rf_explore, a campaign over one callback of a program that another test framework runs.
 *
 * Invariant: a worker runs the case from its start, so the callback finds its fixtures. Its last argument names the
 * case, and gives the results of that case's earlier explorations, which return them again: the next is the one to run.
 */
#include "harness/harness.h"
#include "rf/rf.h"
#include "sched/heap/leaks.h"
#include "supervisor/outputs.h"
#include "supervisor/supervisor.h"
#include "supervisor/support/console.h"
#include "supervisor/support/escape.h"
#include "supervisor/support/files.h"
#include "worker/link.h"

#include <unistd.h>

#define EXPLORE "--rf-explore=" /* then RESULTS:CASE */

enum { LONGEST_COMMAND_LINE = 16 << 20 };

extern void cmocka_set_test_filter(const char *pattern) __attribute__((weak));

/* In a worker. */

static struct {
    const char *test_case, *results;
    bool reached;
} wanted;

static void check_reached(void) {
    if (!wanted.reached && rf_self())
        rf_worker_leave(RF_MESSAGE_REFUSE,
                        "case '%s', run by itself, never got to rf_explore; give rf_explore the name by which the "
                        "framework selects the case",
                        wanted.test_case);
}

void rf_take_explored(int argc, char **argv) {
    const char *word = argc > 1 ? argv[argc - 1] : "", *colon = strchr(word, ':');
    if (!rf_begins_with(word, EXPLORE) || !colon) return;
    argv[argc - 1] = NULL;
    wanted.results = word + strlen(EXPLORE);
    wanted.test_case = colon + 1;
    if (cmocka_set_test_filter) cmocka_set_test_filter(wanted.test_case);
    atexit(check_reached);
}

static int run_in_worker(const char *test_case, void (*callback)(void *), void *argument) {
    /* The whole program is being searched, or one callback explores another. */
    if (!wanted.test_case || wanted.reached) {
        callback(argument);
        return RF_STATUS_CLEAN;
    }
    if (strcmp(test_case, wanted.test_case) != 0) return RF_STATUS_CLEAN;
    if (*wanted.results != ':') return *wanted.results++ - '0';
    wanted.reached = true;
    callback(argument);
    rf_keep_callers(rf_self());
    _exit(0);
}

/* In the test program itself. */

struct history {
    const char *test_case, *results;
    struct history *next;
};

static struct history *history_of(struct rf_pool *pool, const char *test_case) {
    static struct history *all;
    for (struct history *known = all; known; known = known->next)
        if (!strcmp(known->test_case, test_case)) return known;
    struct history *history = rf_pool_take(pool, sizeof *history);
    *history = (struct history){rf_pool_text(pool, "%s", test_case), "", all};
    return all = history;
}

static bool is_google_test(const char *test_case) { return strchr(test_case, '.'); }

/* From /proc, because frameworks take their own flags out of argv. */
static char **worker_arguments(struct rf_pool *pool, const struct history *history) {
    struct rf_bytes line;
    struct rf_word_list list = {0};
    if (rf_load_file(pool, "/proc/self/cmdline", LONGEST_COMMAND_LINE, &line) || !line.size) return NULL;
    for (const char *word = line.data; word < line.data + line.size; word += strlen(word) + 1)
        if (!rf_begins_with(word, "--gtest_filter=") && !rf_begins_with(word, "--gtest_output="))
            RF_POOL_APPEND(pool, list.words, list.count, (char *)word);
    if (is_google_test(history->test_case))
        RF_POOL_APPEND(pool, list.words, list.count, rf_pool_text(pool, "--gtest_filter=%s", history->test_case));
    RF_POOL_APPEND(pool, list.words, list.count,
                   rf_pool_text(pool, EXPLORE "%s:%s", history->results, history->test_case));
    RF_POOL_APPEND(pool, list.words, list.count, NULL);
    return list.words;
}

static int supervise(struct rf_pool *pool, const struct history *history, const char *text) {
    /* The one case that is left would belong to the first shard. */
    static char *const unsharded[] = {"GTEST_TOTAL_SHARDS=1", "GTEST_SHARD_INDEX=0", NULL};
    struct rf_options options;
    char **argv = worker_arguments(pool, history);
    rf_options_init(&options);
    const char *error = text ? rf_options_parse_text(pool, &options, rf_bytes_of(text)) : NULL;
    if (!error && !argv) error = "rf_explore cannot read this program's arguments from /proc";
    if (error) return rf_reject_options(&options, error);
    struct rf_command command = rf_own_command(pool, argv);
    command.variables = is_google_test(history->test_case) ? unsharded : NULL;
    fflush(stdout); /* so that the report comes under the case's heading */
    return rf_supervise_campaign(&options, &command);
}

int __rf_explore(const char *test_case, void (*callback)(void *), void *argument, const char *options) {
    if (rf_channel) return run_in_worker(test_case, callback, argument);
    if (rf_is_recorded) return callback(argument), RF_STATUS_CLEAN; /* its whole case is to be searched */
    static struct rf_pool lasting;
    struct rf_pool scratch = {0};
    struct history *history = history_of(&lasting, test_case);
    int status = supervise(&scratch, history, options);
    history->results = rf_pool_text(&lasting, "%s%d", history->results, status);
    rf_pool_empty(&scratch);
    /* Ctrl-C is meant for the whole suite. */
    if (rf_console_interrupts()) raise(SIGINT);
    return status;
}
