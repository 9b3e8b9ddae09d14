/* explain.c: see explain.h. */
#include "supervisor/explain/explain.h"

enum { CAUSE_SHARE = 5, TRIES_OF_CAUSE = 100 };

void rf_explain(struct rf_campaign *campaign, struct rf_rerun *rerun, uint64_t deadline) {
    struct rf_task *task = &campaign->task;
    struct rf_schedule schedule = rerun->schedule;
    schedule.verdict = rerun->view.report->verdict;
    /* Each execution of a timeout would cost --timeout. */
    if (!task->options.shrink || schedule.verdict.kind == RF_TIMEOUT || rf_console_interrupts()) return;
    if (rf_console_is_live()) rf_console_progress("looking for its cause and repair");
    struct rf_lab lab;
    rf_lab_open(&lab, campaign, deadline);
    rf_find_repair(&lab, &rerun->view, &schedule);
    lab.strengths = NULL;
    lab.deadline = RF_MIN(deadline, rf_later_by(rf_console_clock(), task->options.shrink / CAUSE_SHARE));
    rf_find_cause(&lab, &rerun->view, &schedule);
    task->summary.confirm_executions += lab.executions;
    rf_lab_close(&lab);
    rf_report_select(&rerun->view);
}

static void tell(struct rf_task *task, const struct rf_probe_reply *reply) {
    const char *kind = "the cause of the saved failure";
    task->summary.saved_cause = reply->kept_and_passed ? "passed" : reply->met ? "ruled-out" : "not-reached";
    if (reply->kept_and_passed)
        rf_console_say("%s was reached again in %u of %u tries, and the program passed", kind, reply->kept_and_passed,
                       reply->runs);
    else if (reply->met)
        rf_console_say("%s was never reached in %u tries: its steps still run, but no longer in the way that failed",
                       kind, reply->runs);
    else
        rf_console_say("%s was never reached in %u tries: not all its steps ran, so their code has changed, or this "
                       "test no longer leads there",
                       kind, reply->runs);
}

bool rf_try_cause_again(struct rf_campaign *campaign, struct rf_schedule *failure) {
    struct rf_task *task = &campaign->task;
    const struct rf_cause *cause = &campaign->from.explanation.cause;
    if (campaign->from.schedule.verdict.kind == RF_NO_FINDING || campaign->from.overrides.count) return false;
    task->summary.saved_cause = "unknown";
    if (!cause->text) {
        rf_console_say("the schedule holds no cause, so rf cannot tell whether that is reached again");
        return false;
    }
    struct rf_lab lab;
    rf_lab_open(&lab, campaign, rf_later_by(rf_console_clock(), RF_MIN(task->options.time / 2, 5 * RF_ONE_SECOND)));
    struct rf_condition *conditions = rf_pool_take(&lab.pool, cause->count * sizeof *conditions);
    for (uint32_t i = 0; i < cause->count; i++) conditions[i] = cause->orderings[i].condition;
    struct rf_probe_request request = {campaign->from.schedule,     .followed = cause->after,
                                       .runs = TRIES_OF_CAUSE / 10, .condition_count = cause->count,
                                       .takes_any = true,           .ends_at_failure = true};
    struct rf_probe_reply all = {0}, reply;
    bool fails = false;
    while (all.runs < TRIES_OF_CAUSE && !fails && rf_lab_probe(&lab, request, conditions, &reply, failure)) {
        fails = reply.failed;
        all.runs += reply.runs;
        all.met += reply.met;
        all.kept_and_passed += reply.kept_and_passed;
    }
    if (fails) {
        task->summary.saved_cause = "failed";
        rf_received_schedule(&lab.prober, &task->pool, failure);
    } else if (all.runs) {
        tell(task, &all);
    } else {
        rf_console_say("rf could not try the cause of the saved failure again: %s", lab.trouble);
    }
    task->summary.confirm_executions += lab.executions;
    rf_lab_close(&lab);
    return fails;
}
