/* fuzzer.c: see fuzzer.h. Findings are judged as in any campaign, with the payload as standard input. */
#include "harness/fuzzer/fuzzer.h"
#include "base/real.h"
#include "harness/harness.h"
#include "supervisor/campaign.h"
#include "supervisor/supervisor.h"
#include "supervisor/support/escape.h"
#include "supervisor/support/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct rf_fuzzer_flags rf_fuzzer_flags;
struct rf_fuzzer_knowledge rf_fuzzer_knowledge;

static uint8_t extra_counters[RF_EXTRA_COUNTERS]
    __attribute__((section("__libfuzzer_extra_counters"), aligned(64), used, retain));

static struct fuzzer {
    struct rf_campaign campaign;
    struct rf_child child;
    pid_t pid;
    size_t edge_count;
    /* Where these lie in the channel, which the program may overwrite. */
    struct rf_exchange *exchange;
    uint8_t *edges, *payload;
    size_t payload_room;
} *fuzzer;

static _Noreturn void give_up(const char *message) {
    struct rf_task *task = &fuzzer->campaign.task;
    rf_task_fail(task, message);
    rf_child_close(&fuzzer->child);
    const char *path = rf_path_join(&task->pool, task->options.out, "unfinished-input");
    if (task->input.bytes.size && !rf_store_file(path, task->input.bytes))
        rf_console_say("the input at hand is saved as '%s'", path);
    _Exit(rf_task_close(task));
}

static void update_summary(void) {
    struct rf_summary *summary = &fuzzer->campaign.task.summary;
    summary->time = rf_console_clock() - fuzzer->campaign.task.began - summary->confirm_time;
    if (fuzzer->child.channel) rf_gather_evidence(&fuzzer->campaign, fuzzer->child.channel);
}

/* libFuzzer calls exit when it has found nothing. */
static void conclude(int status, void *unused) {
    (void)unused;
    struct rf_task *task = &fuzzer->campaign.task;
    if (getpid() != fuzzer->pid) return;
    update_summary();
    rf_child_close(&fuzzer->child);
    if (status || !task->summary.executions) {
        rf_task_settle_files(task, false);
        return;
    }
    rf_conclude(&fuzzer->campaign);
    rf_console_take_signals(&task->signals);
    status = rf_task_close(task);
    fflush(NULL);
    if (status) _Exit(status);
}

/* libFuzzer would apply these to its own process, in which the harness never runs. As there, the limit of one
 * allocation is that of the whole unless it is given. */
static void take_memory_flags(struct rf_options *options) {
    enum { MB_BITS = 20, USUAL_RSS_MB = 2048 };
    const struct rf_fuzzer_flags *flags = &rf_fuzzer_flags;
    struct rf_settings *settings = &options->settings;
    if (flags->detect_leaks >= 0) settings->leaks = flags->detect_leaks;
    if (!rf_option_given(options, "rss-limit") && !rf_under_sanitizer())
        settings->rss_limit = (uint64_t)USUAL_RSS_MB << MB_BITS;
    if (flags->rss_limit_mb >= 0) settings->rss_limit = (uint64_t)RF_MIN(flags->rss_limit_mb, INT32_MAX) << MB_BITS;
    long malloc_mb = flags->malloc_limit_mb > 0 ? flags->malloc_limit_mb : flags->rss_limit_mb;
    if (malloc_mb > 0) settings->malloc_limit = (uint64_t)RF_MIN(malloc_mb, INT32_MAX) << MB_BITS;
}

static void open_campaign(void) {
    static struct rf_pool pool;
    struct rf_options options;
    fuzzer = rf_pool_take(&pool, sizeof *fuzzer);
    struct rf_campaign *campaign = &fuzzer->campaign;
    struct rf_task *task = &campaign->task;
    const char *error = rf_options_from_variable(&pool, &options, getenv(RF_OPTIONS_VARIABLE));
    options.settings.outcomes = false;
    take_memory_flags(&options);
    rf_task_open(task, &options);
    rf_console_restore_signals(&task->signals); /* they are libFuzzer's */
    if (!error) error = rf_load_suppressions(campaign, options.suppressions);
    task->command = rf_own_command(&pool, rf_fuzzer_flags.worker_argv);
    if (error || !rf_task_prepare(task)) give_up(error);
    campaign->isolation = RF_MAX(options.settings.isolation, RF_ISOLATION_REWIND);
    fuzzer->edge_count = rf_counters_find();
    fuzzer->pid = getpid();
    on_exit(conclude, NULL);
}

static void start_worker(void) {
    struct rf_campaign *campaign = &fuzzer->campaign;
    struct rf_task *task = &campaign->task;
    if (!rf_child_open(task, &fuzzer->child, RF_RERUN_SLOT + 1, RF_JOB_TRIALS, NULL)) give_up(NULL);
    struct rf_channel *channel = fuzzer->child.channel;
    channel->settings.isolation = campaign->isolation;
    task->summary.isolation = rf_isolation_name(campaign->isolation);
    channel->ignored_count = RF_MIN(campaign->settled_count, (uint32_t)RF_MAX_IGNORED);
    for (uint32_t i = 0; i < channel->ignored_count; i++) channel->ignored[i] = campaign->settled[i];

    fuzzer->payload_room = fuzzer->child.size / 4;
    channel->exchange = fuzzer->exchange = rf_arena_take(&channel->found_arena, sizeof *fuzzer->exchange);
    fuzzer->payload = rf_arena_take(&channel->found_arena, fuzzer->payload_room);
    fuzzer->edges = rf_arena_take(&channel->found_arena, fuzzer->edge_count);
    if (!fuzzer->edges) give_up("the program's coverage counters do not fit in shared memory; raise `ulimit -v`");

    /* Its standard input is empty, as a replay's is once the payload has been read. */
    struct rf_input input = task->input;
    task->input.bytes.size = 0;
    if (!rf_child_start(task, &fuzzer->child)) give_up(NULL);
    task->input = input;
}

static bool can_descend(const struct rf_campaign *campaign) {
    return campaign->task.options.settings.isolation == RF_ISOLATION_AUTO && campaign->isolation != RF_ISOLATION_FRESH;
}

static void descend(const char *reason) {
    struct rf_campaign *campaign = &fuzzer->campaign;
    if (!can_descend(campaign))
        give_up(rf_pool_text(&campaign->task.pool, "%s, so fuzzing cannot go on under --isolation=%s", reason,
                             rf_isolation_name(campaign->isolation)));
    rf_console_say("%s; going on with --isolation=%s", reason, rf_isolation_name(++campaign->isolation));
    update_summary();
    rf_child_close(&fuzzer->child);
    campaign->task.passed_count = 0;
    for (uint32_t i = 0; i < campaign->settled_count; i++)
        RF_POOL_APPEND(&campaign->task.pool, campaign->task.passed, campaign->task.passed_count, campaign->settled[i]);
}

/* -minimize_crash compares the token, and -fork shows the line with ERROR. */
static _Noreturn void crash(struct rf_task *task) {
    const struct rf_summary_finding *finding = &task->summary.findings[0];
    const char *kind = rf_name_of_finding(finding->verdict.kind);
    rf_child_close(&fuzzer->child);
    rf_console_write(
        rf_bytes_of(rf_pool_text(&task->pool, "==%d== ERROR: rf: %s at %s\nDEDUP_TOKEN: %s-%016" PRIx64 "\n", getpid(),
                                 kind, finding->location, kind, finding->identity)));
    update_summary();
    rf_task_close(task);
    abort();
}

static void on_finding(void) {
    struct rf_campaign *campaign = &fuzzer->campaign;
    struct rf_pool scratch = {0};
    struct rf_schedule found;
    if (!rf_received_schedule(&fuzzer->child, &scratch, &found) || found.verdict.kind == RF_NO_FINDING) {
        descend("the program overwrote rf's memory");
    } else {
        enum rf_judgement judgement = rf_judge_finding(campaign, &found);
        rf_tell_of_settled(campaign, &found, fuzzer->child.channel);
        if (judgement == RF_JUDGED_REPORTED) crash(&campaign->task);
        if (judgement == RF_JUDGED_UNCONFIRMED && can_descend(campaign))
            descend("an earlier execution may have left something behind");
        else
            rf_child_resume(&fuzzer->child);
    }
    rf_pool_empty(&scratch);
}

/* At once, while its input is at hand. */
static void on_unended(void) {
    struct rf_campaign *campaign = &fuzzer->campaign;
    const char *earlier = campaign->doubt;
    campaign->doubt = NULL;
    update_summary();
    rf_note_unended(campaign, &fuzzer->child);
    if (rf_follow_unended(campaign)) crash(&campaign->task);
    if (campaign->doubt) give_up(campaign->doubt);
    campaign->doubt = earlier;
    rf_child_resume(&fuzzer->child);
}

/* Returns when a worker waits for a request; false if the last one has to be made again, because its worker is gone
 * or its execution stopped at a finding that is to be passed over. */
static bool await_worker(void) {
    struct rf_task *task = &fuzzer->campaign.task;
    struct rf_child *child = &fuzzer->child;
    for (bool answered = true;;) {
        if (!child->channel) start_worker();
        rf_children_wait(child, 1);
        int news = rf_child_news(task, child);
        switch (news) {
        case RF_NEWS_NONE: continue;
        case RF_MESSAGE_TRIAL: return answered;
        case RF_MESSAGE_UNENDED: on_unended(); continue;
        case RF_MESSAGE_FINDING: on_finding(); break;
        case RF_MESSAGE_DESCEND: descend(rf_received_message(child)); break;
        case RF_NEWS_LOST: descend(rf_pool_text(&task->pool, "a worker %s", child->fate)); break;
        case RF_MESSAGE_REFUSE: give_up(rf_received_message(child));
        default: give_up("the program ended before it called LLVMFuzzerTestOneInput");
        }
        answered = false;
    }
}

static bool ask(enum rf_request request, const struct rf_trailer *trailer) {
    struct rf_exchange *exchange = fuzzer->exchange;
    exchange->request = request;
    exchange->trailer = *trailer;
    rf_child_resume(&fuzzer->child);
    return await_worker();
}

static bool execute(struct rf_bytes payload, const struct rf_trailer *trailer) {
    struct rf_exchange *exchange = fuzzer->exchange;
    if (payload.size > fuzzer->payload_room) give_up("an input is too large to share with the worker; set -max_len");
    exchange->payload = payload.size ? memcpy(fuzzer->payload, payload.data, payload.size) : fuzzer->payload;
    exchange->payload_size = payload.size;
    exchange->edges = fuzzer->edges;
    exchange->edge_count = fuzzer->edge_count;
    exchange->profile_values = rf_fuzzer_flags.profile_values;
    exchange->turn = ++fuzzer->campaign.task.summary.executions;
    return ask(RF_REQUEST_RUN, trailer);
}

static void learn_points(const uint64_t *points, uint32_t count) {
    struct rf_fuzzer_knowledge *known = &rf_fuzzer_knowledge;
    for (uint32_t i = 0; i < RF_MIN(count, (uint32_t)RF_TRAILER_POINTS); i++) {
        uint32_t at = 0;
        while (at < known->point_count && known->points[at] != points[i]) at++;
        if (at == known->point_count && at < RF_COUNT(known->points)) known->points[known->point_count++] = points[i];
    }
}

/* As narrow as they can be, since C compares bytes as ints. */
static struct rf_compared_words as_words(const uint64_t numbers[2]) {
    uint64_t both = numbers[0] | numbers[1];
    struct rf_compared_words words = {.size = both <= UINT8_MAX    ? 1
                                              : both <= UINT16_MAX ? 2
                                              : both <= UINT32_MAX ? 4
                                                                   : 8};
    for (int i = 0; i < 2; i++) memcpy(words.operands[i], &numbers[i], sizeof *numbers);
    return words;
}

static void learn(const struct rf_exchange *exchange) {
    struct rf_fuzzer_knowledge *known = &rf_fuzzer_knowledge;
    known->has_choices |= exchange->had_choices != 0;
    learn_points(exchange->learned, exchange->learned_count);
    known->compared_count = 0;
    for (size_t i = 0; i < RF_NUMBER_SLOTS; i++)
        if (exchange->comparisons.numbers[i].size)
            known->compared[known->compared_count++] = as_words(exchange->comparisons.numbers[i].operands);
    for (size_t i = 0; i < RF_WORD_SLOTS; i++) {
        const struct rf_compared_words *words = &exchange->comparisons.words[i];
        if (words->size && words->size <= RF_LONGEST_WORD) known->compared[known->compared_count++] = *words;
    }
}

int rf_fuzzer_run(const uint8_t *input, size_t size) {
    if (!fuzzer) {
        open_campaign();
        await_worker();
    }
    struct rf_task *task = &fuzzer->campaign.task;
    struct rf_trailer trailer;
    if (rf_trailer_take(input, &size, &trailer) == RF_TRAILER_UNKNOWN)
        rf_task_notice(task, "an input has a trailer from a newer rf; it runs under the default schedule");
    task->input.bytes = (struct rf_bytes){(const char *)input, RF_MIN(size, rf_fuzzer_flags.max_len)};
    while (!execute(task->input.bytes, &trailer)) continue;
    task->input.bytes = rf_bytes_of("");
    task->summary.finished++;
    if (fuzzer->child.channel->cut_short) rf_task_notice(task, "an input was cut short at --max-steps");

    learn(fuzzer->exchange);
    rf_counters_load(fuzzer->edges);
    memcpy(extra_counters, fuzzer->exchange->extra, sizeof extra_counters);
    rf_comparisons_repeat(&fuzzer->exchange->comparisons);
    return fuzzer->exchange->result == -1 ? -1 : 0;
}

void rf_fuzzer_mutate_abstract(struct rf_abstract_schedule *abstract, uint64_t seed) {
    if (!fuzzer || !ask(RF_REQUEST_MUTATE, &(struct rf_trailer){.seed = seed, .abstract = *abstract})) return;
    if (fuzzer->exchange->trailer.abstract.count <= RF_MAX_CONSTRAINTS) *abstract = fuzzer->exchange->trailer.abstract;
}
