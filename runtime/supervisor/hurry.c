/* hurry.c: findings that came while the clock ran fast.
 *
 * Invariant: a fast clock is a slow machine, on which a watchdog may bite. So such a finding is reported only if an
 * execution under an honest clock fails in the same way. If the time does not suffice to tell, the campaign cannot
 * pass.
 */
#include "supervisor/campaign.h"

#include <inttypes.h>

#define LONGEST_CHECK (60 * RF_ONE_SECOND)

/* A failure that spares some hurried executions, or that comes in main, is hardly a watchdog. It is worth time beyond
 * the campaign's. */
static uint64_t patience(const struct rf_campaign *campaign, const struct rf_schedule *found) {
    const struct rf_task *task = &campaign->task;
    struct rf_schedule last = rf_window_of(found, found->stretch_count);
    bool is_likely = task->summary.hurried || (last.turn_count && !last.turns[last.turn_count - 1].thread);
    uint64_t left = task->deadline - RF_MIN(task->deadline, rf_console_clock());
    if (task->options.client) left = rf_later_by(left, task->options.client->patience);
    return rf_later_by(left, is_likely || !rf_option_given(&task->options, "time") ? LONGEST_CHECK : RF_ONE_SECOND);
}

static void stay_honest(struct rf_campaign *campaign, uint64_t signature) {
    campaign->honest = true;
    for (unsigned i = 0; i < campaign->count; i++) {
        struct rf_channel *channel = campaign->children[i].channel;
        channel->honest = true;
        /* Its worker must send it again if it comes honestly. */
        for (uint32_t at = RF_MIN(channel->ignored_count, (uint32_t)RF_MAX_IGNORED); at--;)
            if (channel->ignored[at] == signature) channel->ignored[at] = 0;
    }
}

bool rf_holds_up(struct rf_campaign *campaign, const struct rf_schedule *found, struct rf_pool *pool,
                 struct rf_schedule *honest) {
    struct rf_task *task = &campaign->task;
    const char *kind = rf_name_of_finding(found->verdict.kind);
    if (rf_console_is_live()) rf_console_progress("trying a failure under an honest clock");
    if (campaign->honest) {
        *honest = (struct rf_schedule){0};
    } else if (!rf_rerun_unhurry(task, campaign->isolation, found, patience(campaign, found), pool, honest)) {
        *honest = (struct rf_schedule){0};
        rf_doubt(campaign,
                 "execution %" PRIu64 " failed (%s) while the clock ran fast, and no execution under an honest clock "
                 "ended in time to tell whether that was the cause; raise --time, or pass --max-delay=any to see the "
                 "failure",
                 task->summary.executions, kind);
    } else if (honest->verdict.signature == found->verdict.signature) {
        return true;
    } else if (honest->verdict.kind == RF_NO_FINDING) {
        campaign->past.executions++;
        campaign->past.finished++;
        task->summary.has_seen_end = true;
        rf_console_say("a failure (%s) came only while the clock ran fast, so the clock stays honest from now on",
                       kind);
    }
    stay_honest(campaign, found->verdict.signature);
    return false;
}
