/* rerun.c: see rerun.h. */
#include "supervisor/rerun.h"

/* A schedule's own race must not be passed over, though later executions will. */
static bool open_for(struct rf_task *task, struct rf_child *child, enum rf_job job,
                     const struct rf_schedule *schedule) {
    if (!rf_child_open(task, child, RF_RERUN_SLOT, job, schedule)) return false;
    struct rf_channel *channel = child->channel;
    for (uint32_t i = channel->ignored_count; i--;)
        if (channel->ignored[i] == schedule->verdict.signature)
            channel->ignored[i] = channel->ignored[--channel->ignored_count];
    channel->settings.strategy = RF_STRATEGY_AUTO;
    channel->settings.runs = RF_UNLIMITED;
    return true;
}

bool rf_rerun_open(struct rf_task *task, struct rf_child *child, const struct rf_schedule *schedule) {
    if (!open_for(task, child, RF_JOB_REPLAY, schedule)) return false;
    struct rf_settings *settings = &child->channel->settings;
    settings->isolation = RF_ISOLATION_FRESH;
    settings->carrier = RF_CARRIER_THREADS;
    settings->runs = 1;
    return true;
}

/* A replay's verdict must not depend on how busy the host is, so within reason its patience is processor time. */
static bool is_starved(const struct rf_channel *channel, uint64_t waited, uint64_t patience) {
    enum { MOST_STRETCH = 10 };
    return channel->job == RF_JOB_REPLAY && waited / MOST_STRETCH < patience &&
           channel->heartbeat < patience / 2 / (RF_BEAT_MS * RF_ONE_MS);
}

/* Asks the worker to stop after `patience` or on Ctrl-C, and kills it `grace` later. Returns null when it is done. */
static const char *attend(struct rf_task *task, struct rf_child *child, struct rf_pool *pool, uint64_t patience,
                          uint64_t grace) {
    uint64_t began = rf_console_clock(), stop_at = rf_later_by(began, patience);
    for (int interrupts = rf_console_interrupts();;) {
        rf_children_wait(child, 1);
        int news = rf_child_news(task, child);
        if (news == RF_MESSAGE_DONE) break;
        if (news == RF_MESSAGE_REFUSE || news == RF_MESSAGE_DESCEND)
            return rf_pool_text(pool, "%s", rf_received_message(child));
        if (news == RF_NEWS_LOST) return rf_pool_text(pool, "the program %s", child->fate);
        if (news == RF_NEWS_FAILED) return task->summary.error;
        if (news != RF_NEWS_NONE) rf_child_resume(child);

        uint64_t now = rf_console_clock();
        bool interrupted = rf_console_interrupts() > interrupts;
        if (interrupted) stop_at = RF_MIN(stop_at, now);
        if (now < stop_at || (!interrupted && is_starved(child->channel, now - began, patience))) continue;
        if (now - stop_at >= grace) return interrupted ? "it was interrupted" : "it did not end in time";
        child->channel->stop = child->channel->abandon = true;
    }
    rf_child_dismiss(child, child->channel->job == RF_JOB_REPLAY ? task->options.settings.timeout : 0);
    return NULL;
}

bool rf_rerun_replay(struct rf_task *task, struct rf_rerun *rerun, const struct rf_schedule *schedule,
                     uint64_t patience) {
    *rerun = (struct rf_rerun){0};
    struct rf_child *child = &rerun->child;
    if (rf_rerun_open(task, child, schedule) && rf_child_start(task, child))
        rerun->trouble = attend(task, child, &rerun->pool, patience, 0);
    else
        rerun->trouble = task->summary.error;
    if (rerun->trouble) return false;
    if (child->channel->cut_short)
        rerun->trouble = "it was cut short at --max-steps";
    else if (!rf_received_schedule(child, &rerun->pool, &rerun->schedule))
        rerun->trouble = "it left no schedule";
    if (rerun->trouble) return false;

    struct rf_report *report = rf_received_report(child);
    rf_symbolize_report(&task->symbolizers, &rerun->pool, report);
    rerun->view = (struct rf_report_view){.pool = &rerun->pool, .report = report, .folder = task->summary.folder};
    rerun->view.output = rf_child_output(child, &rerun->pool, &rerun->view.output_omitted);
    rf_report_select(&rerun->view);
    return true;
}

void rf_rerun_close(struct rf_rerun *rerun) {
    rf_child_close(&rerun->child);
    rf_pool_empty(&rerun->pool);
}

/* A job that makes one schedule of another. */
static bool derive(struct rf_task *task, enum rf_job job, enum rf_isolation isolation,
                   const struct rf_schedule *schedule, uint64_t patience, struct rf_pool *pool,
                   struct rf_schedule *derived) {
    struct rf_child child;
    bool done = open_for(task, &child, job, schedule);
    if (done) {
        child.channel->settings.isolation = isolation;
        done = rf_child_start(task, &child) && !attend(task, &child, pool, patience, RF_ONE_SECOND) &&
               rf_received_schedule(&child, pool, derived);
        task->summary.confirm_executions += child.channel->executions;
    }
    rf_child_close(&child);
    return done;
}

bool rf_rerun_shrink(struct rf_task *task, enum rf_isolation isolation, const struct rf_schedule *schedule,
                     struct rf_pool *pool, struct rf_schedule *shrunk) {
    /* The other half is for its cause and repair. A long execution needs all that it can get. */
    uint64_t patience = task->options.shrink / (schedule->stretch_count ? 1 : 2);
    return derive(task, RF_JOB_SHRINK, isolation, schedule, patience, pool, shrunk);
}

bool rf_rerun_unhurry(struct rf_task *task, enum rf_isolation isolation, const struct rf_schedule *schedule,
                      uint64_t patience, struct rf_pool *pool, struct rf_schedule *honest) {
    return derive(task, RF_JOB_UNHURRY, isolation, schedule, patience, pool, honest);
}

struct rf_summary_finding *rf_rerun_present(struct rf_task *task, struct rf_rerun *rerun, const char *path,
                                            const char *replay_command) {
    struct rf_summary *summary = &task->summary;
    struct rf_report_view *view = &rerun->view;
    bool found = view->report->verdict.kind != RF_NO_FINDING;
    view->replay_command = found ? replay_command : NULL;

    struct rf_draft draft;
    rf_draft_open(&draft);
    if (task->options.trace) rf_render_trace(draft.out, view, rf_console_has_colour());
    rf_render_report(draft.out, view, rf_console_has_colour());
    if (ftell(draft.out)) fputc('\n', draft.out);
    rf_console_write(rf_draft_close(&draft, &rerun->pool));
    if (task->options.html && !summary->finding_count) {
        rf_render_html(rf_draft_open(&draft), view);
        rf_task_store(task, task->options.html, rf_draft_close(&draft, &rerun->pool));
    }
    if (!found) return NULL;

    struct rf_summary_finding finding = rf_summarize_report(&task->pool, view);
    finding.schedule = path;
    finding.switches = finding.switches_before = rf_schedule_switches(&rerun->schedule);
    finding.execution = summary->executions;
    finding.time = summary->time;
    RF_POOL_APPEND(&task->pool, summary->findings, summary->finding_count, finding);
    return &summary->findings[summary->finding_count - 1];
}
