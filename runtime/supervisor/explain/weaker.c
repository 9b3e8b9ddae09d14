/* weaker.c: for each order of the advice, a schedule that shows what fails one step weaker. */
#include "supervisor/explain/advice.h"
#include "supervisor/support/files.h"

#define LONGEST_SHRINK (RF_ONE_SECOND / 20)
#define PATIENCE (30 * RF_ONE_SECOND)

enum { SEARCH_RUNS = 20000 };

/* A race that the stronger orders did not have may come first. */
static bool find_failure(struct rf_adviser *adviser, const struct rf_strengths *weaker, struct rf_schedule *failure) {
    const struct rf_synthesis *synthesis = &adviser->synthesis;
    struct rf_lab *lab = &adviser->lab;
    uint64_t passed = 0;
    lab->strengths = weaker;
    for (uint32_t i = 0; i < synthesis->refutation_count; i++) {
        if (!rf_refutes(synthesis->refutations[i], weaker)) continue;
        *failure = synthesis->refutations[i]->schedule;
        if (rf_lab_follow(lab, failure, true) == RF_FAILED || rf_lab_follow(lab, failure, false) == RF_FAILED)
            return true;
    }
    return rf_lab_search(lab, RF_STRATEGY_AUTO, SEARCH_RUNS, rf_console_clock() + RF_ONE_SECOND, failure, &passed) ==
           RF_FAILED;
}

static bool save_if_shown(struct rf_task *task, const struct rf_schedule *schedule, uint64_t key,
                          struct rf_weaker *weaker) {
    struct rf_rerun rerun;
    task->summary.confirm_executions++;
    bool shown = rf_rerun_replay(task, &rerun, schedule, PATIENCE) && rerun.view.report->verdict.kind != RF_NO_FINDING;
    if (shown) {
        rerun.schedule.verdict = rerun.view.report->verdict;
        weaker->kind = rf_name_of_finding(rerun.schedule.verdict.kind);
        weaker->schedule =
            rf_task_save(task, &rerun.schedule, rerun.child.channel->read_input, "weaker", key, task->overrides.note);
    }
    rf_rerun_close(&rerun);
    return shown;
}

static bool show(struct rf_adviser *adviser, const struct rf_strengths *strengths, const struct rf_advice *advice,
                 uint64_t key, struct rf_weaker *weaker) {
    struct rf_lab *lab = &adviser->lab;
    struct rf_task *task = &lab->campaign->task;
    struct rf_schedule failure, shrunk;
    if (!find_failure(adviser, strengths, &failure)) return false;
    struct rf_override *overrides = rf_pool_take(&lab->pool, lab->operations.key_count * sizeof *overrides);
    task->overrides = (struct rf_overrides){
        overrides, rf_overrides_for(&lab->operations, strengths, overrides),
        rf_pool_text(&lab->pool, "the orders are those that rf orders advised, but the %s at %s:%u is %s%s, not %s",
                     rf_name_of_atomic(advice->operation), rf_path_name(advice->file), advice->line,
                     rf_name_of_order(weaker->order), weaker->which ? " on failure" : "",
                     rf_name_of_order(advice->weakest[weaker->which]))};
    uint64_t shrink = task->options.shrink;
    task->options.shrink = rf_console_clock() < task->deadline ? RF_MIN(shrink, LONGEST_SHRINK) : 0;
    bool is_shrunk = task->options.shrink && rf_rerun_shrink(task, lab->isolation, &failure, &lab->pool, &shrunk);
    task->options.shrink = shrink;
    bool shown = (is_shrunk && save_if_shown(task, &shrunk, key, weaker)) || save_if_shown(task, &failure, key, weaker);
    task->overrides = (struct rf_overrides){0};
    return shown;
}

bool rf_show_weaker(struct rf_adviser *adviser, uint32_t operation, struct rf_advice *advice) {
    const struct rf_source_operation *source = &adviser->lab.operations.all[operation];
    struct rf_strengths strengths = adviser->synthesis.candidate;
    unsigned advised = strengths.of[operation];
    bool all_shown = true;
    for (unsigned left = advised; left; left &= left - 1) {
        unsigned bit = left & -left, part = (unsigned)__builtin_ctz(bit) / RF_PART_BITS;
        strengths.of[operation] = advised & ~bit;
        unsigned rest = rf_part_of(strengths.of[operation], part);
        if (rest & RF_TOTAL) continue;
        struct rf_weaker *weaker = &advice->weaker[advice->weaker_count++];
        *weaker = (struct rf_weaker){part, rf_order_of_part(rest), "", ""};
        uint64_t key = rf_combine(rf_combine(source->position, source->kind << 16 | source->written), bit);
        all_shown &= show(adviser, &strengths, advice, key, weaker);
    }
    adviser->lab.strengths = NULL;
    return all_shown;
}
