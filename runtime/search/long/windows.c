/* windows.c: see windows.h. */
#include "search/long/windows.h"

enum {
    NEAREST = 32,                           /* steps; each horizon is four times the one before */
    WORK_A_STEP = 32 * RF_CHOSEN_STEP_WORK, /* allowed on average */
    DULL_TO_SLOW = 16,
    MOST_SLOWING = 4,
    LEAST_TRIES = 48,
    BRANCH_MEMORY = 16 << 20,
    TIMES_LONGEST = 4,
    SLACK = 512 * RF_MILLI_WORK,
    MOST_DOUBLINGS = 16,
    AFTER_COMPLAINT = 8 * RF_MILLI_WORK,
};

static uint64_t steps_of(uint32_t level) { return (uint64_t)NEAREST << 2 * level; }

/* The one whose execution would be paid for first. One beyond the program's end adds nothing to the one before it. */
static uint32_t next_level(const struct rf_windows *windows) {
    uint32_t best = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t level = 0; level <= windows->top; level++) {
        uint64_t due = windows->horizons[level].due + steps_of(level) * RF_CHOSEN_STEP_WORK;
        if (due < least) least = due, best = level;
    }
    return best;
}

const struct rf_plan *rf_windows_begin(struct rf_windows *windows) {
    struct rf_search *search = windows->search;
    uint64_t steps = steps_of(windows->level = next_level(windows));
    if (!rf_search_begin(search, windows->some_ended ? RF_MIN(steps, windows->reach + 1) : steps)) return NULL;
    if (search->wanted_steps) {
        steps = search->wanted_steps;
        search->plan.fair_after += steps;
    }
    search->plan.horizon = steps + 1;
    search->plan.horizon_work = steps * WORK_A_STEP + RF_MILLI_WORK;
    windows->horizon.work = 0;
    windows->executions++;
    windows->extent->executions++;
    return &search->plan;
}

/* One that has shown a new reads-from pair goes first. */
static bool can_pay_for_end(struct rf_windows *windows, const struct rf_pause *pause) {
    const struct rf_catalog *catalog = &windows->search->catalog;
    uint64_t whole = windows->extent->shortest_pass, rest = whole - RF_MIN(whole, pause->work) + RF_MILLI_WORK / 16;
    return whole && !windows->search->plan.lockset &&
           windows->savings >= (catalog->pair_count > catalog->first_new_pair ? rest : 2 * rest);
}

/* Each complaint that came to nothing makes the next wait longer. */
static bool has_new_complaint(struct rf_windows *windows, const struct rf_pause *pause) {
    struct rf_extent *extent = windows->extent;
    uint64_t steps = pause->steps - windows->origin.steps;
    if (!pause->complained) windows->quiet_reach = RF_MAX(windows->quiet_reach, steps);
    if (!pause->complained || steps > windows->quiet_reach || windows->search->plan.lockset) return false;
    return ++extent->complaints_ignored >= 1U << RF_MIN(4 * extent->idle_complaints, 31U);
}

void rf_windows_pause(struct rf_windows *windows, const struct rf_pause *pause) {
    if (pause->reason != RF_AT_HORIZON) return rf_extent_watch(windows->extent, pause, windows->limit);
    if (!windows->search->wanted_steps)
        windows->top = RF_MAX(windows->top, RF_MIN(windows->level + 1, RF_HORIZONS - 1U));
    /* What has gone wrong once may soon crash, which is quicker to tell. */
    struct rf_plan *plan = &windows->search->plan;
    if (plan->horizon && has_new_complaint(windows, pause)) {
        plan->horizon = 0;
        plan->fair_after = UINT64_MAX;
        plan->horizon_work = pause->work - windows->origin.work + AFTER_COMPLAINT;
        return;
    }
    bool complains = !plan->horizon;
    if (!complains && !can_pay_for_end(windows, pause)) rf_cut(false);
    windows->extent->link->coverage->length.expects_failure = complains && !windows->extent->idle_complaints;
    uint32_t hurry = rf_hurry_if_useful(windows->extent, 1);
    windows->horizon = *pause;
    windows->limit = rf_extent_limit(windows->extent, hurry);
    rf_coast(&(struct rf_stretch){
        .steps = UINT64_MAX, .seed = rf_random(&windows->search->sampler.rng) << 4, .hurry = hurry});
}

void rf_windows_end(struct rf_windows *windows, const struct rf_outcome *outcome) {
    struct rf_search *search = windows->search;
    bool coasted = windows->horizon.work;
    struct rf_schedule window = rf_window_of(outcome->schedule, windows->origin.stretch_count);
    struct rf_outcome part = *outcome;
    part.steps = (coasted ? windows->horizon.steps : outcome->steps) - windows->origin.steps;
    part.schedule = &window;
    rf_search_end(search, &part);
    outcome->schedule->abstract = window.abstract;
    /* If the campaign's end has cut it off, the supervisor is to see that. */
    if (outcome->ending != RF_ENDED_ABANDONED || !windows->extent->link->is_stopping())
        windows->extent->link->coverage->length.expects_failure = false;
    rf_extent_note(windows->extent, outcome, coasted && windows->horizon.complained);

    uint64_t work = (coasted ? windows->horizon.work : outcome->work) - windows->origin.work +
                    windows->extent->link->overhead(part.steps);
    uint64_t rest = coasted ? outcome->work - windows->horizon.work : 0;
    windows->spent += work + rest;
    windows->savings += work / 2;
    windows->savings -= RF_MIN(windows->savings, rest);
    windows->reach = RF_MAX(windows->reach, part.steps);
    windows->some_ended |= !coasted && outcome->ending == RF_ENDED_NORMALLY;

    struct rf_horizon *horizon = &windows->horizons[windows->level];
    bool has_news = search->news.pairs || search->news.edges || search->news.nearer;
    if (search->news.nearer) windows->last_nearer = windows->executions;
    if (has_news) windows->last_news = windows->executions;
    if (has_news || search->news.class) windows->last_class = windows->executions;
    horizon->dull = windows->last_class == windows->executions ? 0 : horizon->dull + 1;
    /* A wider horizon always has a new class. It is worth its share only for what the nearest cannot see. */
    horizon->stale = has_news ? 0 : horizon->stale + 1;
    if (windows->level && horizon->stale >= DULL_TO_SLOW) work *= 4;
    horizon->due += work * (2 + windows->level) / 2 << RF_MIN(horizon->dull / DULL_TO_SLOW, (uint32_t)MOST_SLOWING);
}

bool rf_windows_are_spent(const struct rf_windows *windows) {
    return windows->executions >= 2 * windows->last_class + LEAST_TRIES;
}

uint64_t rf_extent_limit(const struct rf_extent *extent, uint32_t hurry) {
    uint64_t before_hurry = hurry ? (uint64_t)RF_MILLI_WORK << hurry : 0;
    if (!extent->longest_work) return 0;
    return (TIMES_LONGEST * (extent->longest_work + before_hurry) + SLACK)
           << RF_MIN(extent->given_up, (uint32_t)MOST_DOUBLINGS);
}

void rf_extent_watch(struct rf_extent *extent, const struct rf_pause *pause, uint64_t limit) {
    if (pause->hurried && !extent->link->may_hurry()) rf_cut(false);
    if (!limit || extent->link->coverage->length.expects_failure) return;
    bool is_stopping = extent->link->is_stopping();
    if (is_stopping && pause->work <= limit / 2 && (!pause->complained || extent->idle_complaints)) rf_cut(false);
    if (!is_stopping && pause->work <= limit) return;
    extent->given_up++;
    rf_give_up();
}

void rf_extent_note(struct rf_extent *extent, const struct rf_outcome *outcome, bool complained) {
    if (outcome->ending != RF_ENDED_NORMALLY) return;
    extent->longest_work = RF_MAX(extent->longest_work, outcome->work);
    if (!complained) return;
    extent->idle_complaints++;
    extent->complaints_ignored = 0;
}

struct rf_search *rf_branch_search(const struct rf_settings *settings, struct rf_search_link link,
                                   const uint64_t *points, uint32_t point_count) {
    rf_keep_privately(BRANCH_MEMORY + (4 << 20));
    struct {
        struct rf_settings settings;
        struct rf_search_link link;
        struct rf_coverage coverage;
    } *own = rf_keep(sizeof *own);
    own->settings = *settings;
    own->settings.search_memory = BRANCH_MEMORY;
    own->link = link;
    own->link.coverage = &own->coverage;
    struct rf_search *search = rf_search_create(&own->settings, &own->link).state;
    search->is_deep = true;
    for (uint32_t i = 0; i < point_count; i++) rf_search_add_point(search, points[i]);
    return search;
}
