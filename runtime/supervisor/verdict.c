/* verdict.c: whether a campaign without a finding may pass.
 *
 * Invariant: status 0 means that rf looked and nothing failed. Executions ran to their end, none failed or hung
 * without a report, and the program's threads ran where rf could check them. Anything less is an error.
 */
#include "supervisor/campaign.h"

#include <inttypes.h>
#include <stdarg.h>

void rf_doubt(struct rf_campaign *campaign, const char *format, ...) {
    if (campaign->doubt && !campaign->doubt_needs_time) return;
    campaign->doubt_needs_time = false;
    struct rf_draft draft;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(rf_draft_open(&draft), format, arguments);
    va_end(arguments);
    campaign->doubt = rf_draft_close(&draft, &campaign->task.pool).data;
}

void rf_doubt_for_time(struct rf_campaign *campaign, const char *doubt) {
    if (campaign->doubt) return;
    campaign->doubt = doubt;
    campaign->doubt_needs_time = true;
}

void rf_gather_evidence(struct rf_campaign *campaign, const struct rf_channel *channel) {
    struct rf_summary *summary = &campaign->task.summary;
    summary->most_threads = RF_MAX(summary->most_threads, channel->most_threads);
    summary->threads_in_child |= channel->threads_in_child;
    summary->has_seen_end |= channel->passed != 0;
    summary->has_processes |= channel->tree != NULL;
    summary->instrumented_threads |= channel->instrumented_threads;
    campaign->longest_time = RF_MAX(campaign->longest_time, channel->longest_beats * RF_BEAT_MS * RF_ONE_MS);
    int length = (int)strnlen(channel->last_place, sizeof channel->last_place);
    if (length && (!summary->last_place || strncmp(summary->last_place, channel->last_place, length + 1U) != 0))
        summary->last_place = rf_pool_text(&campaign->task.pool, "%.*s", length, channel->last_place);
}

static const char *why_none_ended(struct rf_task *task) {
    const struct rf_summary *summary = &task->summary;
    const char *cause = "in the time given; if the program does end, raise --time";
    if (summary->interrupted) cause = "before the interruption";
    if (summary->cut_short)
        cause = rf_pool_text(&task->pool, "within --max-steps=%" PRIu64 "; raise it, or give the program less to do",
                             task->options.settings.max_steps);
    return rf_pool_text(&task->pool, "no execution ran to its end %s%s", cause,
                        summary->last_place ? summary->last_place : "");
}

static const char *objection(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    const struct rf_summary *summary = &task->summary;
    if (summary->threads_in_child && summary->most_threads == 1)
        return "the program starts its threads only in a child process, where rf has no control; make it run in the "
               "foreground, without forking (under Check, set CK_FORK=no), or give rf the child's own command";
    /* All that is left of a saved proof may block. Only a graph of this campaign shows that it still applies. */
    bool has_gone_on =
        summary->proof.resumed && summary->proof.graphs + summary->proof.blocked > summary->proof.resumed;
    if (!summary->finished && !has_gone_on &&
        !(campaign->doubt && (campaign->honest || (summary->abandoned && !summary->cut_short))))
        return why_none_ended(task);
    if (campaign->doubt) return campaign->doubt;
    /* A client judges this over all its campaigns. */
    if (summary->suppressed && !summary->has_seen_end && !task->options.client) return RF_ALL_SUPPRESSED;
    if (summary->most_threads > 1 && !summary->instrumented_threads && !task->options.settings.uninstrumented)
        return "the program's threads ran only code that is not instrumented, so rf could not check them; build the "
               "code that they run with rf-cc or rf-c++ too";
    /* What the isolation is to blame for shows at once. What a rare schedule does needs as long to show again. */
    if (summary->executions < campaign->lost_worker.made_up_at && !summary->interrupted)
        return rf_pool_text(&task->pool,
                            "%s, and too few executions followed to tell why; run again with --isolation=%s",
                            campaign->lost_worker.reason, summary->isolation);
    if (summary->executions < task->options.min_executions && !summary->coverage.complete)
        return rf_pool_text(&task->pool, "only %" PRIu64 " execution%s ran, and --min-executions is %" PRIu64 "; %s",
                            summary->executions, rf_plural(summary->executions), task->options.min_executions,
                            summary->coverage.exhausted ? "the search had no more to try" : "raise --time or --runs");
    return NULL;
}

bool rf_would_pass(struct rf_campaign *campaign) {
    return !campaign->task.summary.finding_count && !campaign->task.summary.error && !objection(campaign);
}

void rf_conclude(struct rf_campaign *campaign) {
    struct rf_summary *summary = &campaign->task.summary;
    summary->interrupted = rf_console_interrupts();
    summary->honest = campaign->honest;
    summary->needs_time =
        !summary->error && (campaign->doubt ? campaign->doubt_needs_time : !summary->finished && !summary->cut_short);
    if (!summary->finding_count || campaign->task.options.client) rf_task_fail(&campaign->task, objection(campaign));
    rf_task_settle_files(&campaign->task, !summary->finding_count && !summary->error);
    if (summary->cut_short || (summary->abandoned && !summary->proof.is_done) || campaign->doubt || summary->error)
        summary->coverage.complete = false;
    if (!summary->coverage.complete || !campaign->may_hide_findings) return;
    summary->coverage.complete = false;
    strcpy(summary->coverage.bound, "faults that rf did not tell from a suppressed one");
}
