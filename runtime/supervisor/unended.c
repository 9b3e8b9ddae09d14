/* unended.c: executions that were given up, and whether they would have ended.
 *
 * Such an execution is followed: replayed, and then run on under a fair schedule. That ends it, shows a finding, or
 * leaves the campaign in doubt.
 *
 * Invariant: a campaign passes only if, for each place at which threads were given up, an execution has been followed
 * from there to its end. Others from the same place are followed while that costs little.
 */
#include "supervisor/campaign.h"

#include <inttypes.h>

#define HEAD_START RF_ONE_SECOND /* of the search, which may find something plainer */

enum { MOST_WAITING = 32, SEARCH_SHARE = 4, TIMES_LONGEST = 8, TIMES_SLOWER_WATCHED = 16, MANY_STEPS = 1 << 22 };

static bool is_waiting(const struct rf_unended *unended) { return unended->schedule.thread_count; }

static void drop(struct rf_unended *unended) {
    rf_pool_empty(&unended->pool);
    unended->schedule = (struct rf_schedule){0};
}

void rf_drop_unended(struct rf_campaign *campaign) {
    for (size_t i = 0; i < campaign->unended_count; i++) drop(&campaign->unended[i]);
}

void rf_note_unended(struct rf_campaign *campaign, const struct rf_child *child) {
    struct rf_task *task = &campaign->task;
    struct rf_unended new = {.facts = child->channel->unended, .execution = task->summary.executions}, *old = NULL;
    size_t waiting = 0;
    bool known_place = false;
    task->summary.given_up += !new.facts.is_first_cut;
    rf_gather_evidence(campaign, child->channel);
    for (struct rf_unended *one = campaign->unended; one < campaign->unended + campaign->unended_count; one++) {
        if (one->facts.is_first_cut != new.facts.is_first_cut) continue;
        waiting += is_waiting(one);
        known_place |= one->facts.place == new.facts.place;
        if (one->facts.place == new.facts.place && one->facts.site == new.facts.site) old = one;
    }
    if ((old && (old->followed || is_waiting(old))) || (known_place && waiting >= MOST_WAITING)) return;
    new.last_place = task->summary.last_place ? task->summary.last_place : "";
    if (!rf_received_schedule(child, &new.pool, &new.schedule)) {
        rf_doubt(campaign, "execution %" PRIu64 " was given up, and the program overwrote its schedule", new.execution);
        drop(&new);
    }
    if (old)
        *old = new;
    else
        RF_POOL_APPEND(&task->pool, campaign->unended, campaign->unended_count, new);
}

static void doubt(struct rf_campaign *campaign, const struct rf_unended *unended, const char *trouble) {
    if (rf_console_interrupts())
        return rf_doubt(campaign,
                        "interrupted before execution %" PRIu64 " had been run to its end; it was set aside after "
                        "%" PRIu64 " steps%s",
                        unended->execution, unended->facts.steps, unended->last_place);
    rf_doubt(campaign,
             "execution %" PRIu64 " may hang: it was given up after %" PRIu64 " steps, and when run on, %s%s; if "
             "it does end, raise --timeout and --max-steps, or give it less to do",
             unended->execution, unended->facts.steps, trouble, unended->last_place);
}

static bool run_on(struct rf_campaign *campaign, struct rf_rerun *rerun, const struct rf_schedule *schedule) {
    struct rf_task *task = &campaign->task;
    uint64_t patience =
        10 * RF_ONE_SECOND + 4 * task->options.settings.timeout + TIMES_LONGEST * campaign->longest_time;
    task->summary.confirm_executions++;
    return rf_rerun_replay(task, rerun, schedule, patience);
}

static bool ends_well(struct rf_campaign *campaign, const struct rf_schedule *schedule) {
    struct rf_rerun rerun;
    bool ends = run_on(campaign, &rerun, schedule) && rerun.view.report->verdict.kind == RF_NO_FINDING;
    rf_rerun_close(&rerun);
    return ends;
}

/* Busy threads take long to get a sleeper to its deadline. A failure under a hurried clock says nothing. */
static bool ends_in_a_hurry(struct rf_campaign *campaign, const struct rf_schedule *schedule) {
    uint64_t *max_delay = &campaign->task.options.settings.max_delay, chosen = *max_delay;
    *max_delay = RF_UNLIMITED;
    bool ends = ends_well(campaign, schedule);
    *max_delay = chosen;
    return ends;
}

/* Coasting is far quicker than being watched, but tells only whether there is an end nearby. */
static bool ends_coasting(struct rf_campaign *campaign, const struct rf_unended *unended) {
    struct rf_schedule schedule = unended->schedule;
    if (schedule.stretch_count) return false;
    schedule.stretches = &(struct rf_stretch){.after = unended->facts.steps,
                                              .hurry = 1,
                                              .turn_count = schedule.turn_count,
                                              .answer_count = schedule.answer_count,
                                              .point_count = schedule.point_count};
    schedule.stretch_count = 1;
    uint64_t *max_steps = &campaign->task.options.settings.max_steps, chosen = *max_steps;
    *max_steps = RF_MIN(chosen, unended->facts.steps + MANY_STEPS / 8);
    bool ends = ends_well(campaign, &schedule);
    *max_steps = chosen;
    return ends;
}

static bool replay_to_end(struct rf_campaign *campaign, struct rf_unended *unended) {
    struct rf_task *task = &campaign->task;
    if (unended->facts.counted_steps >= task->options.settings.max_steps) {
        doubt(campaign, unended, "it would be cut short at --max-steps again");
        return false;
    }
    if (unended->facts.steps < MANY_STEPS && ends_coasting(campaign, unended)) return false;
    /* A loop that outlasts --timeout is a finding only beside executions that are far from doing so. */
    uint64_t slowing = unended->schedule.stretch_count ? TIMES_SLOWER_WATCHED : 1;
    if (TIMES_LONGEST * slowing * campaign->longest_time < task->options.settings.timeout)
        unended->schedule.verdict = (struct rf_verdict){.kind = RF_TIMEOUT, .signature = RF_ENDLESS_SIGNATURE};
    if (unended->facts.has_sleeper && ends_in_a_hurry(campaign, &unended->schedule)) return false;
    struct rf_rerun rerun;
    bool reported = false;
    if (!run_on(campaign, &rerun, &unended->schedule))
        doubt(campaign, unended, rerun.trouble);
    else if (rerun.view.report->verdict.kind != RF_NO_FINDING)
        reported = rf_judge_replay(campaign, &rerun) == RF_JUDGED_REPORTED;
    rf_rerun_close(&rerun);
    if (reported) task->summary.findings[task->summary.finding_count - 1].execution = unended->execution;
    return reported;
}

/* A low --max-steps keeps the search short, and is no limit here. */
static bool follow(struct rf_campaign *campaign, struct rf_unended *unended) {
    struct rf_task *task = &campaign->task;
    struct rf_options usual;
    rf_options_init(&usual);
    uint64_t *max_steps = &task->options.settings.max_steps, chosen = *max_steps;
    uint64_t began = rf_console_clock(), confirm_time = task->summary.confirm_time;
    if (rf_console_is_live()) rf_console_progress("running a long execution to its end");
    *max_steps = RF_MAX(chosen, usual.settings.max_steps);
    bool reported = replay_to_end(campaign, unended);
    *max_steps = chosen;
    unended->followed = true;
    uint64_t spent = rf_console_clock() - began;
    task->summary.confirm_time = confirm_time + spent;
    campaign->following_time += spent;
    return reported;
}

static bool is_cleared(const struct rf_campaign *campaign, uint64_t place) {
    for (size_t i = 0; i < campaign->unended_count; i++)
        if (campaign->unended[i].followed && campaign->unended[i].facts.place == place) return true;
    return false;
}

/* The first execution to be cut may have run away, which only shorter ones can show. */
static bool is_suspect(const struct rf_campaign *campaign, const struct rf_unended *unended) {
    return !unended->facts.is_first_cut || campaign->task.summary.coverage.length.is_short;
}

/* The latest is the rarest, but a long one costs too much while a short one may stand for it. */
static struct rf_unended *next_waiting(const struct rf_campaign *campaign) {
    struct rf_unended *next = NULL;
    for (struct rf_unended *one = campaign->unended; one < campaign->unended + campaign->unended_count; one++)
        if (is_waiting(one) && is_suspect(campaign, one) &&
            (!next || one->facts.steps < RF_MAX(next->facts.steps, (uint64_t)MANY_STEPS)))
            next = one;
    return next;
}

bool rf_is_time_to_follow(const struct rf_campaign *campaign) {
    const struct rf_summary *summary = &campaign->task.summary;
    return summary->finished && summary->time >= HEAD_START + SEARCH_SHARE * campaign->following_time &&
           next_waiting(campaign);
}

bool rf_follow_unended(struct rf_campaign *campaign) {
    const struct rf_task *task = &campaign->task;
    bool reported = false;
    for (struct rf_unended *unended; !reported && !task->summary.error && (unended = next_waiting(campaign));) {
        bool is_owed = !is_cleared(campaign, unended->facts.place) && !campaign->doubt;
        bool is_cheap = unended->facts.steps < MANY_STEPS &&
                        campaign->following_time < HEAD_START + task->summary.time / SEARCH_SHARE;
        if (rf_console_interrupts() && is_owed) doubt(campaign, unended, "it was interrupted");
        if (!rf_console_interrupts() && (is_owed || is_cheap)) reported = follow(campaign, unended);
        drop(unended);
    }
    return reported;
}
