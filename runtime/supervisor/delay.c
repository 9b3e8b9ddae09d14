/* delay.c: whether a finding needs a thread, or a store, to be held past a sleep or a timeout.
 *
 * Invariant: it does only if its execution had such a delay, and without any it shows neither under its own schedule
 * nor in a short search from there.
 */
#include "supervisor/campaign.h"

#define LONGEST_TRY (RF_ONE_SECOND / 2)

enum { MOST_TRIES = 2000, MOST_STRETCH = 20 };

/* A suite passes with a check that needs a delay, so a busy host must not end the try before any execution has. */
static bool has_time(const struct rf_channel *channel, uint64_t waited, uint64_t patience) {
    return waited / (channel->finished ? 1 : MOST_STRETCH) < patience && !rf_console_interrupts();
}

static bool finds_it(struct rf_task *task, struct rf_child *child, uint64_t signature, uint64_t patience) {
    const struct rf_channel *channel = child->channel;
    for (uint64_t began = rf_console_clock(); has_time(channel, rf_console_clock() - began, patience);) {
        rf_children_wait(child, 1);
        int news = rf_child_news(task, child);
        if (news == RF_NEWS_NONE) continue;
        if (channel->found.thread_count && channel->found.verdict.signature == signature && !channel->found.hurried)
            return true;
        if (news >= RF_MESSAGE_DESCEND) break;
        rf_child_resume(child);
    }
    return false;
}

static bool shows_without(struct rf_campaign *campaign, const struct rf_schedule *schedule, enum rf_job job) {
    struct rf_task *task = &campaign->task;
    struct rf_child child;
    bool replays = job == RF_JOB_REPLAY, shown = false;
    if (rf_child_open(task, &child, RF_RERUN_SLOT + 1 + campaign->count, job, replays ? schedule : NULL)) {
        struct rf_channel *channel = child.channel;
        channel->honest = true;
        channel->settings.max_delay = 0;
        channel->settings.runs = replays ? 1 : MOST_TRIES;
        channel->settings.outcomes = false;
        channel->settings.strategy = RF_STRATEGY_AUTO;
        channel->settings.isolation = replays ? RF_ISOLATION_FRESH : campaign->isolation;
        if (!replays) rf_child_lead(&child, schedule);
        shown = rf_child_start(task, &child) &&
                finds_it(task, &child, schedule->verdict.signature, LONGEST_TRY + campaign->longest_time);
        task->summary.confirm_executions += channel->executions;
    }
    rf_child_close(&child);
    return shown;
}

bool rf_needs_delay(struct rf_campaign *campaign, const struct rf_schedule *schedule) {
    return schedule->delayed && !shows_without(campaign, schedule, RF_JOB_REPLAY) &&
           !shows_without(campaign, schedule, RF_JOB_SEARCH);
}
