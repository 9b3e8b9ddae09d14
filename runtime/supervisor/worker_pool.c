/* worker_pool.c: the workers of the search: their shares, their counts, and the entries that pass between them.
 *
 * Invariant: a single worker gets only entries that were known before it started, so its seed decides its campaign.
 */
#include "supervisor/campaign.h"

static void add_to_backlog(struct rf_campaign *campaign, struct rf_corpus_entry entry) {
    if (entry.point || entry.abstract.count) campaign->backlog[campaign->backlog_count++] = entry;
}

static void gather_backlog(struct rf_campaign *campaign) {
    const struct rf_schedule *from = &campaign->from.schedule;
    size_t count = rf_shared_corpus_count(&campaign->corpus);
    campaign->backlog =
        rf_pool_take(&campaign->task.pool, (from->point_count + 1 + count) * sizeof(struct rf_corpus_entry));
    campaign->backlog_count = 0;
    for (uint32_t i = 0; i < from->point_count; i++)
        if (rf_is_shared_point(from->points[i]))
            add_to_backlog(campaign, (struct rf_corpus_entry){.point = from->points[i]});
    add_to_backlog(campaign, (struct rf_corpus_entry){.abstract = from->abstract});
    for (size_t i = 0; i < count; i++) add_to_backlog(campaign, rf_shared_corpus_at(&campaign->corpus, i));
}

static void feed(struct rf_campaign *campaign, unsigned index) {
    size_t *fed = &campaign->seats[index].fed;
    struct rf_corpus_ring *inbox = &campaign->children[index].channel->inbox;
    while (*fed < campaign->backlog_count && rf_ring_put(inbox, &campaign->backlog[*fed])) ++*fed;
}

static void ignore_settled(const struct rf_campaign *campaign, struct rf_channel *channel) {
    channel->ignored_count = RF_MIN(campaign->settled_count, (uint32_t)RF_MAX_IGNORED);
    for (uint32_t i = 0; i < channel->ignored_count; i++) channel->ignored[i] = campaign->settled[i];
}

bool rf_worker_pool_start(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    const struct rf_settings *all = &task->options.settings;
    uint64_t left = all->runs - RF_MIN(campaign->past.executions, all->runs);
    unsigned count = (unsigned)RF_MIN(task->options.jobs, left);
    campaign->children = rf_pool_take(&task->pool, count * sizeof *campaign->children);
    campaign->seats = rf_pool_take(&task->pool, count * sizeof *campaign->seats);
    task->summary.isolation = rf_isolation_name(campaign->isolation);
    gather_backlog(campaign);

    for (unsigned i = 0; i < count; i++) {
        struct rf_child *child = &campaign->children[i];
        if (!rf_child_open(task, child, RF_RERUN_SLOT + 1 + i, RF_JOB_SEARCH, NULL)) return false;
        campaign->count++;
        struct rf_settings *settings = &child->channel->settings;
        settings->isolation = campaign->isolation;
        settings->time = task->options.time;
        if (all->runs != RF_UNLIMITED) settings->runs = left / count + (i < left % count);
        if (i || campaign->generation) settings->seed = rf_combine(rf_combine(all->seed, campaign->generation), i);
        child->channel->honest = campaign->honest;
        ignore_settled(campaign, child->channel);
        feed(campaign, i);
        if (!rf_child_start(task, child)) return false;
    }
    campaign->generation++;
    return true;
}

static void pass_entries(struct rf_campaign *campaign, unsigned from) {
    struct rf_corpus_entry entry;
    for (int i = 0; i < RF_RING_SIZE && rf_ring_take(&campaign->children[from].channel->outbox, &entry); i++) {
        if (!entry.point && entry.abstract.count > RF_MAX_CONSTRAINTS) continue;
        rf_shared_corpus_add(&campaign->corpus, &entry);
        for (unsigned to = 0; to < campaign->count; to++)
            if (to != from && campaign->children[to].pid) rf_ring_put(&campaign->children[to].channel->inbox, &entry);
    }
}

static bool raise_to(uint64_t *total, uint64_t value) {
    if (value <= *total) return false;
    *total = value;
    return true;
}

/* Workers learn from each other, so the best of them is close to their union, and never above it. */
static void merge_coverage(struct rf_campaign *campaign, const struct rf_coverage *one) {
    struct rf_summary *summary = &campaign->task.summary;
    struct rf_coverage *all = &summary->coverage;
    bool grew = raise_to(&all->pairs, one->pairs);
    grew |= raise_to(&all->classes, one->classes);
    grew |= raise_to(&all->call_pairs, one->call_pairs);
    grew |= raise_to(&all->edges, one->edges);
    grew |= raise_to(&all->corpus, one->corpus);
    raise_to(&all->length.steps, one->length.steps);
    raise_to(&all->length.searched, one->length.searched);
    raise_to(&all->length.places, one->length.places);
    raise_to(&all->length.wholes, one->length.wholes);
    all->length.is_short |= *(const unsigned char *)&one->length.is_short;
    if (!grew) return;
    raise_to(&all->last_new, RF_MIN(campaign->past.executions + one->last_new * campaign->count, summary->executions));
    summary->last_new_time = summary->time;
}

void rf_worker_pool_update(struct rf_campaign *campaign) {
    struct rf_summary *summary = &campaign->task.summary;
    summary->time = rf_console_clock() - campaign->task.began - summary->confirm_time;
    summary->executions = campaign->past.executions;
    summary->finished = campaign->past.finished;
    summary->passed = campaign->past.passed;
    summary->skipped = campaign->past.skipped;
    summary->cut_short = campaign->past.cut_short;
    summary->abandoned = campaign->past.abandoned;
    summary->hurried = campaign->past.hurried;
    summary->steps = campaign->past.steps;
    for (unsigned i = 0; i < campaign->count; i++) {
        const struct rf_channel *channel = campaign->children[i].channel;
        summary->finished += channel->finished;
        summary->passed += channel->passed;
        summary->skipped += channel->skipped;
        summary->cut_short += channel->cut_short;
        summary->abandoned += channel->abandoned;
        summary->hurried += channel->hurried;
        summary->executions += channel->executions;
        summary->steps += channel->steps;
        rf_gather_evidence(campaign, channel);
        feed(campaign, i);
        pass_entries(campaign, i);
    }
    for (unsigned i = 0; i < campaign->count; i++) merge_coverage(campaign, &campaign->children[i].channel->coverage);
}

void rf_worker_pool_retire(struct rf_campaign *campaign) {
    struct rf_summary *summary = &campaign->task.summary;
    for (unsigned i = 0; i < campaign->count; i++) rf_child_kill(&campaign->children[i]);
    rf_worker_pool_update(campaign);
    for (unsigned i = 0; i < campaign->count; i++) {
        const struct rf_seat *seat = &campaign->seats[i];
        for (uint32_t j = 0; j < seat->outcome_count; j++)
            summary->outcomes[seat->outcomes[j]].count += campaign->children[i].channel->outcome_runs[j];
        const struct rf_channel *channel = campaign->children[i].channel;
        if (channel->coverage.length.expects_failure)
            rf_doubt(campaign,
                     "an execution printed what reads like a failed check, and did not get to its end; raise --time");
        if (channel->stuck && rf_console_interrupts())
            rf_doubt_for_time(campaign, "interrupted during an execution that was far longer than the rest");
        else if (channel->stuck)
            rf_doubt_for_time(campaign,
                              "an execution may hang: it was far longer than the rest, and still running when the "
                              "campaign ended; if it does end, raise --time");
        if (channel->second_program)
            rf_task_fail(&campaign->task, "the command starts a second instrumented program, and a campaign tests one; "
                                          "give rf each by itself, or build the helper without rf");
        rf_child_close(&campaign->children[i]);
    }
    campaign->count = 0;
    campaign->past.executions = summary->executions;
    campaign->past.finished = summary->finished;
    campaign->past.passed = summary->passed;
    campaign->past.skipped = summary->skipped;
    campaign->past.cut_short = summary->cut_short;
    campaign->past.abandoned = summary->abandoned;
    campaign->past.hurried = summary->hurried;
    campaign->past.steps = summary->steps;
}

void rf_worker_pool_note_outcome(struct rf_campaign *campaign, unsigned index) {
    struct rf_task *task = &campaign->task;
    struct rf_summary *summary = &task->summary;
    const struct rf_child *child = &campaign->children[index];
    struct rf_seat *seat = &campaign->seats[index];
    if (seat->outcome_count == RF_MAX_OUTCOMES) return;

    struct rf_pool scratch = {0};
    struct rf_summary_outcome outcome = {.output = rf_received_text(child, &scratch), .schedule = ""};
    struct rf_bytes text = outcome.output;
    uint32_t known = 0;
    while (known < summary->outcome_count && (summary->outcomes[known].output.size != text.size ||
                                              memcmp(summary->outcomes[known].output.data, text.data, text.size) != 0))
        known++;
    if (known == summary->outcome_count) {
        struct rf_schedule schedule;
        if (rf_received_schedule(child, &scratch, &schedule))
            outcome.schedule = rf_task_save(task, &schedule, child->channel->read_input, "outcome",
                                            rf_hash_bytes(text.data, text.size), NULL);
        outcome.output.data = rf_pool_copy(&task->pool, text.data, text.size);
        RF_POOL_APPEND(&task->pool, summary->outcomes, summary->outcome_count, outcome);
    }
    RF_POOL_APPEND(&task->pool, seat->outcomes, seat->outcome_count, known);
    rf_pool_empty(&scratch);
}
