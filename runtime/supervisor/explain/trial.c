/* trial.c: one search under the lab's orders, by one worker.
 *
 * Invariant: it is a proof only where a campaign would be complete, and a pass only if executions ended and none that
 * was given up goes on for ever.
 */
#include "supervisor/explain/lab.h"

#define GRACE (RF_ONE_SECOND / 10)

enum { STEPS_TO_END = 1 << 20 };

struct trial {
    struct rf_child child;
    struct rf_schedule unended; /* the first that was given up, if it has threads */
    bool must_descend;
};

static enum rf_result give_up(struct rf_lab *lab, const char *why) {
    lab->trouble = rf_pool_text(&lab->pool, "%s", why ? why : "a worker was lost");
    return RF_NO_RESULT;
}

static enum rf_result attend(struct rf_lab *lab, struct trial *trial, uint64_t until, struct rf_schedule *failure) {
    struct rf_task *task = &lab->campaign->task;
    struct rf_child *child = &trial->child;
    struct rf_channel *channel = child->channel;
    for (;;) {
        rf_children_wait(child, 1);
        int news = rf_child_news(task, child);
        trial->must_descend = news == RF_MESSAGE_DESCEND || news == RF_NEWS_LOST;
        if (news == RF_MESSAGE_DONE) return RF_PASSED;
        if (news == RF_MESSAGE_DESCEND || news == RF_MESSAGE_REFUSE) return give_up(lab, rf_received_message(child));
        if (news == RF_NEWS_LOST) return give_up(lab, rf_pool_text(&lab->pool, "a worker %s", child->fate));
        if (news == RF_NEWS_FAILED) return give_up(lab, task->summary.error);
        if (news == RF_MESSAGE_FINDING)
            return rf_received_schedule(child, &lab->pool, failure) ? RF_FAILED : give_up(lab, NULL);
        if (news == RF_MESSAGE_UNENDED && !channel->unended.is_first_cut && !trial->unended.thread_count &&
            !rf_received_schedule(child, &lab->pool, &trial->unended))
            return give_up(lab, NULL);
        if (news != RF_NEWS_NONE) rf_child_resume(child);

        uint64_t now = rf_console_clock();
        if (rf_console_interrupts()) return give_up(lab, "it was interrupted");
        if (now < until || (!channel->finished && now < lab->deadline)) continue;
        channel->stop = true;
        channel->abandon = now - until >= GRACE;
        if (now - until >= GRACE && now >= lab->deadline)
            return channel->finished && !channel->stuck ? RF_PASSED : give_up(lab, "an execution did not end in time");
    }
}

static enum rf_result follow_unended(struct rf_lab *lab, const struct rf_schedule *unended,
                                     struct rf_schedule *failure) {
    struct rf_probe_request request = {*unended, .followed = UINT64_MAX / 2, .runs = 1, .takes_any = true,
                                       .max_steps = 8 * rf_steps_of_schedule(unended) + STEPS_TO_END};
    struct rf_probe_reply reply;
    if (!rf_lab_probe(lab, request, NULL, &reply, failure)) return RF_NO_RESULT;
    if (reply.unended) return give_up(lab, "an execution may never end");
    return reply.failed && !rf_lab_ignores(lab, &failure->verdict) ? RF_FAILED : RF_PASSED;
}

static enum rf_result conclude(struct rf_lab *lab, struct trial *trial, enum rf_result result, uint64_t *passed) {
    struct rf_channel *channel = trial->child.channel;
    uint32_t known = 0, *numbers = rf_pool_take(&lab->pool, RF_MAX_ORDER_USES * sizeof *numbers);
    rf_take_uses(&lab->operations, &channel->orders, &known, numbers);
    lab->executions += channel->executions;
    if (result != RF_PASSED) return result;
    if (lab->passed) lab->passed(lab, channel, numbers);
    if (!channel->finished) return give_up(lab, "no execution ran to its end");
    if (channel->second_program) return give_up(lab, "the command starts a second instrumented program");
    *passed += channel->finished;
    bool is_complete = *(const unsigned char *)&channel->coverage.complete;
    return is_complete && !channel->cut_short && !channel->abandoned && !trial->unended.thread_count ? RF_PROVED
                                                                                                     : RF_PASSED;
}

enum rf_result rf_lab_search(struct rf_lab *lab, enum rf_strategy_kind strategy, uint64_t runs, uint64_t until,
                             struct rf_schedule *failure, uint64_t *passed) {
    struct rf_task *task = &lab->campaign->task;
    struct trial trial = {0};
    enum rf_result result = RF_NO_RESULT;
    if (rf_lab_open_child(lab, &trial.child, RF_JOB_SEARCH)) {
        struct rf_channel *channel = trial.child.channel;
        channel->settings.strategy = strategy;
        channel->settings.runs = runs;
        channel->settings.time = until - RF_MIN(until - 1, rf_console_clock());
        channel->settings.outcomes = false;
        channel->orders.wants_compiled = channel->orders.wants_relations = lab->passed;
        if (lab->lead) rf_child_lead(&trial.child, lab->lead);
        result = rf_child_start(task, &trial.child) ? attend(lab, &trial, RF_MIN(until, lab->deadline), failure)
                                                    : give_up(lab, task->summary.error);
        rf_child_kill(&trial.child);
        result = conclude(lab, &trial, result, passed);
    } else {
        give_up(lab, task->summary.error);
    }
    rf_child_close(&trial.child);
    if (trial.must_descend && task->options.settings.isolation == RF_ISOLATION_AUTO &&
        lab->isolation != RF_ISOLATION_FRESH) {
        lab->isolation++;
        rf_child_close(&lab->prober);
        return rf_lab_search(lab, strategy, runs, until, failure, passed);
    }
    return result == RF_PASSED && trial.unended.thread_count ? follow_unended(lab, &trial.unended, failure) : result;
}
