/* settled.c: the findings that a campaign is done with, and the keys by which its workers pass them.
 *
 * Workers know no stacks, so they cannot apply a suppression. They get a key instead: of a site, if the rule covers all
 * its races; and else of the fault in one calling context, since its lines may be a helper's that other code calls too.
 *
 * Invariant: a race that the search runs past is in the task's `passed`, so that every later replay does too. A
 * key that may stand for a fault which no rule matches takes `complete` away.
 */
#include "supervisor/campaign.h"

static uint32_t count_of(uint64_t key, const uint64_t *keys, uint32_t count) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) found += keys[i] == key;
    return found;
}

static bool has_key(const struct rf_campaign *campaign, uint64_t key) {
    return count_of(key, campaign->settled, campaign->settled_count);
}

static void pass(struct rf_task *task, const struct rf_verdict *verdict, uint64_t key) {
    if (verdict->kind == RF_DATA_RACE && !count_of(key, task->passed, task->passed_count))
        RF_POOL_APPEND(&task->pool, task->passed, task->passed_count, key);
}

static void settle(struct rf_campaign *campaign, const struct rf_verdict *verdict, uint64_t key) {
    if (has_key(campaign, key)) return;
    RF_POOL_APPEND(&campaign->task.pool, campaign->settled, campaign->settled_count, key);
    pass(&campaign->task, verdict, key);
}

static bool is_site_settled(const struct rf_campaign *campaign, const struct rf_verdict *verdict, unsigned index) {
    return verdict->kind == RF_DATA_RACE && has_key(campaign, rf_racing_site_key(verdict->sites[index]));
}

static bool is_settled_everywhere(const struct rf_campaign *campaign, const struct rf_verdict *verdict, bool delayed) {
    return is_site_settled(campaign, verdict, 0) || is_site_settled(campaign, verdict, 1) ||
           has_key(campaign, verdict->signature) || has_key(campaign, rf_finding_key(verdict, delayed));
}

bool rf_is_known_finding(const struct rf_campaign *campaign, const struct rf_verdict *verdict, bool delayed) {
    return is_settled_everywhere(campaign, verdict, delayed) || has_key(campaign, rf_context_key(verdict));
}

void rf_pass_from_now(struct rf_task *task, const struct rf_verdict *verdict) {
    pass(task, verdict, verdict->signature);
}

void rf_settle_finding(struct rf_campaign *campaign, const struct rf_verdict *verdict, bool needs_delay) {
    if (!has_key(campaign, rf_context_key(verdict))) settle(campaign, verdict, rf_finding_key(verdict, needs_delay));
}

/* Each costs an execution and a replay. */
static bool can_afford_context(const struct rf_campaign *campaign) {
    enum { FEW = 32 };
    const struct rf_task *task = &campaign->task;
    return (campaign->narrowed_count < FEW || campaign->narrowed_count < task->options.settings.runs / 2) &&
           campaign->settled_count < RF_MAX_IGNORED / 2 &&
           task->summary.confirm_time < RF_MAX(task->options.time / 2, RF_ONE_SECOND);
}

/* A context stands for the first party's stack, and for no other that a rule may match. */
static bool is_suppressed_by_context(struct rf_campaign *campaign, const struct rf_report *report) {
    struct rf_report known = *report;
    known.object = "";
    known.party_count = RF_MIN(report->party_count, 1U);
    return rf_suppressions_match(&campaign->suppressions, &known);
}

/* One copy of a structure may race with a hundred stores, hence the sites. The report has the later access first. */
void rf_settle_suppressed(struct rf_campaign *campaign, const struct rf_report *report) {
    struct rf_task *task = &campaign->task;
    const struct rf_verdict *verdict = &report->verdict;
    task->summary.suppressed += !count_of(verdict->signature, campaign->narrowed, campaign->narrowed_count);
    for (unsigned i = 0; verdict->kind == RF_DATA_RACE && report->party_count >= 2 && i < 2; i++)
        if (rf_suppressions_cover(&campaign->suppressions, report->parties[1 - i].stack))
            settle(campaign, verdict, rf_racing_site_key(verdict->sites[i]));
    /* A leak's signature has its whole stack. */
    if (verdict->kind == RF_LEAK || is_settled_everywhere(campaign, verdict, false)) return;
    bool narrows = verdict->context && can_afford_context(campaign);
    campaign->may_hide_findings |= !narrows || !is_suppressed_by_context(campaign, report);
    if (verdict->context && !narrows)
        rf_task_notice(task, "a suppressed finding now hides others at the same lines, whatever calls them; telling "
                             "them apart would take too long");
    if (!narrows) return;
    RF_POOL_APPEND(&task->pool, campaign->narrowed, campaign->narrowed_count, verdict->signature);
    settle(campaign, verdict, rf_context_key(verdict));
}

/* The worker has put the finding's own key last. */
void rf_tell_of_settled(const struct rf_campaign *campaign, const struct rf_schedule *found,
                        struct rf_channel *channel) {
    const struct rf_verdict *verdict = &found->verdict;
    uint32_t last = channel->ignored_count - 1;
    if (last < RF_MAX_IGNORED && has_key(campaign, rf_context_key(verdict)) &&
        !is_settled_everywhere(campaign, verdict, found->delayed))
        channel->ignored[last] = rf_context_key(verdict);
    for (unsigned i = 0; i < 2; i++)
        if (is_site_settled(campaign, verdict, i) && channel->ignored_count < RF_MAX_IGNORED)
            channel->ignored[channel->ignored_count++] = rf_racing_site_key(verdict->sites[i]);
}
