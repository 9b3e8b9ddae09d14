/* lab.c: see lab.h. One worker serves all probes, so that each costs little more than its executions. */
#include "supervisor/explain/lab.h"

enum { PROBE_SLOT = RF_RERUN_SLOT + RF_MAX_JOBS + 8, SEARCH_SLOT };

void rf_lab_open(struct rf_lab *lab, struct rf_campaign *campaign, uint64_t deadline) {
    *lab = (struct rf_lab){.campaign = campaign,
                           .sources = {.pool = &lab->pool, .folder = campaign->task.summary.folder},
                           .operations.view = &lab->sources,
                           .isolation = campaign->isolation,
                           .deadline = deadline,
                           .seed = campaign->task.options.settings.seed,
                           .trouble = "",
                           .error_before = campaign->task.summary.error};
}

void rf_lab_close(struct rf_lab *lab) {
    rf_child_close(&lab->prober);
    rf_pool_empty(&lab->pool);
    lab->campaign->task.summary.error = lab->error_before;
}

bool rf_lab_ignores(const struct rf_lab *lab, const struct rf_verdict *verdict) {
    for (uint32_t i = 0; i < lab->ignored_count; i++)
        if (lab->ignored[i] == verdict->signature) return true;
    return rf_is_known_finding(lab->campaign, verdict, false);
}

static void instruct(const struct rf_lab *lab, struct rf_channel *channel) {
    const struct rf_campaign *campaign = lab->campaign;
    struct rf_order_table *table = &channel->orders;
    table->is_on = true;
    table->generation++;
    table->all_seq_cst = lab->all_seq_cst;
    table->override_count = lab->strengths ? rf_overrides_for(&lab->operations, lab->strengths, table->overrides) : 0;
    channel->ignored_count = RF_MIN(lab->ignored_count + campaign->settled_count, (uint32_t)RF_MAX_IGNORED);
    for (uint32_t i = 0; i < channel->ignored_count; i++)
        channel->ignored[i] = i < lab->ignored_count ? lab->ignored[i] : campaign->settled[i - lab->ignored_count];
}

bool rf_lab_open_child(struct rf_lab *lab, struct rf_child *child, enum rf_job job) {
    struct rf_task *task = &lab->campaign->task;
    if (!rf_child_open(task, child, job == RF_JOB_PROBE ? PROBE_SLOT : SEARCH_SLOT, job, NULL)) return false;
    struct rf_settings *settings = &child->channel->settings;
    settings->isolation = lab->isolation;
    settings->seed = rf_random(&lab->seed);
    settings->runs = settings->delay_bound = settings->preemption_bound = RF_UNLIMITED;
    settings->stop_at[0] = 0;
    child->channel->honest = true;
    instruct(lab, child->channel);
    return true;
}

static bool await_reply(struct rf_lab *lab) {
    struct rf_child *child = &lab->prober;
    lab->trouble = "the time ran out";
    while (rf_lab_has_time(lab)) {
        rf_children_wait(child, 1);
        int news = rf_child_news(&lab->campaign->task, child);
        if (news == RF_MESSAGE_TRIAL) return true;
        if (news == RF_NEWS_NONE) continue;
        if (news >= RF_MESSAGE_DESCEND) {
            lab->trouble = "a worker ended in the middle of an experiment";
            break;
        }
        rf_child_resume(child);
    }
    rf_child_close(child);
    return false;
}

static bool start_prober(struct rf_lab *lab) {
    if (!rf_lab_open_child(lab, &lab->prober, RF_JOB_PROBE)) return false;
    struct rf_arena *found = &lab->prober.channel->found_arena;
    lab->room.end = found->end;
    lab->room.top = found->end -= rf_align_down((uintptr_t)(found->end - found->top) / 2, RF_PAGE);
    lab->known_uses = 0;
    if (rf_child_start(&lab->campaign->task, &lab->prober)) return await_reply(lab);
    rf_child_close(&lab->prober);
    return false;
}

bool rf_lab_probe(struct rf_lab *lab, struct rf_probe_request request, const struct rf_condition *conditions,
                  struct rf_probe_reply *reply, struct rf_schedule *failure) {
    enum { STEPS_TO_STRAY = 4000 };
    const struct rf_schedule *schedule = &request.schedule;
    *reply = (struct rf_probe_reply){0};
    lab->trouble = "the time ran out";
    if (!rf_lab_has_time(lab) || (!lab->prober.channel && !start_prober(lab))) return false;
    struct rf_channel *channel = lab->prober.channel;
    struct rf_probe_exchange *exchange = &channel->probe;
    struct rf_arena room = lab->room;
    lab->trouble = "a failing schedule is too long for experiments";
    request.seed = rf_random(&lab->seed);
    request.shows = failure;
    if (!request.max_steps && !schedule->stretch_count)
        request.max_steps = 4 * rf_steps_of_schedule(schedule) + STEPS_TO_STRAY;
    exchange->request = request;
    if (schedule->thread_count > RF_PROBE_THREADS || schedule->turn_count > RF_PROBE_TURNS ||
        schedule->answer_count > RF_PROBE_ANSWERS || !rf_give_schedule(&room, &exchange->request.schedule, schedule))
        return false;
    if (conditions) memcpy(exchange->conditions, conditions, request.condition_count * sizeof *conditions);
    exchange->reply = *reply;
    exchange->event_count = 0;
    instruct(lab, channel);
    rf_child_resume(&lab->prober);
    if (!await_reply(lab)) return false;
    *reply = exchange->reply;
    lab->executions += reply->runs;
    rf_take_uses(&lab->operations, &channel->orders, &lab->known_uses, NULL);
    return !failure || !reply->failed || rf_received_schedule(&lab->prober, &lab->pool, failure);
}

enum rf_result rf_lab_follow(struct rf_lab *lab, struct rf_schedule *schedule, bool takes_any) {
    struct rf_probe_request request = {*schedule, .followed = UINT64_MAX / 2, .runs = 1, .takes_any = takes_any};
    struct rf_probe_reply reply;
    struct rf_schedule failure;
    if (!rf_lab_probe(lab, request, NULL, &reply, &failure)) return RF_NO_RESULT;
    if (!reply.failed) return RF_PASSED;
    *schedule = failure;
    return RF_FAILED;
}
