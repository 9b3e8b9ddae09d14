/* supervisor.c: one campaign, from its options to its exit status.
 *
 * Invariant: the supervisor outlives any worker. Whatever goes wrong with a worker moves the campaign down the ladder,
 * or ends it with an error.
 */
#include "supervisor/supervisor.h"
#include "base/frameworks.h"
#include "supervisor/explain/explain.h"
#include "supervisor/support/files.h"

#include <stdlib.h>
#include <unistd.h>

#define SLOW_START_GRACE (30 * RF_ONE_SECOND)
#define SHORT_GRACE (5 * RF_ONE_SECOND)
#define LONGEST_UNSAVED (10 * RF_ONE_SECOND)

enum { LARGEST_SUPPRESSIONS = 16 << 20 };

static bool can_descend(const struct rf_campaign *campaign) {
    return campaign->task.options.settings.isolation == RF_ISOLATION_AUTO && campaign->isolation != RF_ISOLATION_FRESH;
}

static void descend(struct rf_campaign *campaign, const char *reason) {
    struct rf_task *task = &campaign->task;
    rf_console_say("%s; going on with --isolation=%s", reason, rf_isolation_name(++campaign->isolation));
    rf_worker_pool_retire(campaign);
    /* The execution that was broken off must not use up the last of --runs. */
    if (campaign->past.executions > campaign->past.finished + campaign->past.cut_short + campaign->past.abandoned)
        campaign->past.executions--;
    /* Races that did not confirm get another chance. */
    task->passed_count = 0;
    for (uint32_t i = 0; i < campaign->settled_count; i++)
        RF_POOL_APPEND(&task->pool, task->passed, task->passed_count, campaign->settled[i]);
    rf_ledger_begin_round(campaign);
    rf_worker_pool_start(campaign);
}

static void descend_or_fail(struct rf_campaign *campaign, const char *reason) {
    struct rf_task *task = &campaign->task;
    if (can_descend(campaign)) {
        descend(campaign, rf_pool_text(&task->pool, "%s", reason));
        return;
    }
    const char *advice = campaign->isolation == RF_ISOLATION_FRESH ? "rf has no safer one" : "try --isolation=auto";
    rf_task_fail(task, rf_pool_text(&task->pool, "%s, so the campaign cannot go on under --isolation=%s; %s", reason,
                                    rf_isolation_name(campaign->isolation), advice));
}

/* The execution that it was running may have been at fault, and its schedule is gone. */
static void on_lost(struct rf_campaign *campaign, const struct rf_child *child, const char *reason) {
    rf_worker_pool_update(campaign);
    campaign->lost_worker.reason = reason;
    campaign->lost_worker.made_up_at = campaign->task.summary.executions + child->channel->finished;
    descend_or_fail(campaign, reason);
}

static void on_finding(struct rf_campaign *campaign, struct rf_child *child) {
    struct rf_pool scratch = {0};
    struct rf_schedule found;
    if (!rf_received_schedule(child, &scratch, &found) || found.verdict.kind == RF_NO_FINDING) {
        on_lost(campaign, child, "the program overwrote rf's memory");
    } else {
        rf_worker_pool_update(campaign);
        struct rf_task *task = &campaign->task;
        uint64_t before = task->summary.confirm_time;
        enum rf_judgement judgement = rf_judge_finding(campaign, &found);
        rf_tell_of_settled(campaign, &found, child->channel);
        if (task->options.client) task->deadline = rf_later_by(task->deadline, task->summary.confirm_time - before);
        if (judgement == RF_JUDGED_REPORTED && rf_is_enough(campaign))
            campaign->over = true;
        else if (judgement == RF_JUDGED_UNCONFIRMED && can_descend(campaign))
            descend(campaign, "an earlier execution may have left something behind");
        else
            rf_child_resume(child);
    }
    rf_pool_empty(&scratch);
}

static void on_request(struct rf_task *task, struct rf_child *child, int type) {
    struct rf_pool scratch = {0};
    struct rf_schedule schedule;
    struct rf_channel *channel = child->channel;
    if (type == RF_MESSAGE_PROMPT) {
        if (!rf_console_prompt(rf_received_text(child, &scratch), channel->message, sizeof channel->message))
            channel->stop = true;
    } else if (rf_received_schedule(child, &scratch, &schedule)) {
        const char *path = rf_task_save(task, &schedule, channel->read_input, "saved", schedule.digest, NULL);
        if (*path) rf_console_say("saved; to run it again: rf replay %s", rf_shell_path(&scratch, path));
    }
    rf_pool_empty(&scratch);
}

/* Whether the campaign is sure to pass once this worker has gone. */
static bool passes_with(struct rf_campaign *campaign, const struct rf_child *child) {
    for (unsigned i = 0; i < campaign->count; i++)
        if (campaign->children[i].pid && &campaign->children[i] != child) return false;
    return !campaign->unended_count && rf_would_pass(campaign);
}

static void on_done(struct rf_campaign *campaign, struct rf_child *child) {
    struct rf_coverage *all = &campaign->task.summary.coverage;
    const struct rf_coverage *own = &child->channel->coverage;
    rf_worker_pool_update(campaign);
    if (child->channel->ignored_count >= RF_MAX_IGNORED)
        rf_doubt(campaign, "the search ended early, since it cannot pass more than %d known findings", RF_MAX_IGNORED);
    if (own->exhausted) {
        all->exhausted = campaign->over = true;
        all->complete = own->complete;
        snprintf(all->bound, sizeof all->bound, "%.*s", (int)sizeof own->bound - 1, own->bound);
    }
    if (passes_with(campaign, child)) { /* its wrapper may go on to read the files */
        for (unsigned i = 0; i < campaign->count; i++)
            rf_store_note_marks(&campaign->task.files, &campaign->children[i].channel->file_marks);
        rf_task_settle_files(&campaign->task, true);
    }
    if (!rf_child_dismiss(child, campaign->task.options.settings.timeout))
        rf_doubt(campaign, "%s", rf_wrapper_failure(&campaign->task, child));
}

static void attend(struct rf_campaign *campaign, unsigned index) {
    struct rf_task *task = &campaign->task;
    struct rf_child *child = &campaign->children[index];
    int news = rf_child_news(task, child);
    switch (news) {
    case RF_MESSAGE_FINDING: on_finding(campaign, child); break;
    case RF_MESSAGE_UNENDED:
        rf_worker_pool_update(campaign);
        rf_note_unended(campaign, child);
        rf_child_resume(child);
        break;
    case RF_MESSAGE_OUTCOME:
        rf_worker_pool_note_outcome(campaign, index);
        rf_child_resume(child);
        break;
    case RF_MESSAGE_SAVE:
    case RF_MESSAGE_PROMPT:
        on_request(task, child, news);
        rf_child_resume(child);
        break;
    case RF_MESSAGE_PROOF:
        if (!rf_ledger_take_report(campaign, index)) on_lost(campaign, child, "the program overwrote rf's memory");
        break;
    case RF_MESSAGE_DESCEND: descend_or_fail(campaign, rf_received_message(child)); break;
    case RF_NEWS_LOST: on_lost(campaign, child, rf_pool_text(&task->pool, "a worker %s", child->fate)); break;
    case RF_MESSAGE_REFUSE: rf_task_fail(task, rf_received_message(child)); break;
    case RF_MESSAGE_DONE: on_done(campaign, child); break;
    default: break;
    }
}

/* --runs lifts the limit on time, but not for a program that never ends. */
static uint64_t deadline_of(const struct rf_task *task) {
    const struct rf_options *options = &task->options;
    if (task->summary.finished || rf_option_given(options, "time") ||
        options->settings.strategy == RF_STRATEGY_INTERACTIVE)
        return task->deadline;
    return RF_MIN(task->deadline, rf_later_by(task->began, RF_MAX(options->settings.timeout, SLOW_START_GRACE)));
}

/* A slow program gets time for two executions, since one compares nothing. A long one has had many, and one that ends
 * is enough for it. */
static uint64_t grace_of(const struct rf_task *task) {
    const struct rf_summary *summary = &task->summary;
    if (task->options.client) return summary->finished ? 0 : task->options.client->grace;
    if (rf_option_given(&task->options, "time")) return summary->abandoned ? 0 : SHORT_GRACE;
    return summary->abandoned && summary->finished ? 0 : SLOW_START_GRACE;
}

/* Only its exit status can make a finding of a failed check that an execution has printed. */
static bool expects_failure(const struct rf_campaign *campaign) {
    for (unsigned i = 0; i < campaign->count; i++)
        if (campaign->children[i].pid && campaign->children[i].channel->coverage.length.expects_failure) return true;
    return false;
}

/* Stop, then abandon, then kill. */
static void keep_time(struct rf_campaign *campaign) {
    const struct rf_task *task = &campaign->task;
    const struct rf_summary *summary = &task->summary;
    uint64_t now = rf_console_clock();
    int interrupts = rf_console_interrupts();
    uint64_t deadline = deadline_of(task);
    if (now < deadline && !interrupts && !campaign->stopping_at) return;
    bool patient = !interrupts && !summary->finding_count && now - deadline < grace_of(task);

    if (!campaign->stopping_at && !(patient && summary->executions < 2)) campaign->stopping_at = now;
    if (!campaign->stopping_at) return;
    uint64_t respite = task->options.client ? RF_MIN(task->options.time / 2, RF_ONE_SECOND) : RF_ONE_SECOND;
    bool waited = now - campaign->stopping_at >= (interrupts ? 0 : respite);
    if (!interrupts && !summary->finding_count && now - deadline < SLOW_START_GRACE && expects_failure(campaign))
        waited = false;
    if (!campaign->abandoned_at && waited && !(patient && summary->finished < 2)) campaign->abandoned_at = now;
    for (unsigned i = 0; i < campaign->count; i++) {
        /* So that one whose first execution has yet to end is measured by the others'. */
        uint64_t *beats = &campaign->children[i].channel->longest_beats;
        if (!*beats) *beats = campaign->longest_time / (RF_BEAT_MS * RF_ONE_MS);
        campaign->children[i].channel->stop = true;
        campaign->children[i].channel->abandon = campaign->abandoned_at != 0;
    }
    uint64_t last_chance = interrupts ? RF_ONE_SECOND : 5 * RF_ONE_SECOND + 3 * task->options.settings.timeout;
    bool unheard = campaign->abandoned_at && now - campaign->abandoned_at > last_chance;
    if (unheard && !interrupts) rf_doubt(campaign, "an execution may hang: it did not stop when the campaign ended");
    if (unheard || interrupts > 1) campaign->over = true;
}

static void save_corpus(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    int error = rf_shared_corpus_save(&campaign->corpus);
    if (error)
        rf_task_notice(
            task, rf_pool_text(&task->pool, "cannot save the corpus in '%s': %s", task->options.out, strerror(error)));
    campaign->save_at = task->summary.time + RF_MIN(task->summary.time, LONGEST_UNSAVED);
}

static bool goes_on(const struct rf_campaign *campaign) {
    if (campaign->over || campaign->task.summary.error) return false;
    for (unsigned i = 0; i < campaign->count; i++)
        if (campaign->children[i].pid) return true;
    return false;
}

/* The search gets back the time that this takes. */
static void follow_unended(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    uint64_t before = campaign->following_time;
    campaign->over = rf_follow_unended(campaign) && rf_is_enough(campaign);
    task->deadline = rf_later_by(task->deadline, campaign->following_time - before);
}

static void search(struct rf_campaign *campaign) {
    campaign->save_at = RF_ONE_SECOND / 2;
    rf_worker_pool_start(campaign);
    while (goes_on(campaign)) {
        rf_children_wait(campaign->children, campaign->count);
        for (unsigned i = 0; i < campaign->count && goes_on(campaign); i++)
            if (campaign->children[i].pid) attend(campaign, i);
        rf_worker_pool_update(campaign);
        if (!goes_on(campaign)) break;
        if (!campaign->stopping_at && rf_is_time_to_follow(campaign)) follow_unended(campaign);
        keep_time(campaign);
        rf_ledger_tick(campaign);
        rf_progress_tick(campaign);
        if (campaign->task.summary.time >= campaign->save_at) save_corpus(campaign);
    }
    rf_worker_pool_retire(campaign);
    save_corpus(campaign);
    const struct rf_task *task = &campaign->task;
    if (task->summary.finished && (!task->summary.finding_count || task->options.keep_going))
        while (rf_follow_unended(campaign) && task->options.keep_going) continue;
    rf_drop_unended(campaign);
}

/* The saved schedule, followed as closely as today's program allows, is the first execution. */
static void try_given_schedule(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    struct rf_rerun rerun;
    uint64_t patience = rf_later_by(task->options.time, SLOW_START_GRACE);
    if (rf_rerun_replay(task, &rerun, &campaign->from.schedule, patience)) {
        campaign->past.executions = campaign->past.finished = 1;
        rf_gather_evidence(campaign, rerun.child.channel);
        rerun.schedule.abstract = campaign->from.schedule.abstract;
        rf_worker_pool_update(campaign);
        if (rerun.view.report->verdict.kind != RF_NO_FINDING)
            campaign->over = rf_judge_replay(campaign, &rerun) == RF_JUDGED_REPORTED && rf_is_enough(campaign);
    } else {
        rf_doubt(campaign, "the schedule of --from did not reach an end: %s", rerun.trouble);
    }
    rf_rerun_close(&rerun);
    struct rf_schedule failure;
    if (task->summary.finding_count || !rf_try_cause_again(campaign, &failure)) return;
    campaign->over = rf_judge_finding(campaign, &failure) == RF_JUDGED_REPORTED && rf_is_enough(campaign);
}

/* Defaults that depend on other options. */
const char *rf_resolve_options(struct rf_options *options) {
    struct rf_settings *settings = &options->settings;
    bool bounded = rf_option_given(options, "delay-bound") || rf_option_given(options, "preemption-bound") ||
                   rf_option_given(options, "traversal");
    if (bounded && settings->strategy == RF_STRATEGY_AUTO) settings->strategy = RF_STRATEGY_SYSTEMATIC;
    if (bounded && settings->strategy != RF_STRATEGY_SYSTEMATIC)
        return "--delay-bound, --preemption-bound and --traversal apply to --strategy=systematic only";
    if (options->unused_suppressions && !options->suppressions)
        return "--unused-suppressions needs --suppressions=FILE";
    if (settings->uninstrumented && rf_option_given(options, "races") && settings->races != RF_RACES_OFF)
        return "--uninstrumented sees no atomic operations, so it cannot judge races; leave --races out";
    if (settings->uninstrumented) {
        settings->races = RF_RACES_OFF;
        settings->proof = false;
    }

    bool interactive = settings->strategy == RF_STRATEGY_INTERACTIVE;
    if (interactive && options->jobs > 1) return "--strategy=interactive has one prompt, so it needs --jobs=1";
    if (!rf_option_given(options, "time") && (interactive || rf_option_given(options, "runs")))
        options->time = RF_UNLIMITED;
    if (!rf_option_given(options, "seed"))
        settings->seed = (uint32_t)rf_combine(rf_console_clock(), (uint64_t)getpid());
    return NULL;
}

const char *rf_load_suppressions(struct rf_campaign *campaign, const char *path) {
    struct rf_pool *pool = &campaign->task.pool;
    if (!path && campaign->task.options.settings.leaks) path = rf_suppressions_named_in(pool, getenv("LSAN_OPTIONS"));
    if (!path) return NULL;
    struct rf_bytes bytes;
    int failure = rf_load_file(pool, path, LARGEST_SUPPRESSIONS, &bytes);
    const char *error = failure ? strerror(failure) : rf_suppressions_parse(pool, bytes, &campaign->suppressions);
    return error ? rf_pool_text(pool, "cannot use the suppressions in '%s': %s", path, error) : NULL;
}

static const char *check_out(struct rf_pool *pool, const char *out) {
    int error = rf_probe_file(rf_path_join(pool, out, "schedule"));
    return error ? rf_pool_text(pool, "cannot write in '%s': %s; choose a folder with --out", out, strerror(error))
                 : NULL;
}

/* By name and arguments, not by path or content: entries hold across machines and most edits. */
static const char *corpus_folder(struct rf_task *task) {
    uint64_t key = 0;
    for (char *const *word = task->command.argv + 1; *word; word++)
        key = rf_combine(key, rf_hash_bytes(*word, strlen(*word)));
    const char *name = rf_path_name(task->command.name);
    const char *folder = key ? rf_pool_text(&task->pool, "corpus/%.200s-%08x", name, (uint32_t)key)
                             : rf_pool_text(&task->pool, "corpus/%s", name);
    return rf_path_join(&task->pool, task->options.out, folder);
}

/* A command may select a case by itself, as those of rf_discover_tests do. */
static uint32_t framework_selected_by(char *const *word) {
    for (; *word; word++)
        for (const struct rf_framework *row = rf_frameworks; row->name; row++)
            if (row->skip && *row->select && rf_begins_with(*word, row->select))
                return 1 + (uint32_t)(row - rf_frameworks);
    return 0;
}

bool rf_prepare_campaign(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    struct rf_options *options = &task->options;
    if (!rf_task_fail(task, rf_resolve_options(options))) return false;
    task->summary.seed = options->settings.seed;
    campaign->isolation = RF_MAX(options->settings.isolation, RF_ISOLATION_REWIND);
    task->summary.isolation = rf_isolation_name(campaign->isolation);
    const struct rf_client *client = options->client;
    for (size_t i = 0; client && i < client->sighting_count; i++)
        rf_settle_finding(campaign, &client->sightings[i].verdict, client->sightings[i].needs_delay);
    if (client) task->input.bytes = client->input, campaign->honest = client->honest;
    if (!client && options->settings.strategy != RF_STRATEGY_INTERACTIVE)
        task->input = rf_input_from_stdin(&task->pool);
    if (!options->settings.framework && task->command.argv)
        options->settings.framework = framework_selected_by(task->command.argv);
    return (!options->from || rf_task_load(task, options->from, &campaign->from)) &&
           rf_task_fail(task, rf_load_suppressions(campaign, options->suppressions)) && rf_task_prepare(task) &&
           rf_task_fail(task, check_out(&task->pool, options->out));
}

static int supervise(struct rf_campaign *campaign, const struct rf_options *options, const struct rf_command *command) {
    struct rf_task *task = &campaign->task;
    rf_task_open(task, options);
    task->command = *command;
    if (!rf_prepare_campaign(campaign)) return rf_task_close(task);

    rf_shared_corpus_open(&campaign->corpus, corpus_folder(task));
    const char *trouble = rf_shared_corpus_load(&campaign->corpus);
    if (trouble) rf_console_say("%s", trouble);
    rf_progress_begin(campaign);
    rf_ledger_open(campaign, campaign->corpus.folder);
    task->began = rf_console_clock();
    task->deadline = rf_later_by(task->began, task->options.time);
    if (task->options.from) try_given_schedule(campaign);
    if (!campaign->over && !task->summary.error) search(campaign);
    rf_ledger_close(campaign);
    rf_conclude(campaign);
    rf_progress_end(campaign);
    rf_shared_corpus_close(&campaign->corpus);
    return rf_task_close(task);
}

/* A campaign is too large for the least stack that rf accepts. */
int rf_supervise_campaign(const struct rf_options *options, const struct rf_command *command) {
    struct rf_pool pool = {0};
    int status = supervise(rf_pool_take(&pool, sizeof(struct rf_campaign)), options, command);
    rf_pool_empty(&pool);
    return status;
}
