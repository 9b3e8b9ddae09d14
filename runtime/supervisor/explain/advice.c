/* advice.c: `rf orders`, from its options to its exit status. */
#include "supervisor/explain/advice.h"
#include "supervisor/supervisor.h"
#include "supervisor/support/files.h"

#include <inttypes.h>
#include <stdlib.h>

#define LEAST_OVERTIME (2 * RF_ONE_SECOND)

enum { RUNS_AS_WRITTEN = 300, SHORT_PROOF_RUNS = 400, SHORT_RUNS = 4000, SHORT_SHARE = 20, SEARCH_PERCENT = 80 };

static const char *check_options(const struct rf_options *options) {
    if (options->settings.model == RF_MODEL_SC)
        return "under --model=sc no memory order matters; leave that option out";
    if (options->settings.races != RF_RACES_ALL)
        return "a race is how a missing order shows, so rf orders needs --races=all; to pass over some, use "
               "--suppressions";
    return NULL;
}

static void note_pass(struct rf_lab *lab, struct rf_channel *channel, const uint32_t *numbers) {
    struct rf_adviser *adviser = (struct rf_adviser *)lab;
    struct rf_order_table *table = &channel->orders;
    struct rf_summary *summary = &lab->campaign->task.summary;
    rf_gather_evidence(lab->campaign, channel);
    summary->finished += channel->finished;
    summary->steps += channel->steps;
    rf_take_relations(adviser, table, numbers);
    if (channel->settings.strategy == RF_STRATEGY_SYSTEMATIC)
        adviser->bound = rf_pool_text(&lab->pool, "%.*s", (int)sizeof channel->coverage.bound, channel->coverage.bound);
    if (adviser->compiled) return;
    for (uint32_t i = 0; i < RF_MIN(table->compiled_count, (uint32_t)RF_MAX_COMPILED_ORDERS); i++) {
        struct rf_compiled_order at = table->compiled[i];
        const char *file =
            rf_pool_text(&lab->campaign->task.pool, "%s", rf_received_file(&table->files, at.position.file));
        RF_POOL_APPEND(&lab->pool, adviser->compiled, adviser->compiled_count,
                       (struct rf_advice){file, at.position.line, at.position.column, .operation = at.kind});
    }
}

static uint64_t shortly(const struct rf_task *task) {
    return rf_later_by(rf_console_clock(), task->options.time / SHORT_SHARE);
}

/* Most candidates fail at once, and a small test is proved at once. */
static enum rf_result check(struct rf_synthesis *synthesis, struct rf_schedule *failure) {
    struct rf_lab *lab = synthesis->lab;
    struct rf_adviser *adviser = (struct rf_adviser *)lab;
    const struct rf_task *task = &lab->campaign->task;
    uint64_t runs = task->options.settings.runs, *passed = &synthesis->passed;
    for (uint32_t i = 0; i < lab->operations.count; i++) memset(adviser->relations[i].passes, 0, sizeof(rf_use_set));
    if (rf_console_is_live())
        rf_console_progress(rf_pool_text(&lab->pool, "%u operations, %u weaker choices ruled out",
                                         lab->operations.count, synthesis->refutation_count));
    uint32_t keys = lab->operations.key_count;
    enum rf_result result =
        rf_lab_search(lab, RF_STRATEGY_SYSTEMATIC, RF_MIN(runs, SHORT_PROOF_RUNS), shortly(task), failure, passed);
    if (result == RF_FAILED || result == RF_PROVED) return result;
    bool can_enumerate = result == RF_PASSED;
    result = rf_lab_search(lab, RF_STRATEGY_AUTO, RF_MIN(runs, SHORT_RUNS), shortly(task), failure, passed);
    uint64_t now = rf_console_clock();
    if (result != RF_PASSED || now >= adviser->settle_by || rf_has_untested(synthesis, keys)) return result;
    if (can_enumerate)
        result =
            rf_lab_search(lab, RF_STRATEGY_SYSTEMATIC, runs, now + (adviser->settle_by - now) / 5 * 4, failure, passed);
    if (result == RF_FAILED || result == RF_PROVED) return result;
    return rf_lab_search(lab, RF_STRATEGY_AUTO, runs, adviser->settle_by, failure, passed);
}

/* False if that ends the command. A failure that is suppressed does not. */
static bool pass_over(struct rf_adviser *adviser, const struct rf_schedule *failure) {
    struct rf_lab *lab = &adviser->lab;
    struct rf_campaign *campaign = lab->campaign;
    struct rf_task *task = &campaign->task;
    rf_child_close(&lab->prober);
    campaign->isolation = lab->isolation;
    task->summary.executions = lab->executions;
    task->summary.time = rf_console_clock() - task->began;
    enum rf_judgement judgement = rf_judge_finding(campaign, failure);
    lab->error_before = task->summary.error;
    if (judgement == RF_JUDGED_REPORTED)
        rf_console_say("the program fails as it is written, so there is no advice on weaker orders");
    return judgement == RF_JUDGED_KNOWN;
}

static enum rf_result find_weakest(struct rf_adviser *adviser) {
    struct rf_lab *lab = &adviser->lab;
    const struct rf_task *task = &lab->campaign->task;
    struct rf_schedule failure;
    enum rf_result result;
    do
        result = rf_lab_search(lab, RF_STRATEGY_AUTO, RF_MIN(task->options.settings.runs, RUNS_AS_WRITTEN),
                               shortly(task), &failure, &adviser->synthesis.passed);
    while (result == RF_FAILED && pass_over(adviser, &failure));
    if (result == RF_FAILED || result == RF_NO_RESULT || (lab->operations.lacks_lines && !lab->operations.count))
        return result;
    do result = rf_synthesize(&adviser->synthesis);
    while (result == RF_FAILED && pass_over(adviser, &adviser->synthesis.failure));
    return result;
}

static int by_place(const void *first, const void *second) {
    const struct rf_advice *a = first, *b = second;
    int files = strcmp(a->file, b->file);
    if (files) return files;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    return a->column != b->column ? (int)a->column - (int)b->column : (int)a->operation - (int)b->operation;
}

static bool has_run(const struct rf_operations *operations, const struct rf_advice *compiled) {
    uint64_t position = rf_position_key(compiled->file, compiled->line, compiled->column);
    for (uint32_t i = 0; i < operations->count + operations->wrapper_count; i++)
        if (position ==
            (i < operations->count ? operations->all[i].position : operations->wrappers[i - operations->count]))
            return true;
    return false;
}

static void give_advice(struct rf_adviser *adviser, struct rf_orders *orders) {
    struct rf_lab *lab = &adviser->lab;
    struct rf_task *task = &lab->campaign->task;
    const struct rf_strengths *weakest = &adviser->synthesis.candidate;
    bool *flags = rf_pool_take(&lab->pool, weakest->count);
    rf_flag_load_buffering(adviser, flags);
    orders->executions = adviser->synthesis.passed;
    for (uint32_t i = 0; i < adviser->compiled_count; i++)
        if (!has_run(&lab->operations, &adviser->compiled[i]))
            RF_POOL_APPEND(&task->pool, orders->unrun, orders->unrun_count, adviser->compiled[i]);
    lab->passed = NULL;
    lab->deadline = UINT64_MAX;
    for (uint32_t i = 0; i < weakest->count; i++) {
        struct rf_source_operation at = lab->operations.all[i];
        if (at.is_installed) continue;
        struct rf_advice advice = {rf_pool_text(&task->pool, "%s", at.file), at.line, at.column, at.kind,
                                   .load_buffering = flags[i]};
        for (unsigned part = 0; part < RF_COUNT(advice.written); part++) {
            advice.written[part] = rf_order_of_part(rf_part_of(at.written, part));
            advice.weakest[part] = rf_order_of_part(rf_part_of(weakest->of[i], part));
        }
        task->summary.unconfirmed += !rf_show_weaker(adviser, i, &advice);
        RF_POOL_APPEND(&task->pool, orders->advice, orders->count, advice);
    }
    if (orders->count) qsort(orders->advice, orders->count, sizeof *orders->advice, by_place);
    if (orders->unrun_count) qsort(orders->unrun, orders->unrun_count, sizeof *orders->unrun, by_place);
}

static const char *obstacle_to(const struct rf_adviser *adviser, enum rf_result result) {
    const struct rf_lab *lab = &adviser->lab;
    struct rf_pool *pool = &lab->campaign->task.pool;
    if (lab->operations.has_overflowed)
        return rf_pool_text(
            pool, "rf orders follows at most %d atomic operations, counting their callers; give it a smaller test",
            RF_MAX_ORDER_USES);
    if (lab->operations.lacks_lines && !lab->operations.count)
        return "rf orders advises by source line; build the program with -g";
    if (result != RF_NO_RESULT) return NULL;
    if (rf_console_interrupts()) return "interrupted before any advice had passed its search";
    if (!rf_lab_has_time(lab))
        return "the time ran out before any advice had passed its search; raise --time, or give the test less to do";
    return rf_pool_text(pool, "there is no advice, since %s: %s",
                        lab->strengths ? "a search under weaker orders gave no result" : "the search gave no result",
                        lab->trouble);
}

static void advise(struct rf_campaign *campaign) {
    struct rf_task *task = &campaign->task;
    struct rf_summary *summary = &task->summary;
    struct rf_adviser *adviser = rf_pool_take(&task->pool, sizeof *adviser);
    struct rf_lab *lab = &adviser->lab;
    uint64_t time = task->options.time;
    rf_lab_open(lab, campaign, rf_later_by(task->deadline, RF_MAX(time / 2, LEAST_OVERTIME)));
    lab->passed = note_pass;
    adviser->synthesis = (struct rf_synthesis){lab, RF_AIM_WEAKEN, .check = check};
    adviser->settle_by = rf_later_by(task->began, time / 100 * SEARCH_PERCENT);
    adviser->relations = rf_pool_take(&lab->pool, RF_MAX_ORDER_USES * sizeof *adviser->relations);
    adviser->bound = "";

    enum rf_result result = find_weakest(adviser);
    const char *error = result == RF_FAILED ? NULL : obstacle_to(adviser, result);
    struct rf_orders *orders = error || result == RF_FAILED ? NULL : rf_pool_take(&task->pool, sizeof *orders);
    if (orders) give_advice(adviser, orders);
    if (orders && lab->operations.lacks_lines)
        rf_console_say("some atomic operations have no line, so they keep their orders and are not listed; build with "
                       "-g, and with -O0 if the optimizer has merged them");
    if (orders && summary->unconfirmed)
        rf_doubt(campaign, "a failure under weaker orders did not show again in a fresh process, so that order may not "
                           "be the weakest");
    summary->coverage.exhausted = summary->coverage.complete = result == RF_PROVED;
    snprintf(summary->coverage.bound, sizeof summary->coverage.bound, "%s", adviser->bound);
    summary->executions = lab->executions;
    summary->isolation = rf_isolation_name(lab->isolation);
    summary->time = rf_console_clock() - task->began - summary->confirm_time;
    rf_lab_close(lab);
    rf_task_fail(task, error);
    rf_conclude(campaign);
    if (summary->error && !(orders && summary->unconfirmed)) return;
    summary->orders = orders;
    struct rf_draft draft;
    rf_draft_open(&draft);
    if (orders) rf_render_orders(draft.out, summary, rf_console_has_colour());
    rf_console_write(rf_draft_close(&draft, &task->pool));
}

static int supervise(struct rf_campaign *campaign, const struct rf_options *options, const struct rf_command *command) {
    struct rf_task *task = &campaign->task;
    rf_task_open(task, options);
    task->command = *command;
    task->summary.is_of_orders = true;
    if (rf_task_fail(task, check_options(options)) && rf_prepare_campaign(campaign)) {
        rf_console_say("weakening the memory orders of %s with --seed=%" PRIu64, task->summary.command,
                       task->summary.seed);
        if (options->jobs > 1) rf_console_say("rf orders runs one search at a time, whatever --jobs says");
        task->began = rf_console_clock();
        task->deadline = rf_later_by(task->began, task->options.time);
        advise(campaign);
    }
    return rf_task_close(task);
}

int rf_supervise_orders(const struct rf_options *options, const struct rf_command *command) {
    struct rf_pool pool = {0};
    int status = supervise(rf_pool_take(&pool, sizeof(struct rf_campaign)), options, command);
    rf_pool_empty(&pool);
    return status;
}
