/* passes.c: the chooser of a campaign. It leaves a short program to the search, and takes a long one in rounds.
 *
 * A round searches windows at the start, and then makes a pass: an execution that coasts to the end. Where something
 * new begins on the way, the pass waits while a branch searches windows from there. It pays for those out of what it
 * has saved by coasting, so a place that was dear to reach gets much, and the pass still ends in a bounded time.
 * A short program whose children have threads, such as a test runner, has passes too, with a branch for each child.
 *
 * Invariant: a program counts as long only on evidence, and as short again on evidence. Nothing depends on the clock.
 */
#include "search/long/branches.h"

enum {
    FIRST_CUT = 48 * RF_MILLI_WORK,   /* for an execution before which none has ended */
    LONG = 2 * RF_MILLI_WORK,         /* for the median of those that have */
    WHOLE_FIRST = 96 * RF_MILLI_WORK, /* the search of whole executions may yet be quick */
    MOST_WHOLE_STEPS = 1 << 22,       /* their schedules take memory */
    MOST_WHOLE_WORK = 1024 * RF_MILLI_WORK,
    ROUND = 64 * RF_MILLI_WORK,
    MOST_OPENING = 512 * RF_MILLI_WORK,
    LEAST_OPENING = 128, /* executions */
    THRIFT_AFTER = 256 * RF_MILLI_WORK,
    BRANCH_WORK = 3 * RF_MILLI_WORK,
    MOST_PASS_WINDOWS = 2048,
    FIRST_TEST_WORK = 4 * RF_MILLI_WORK, /* for each child of a runner, and twice as much in the next pass */
    MOST_DOUBLINGS = 7,
    TESTS_AFTER = 32 * RF_MILLI_WORK,
    FIRST_HURRY = 4,
    OFTEN = 2,
    COVERED_STEPS = 16, /* after the start of a branch, or of the pass */
};

enum kind { WHOLE, WINDOW, PASS };

struct passes {
    struct rf_search *search;
    struct rf_extent extent;
    struct rf_windows start;
    enum kind kind; /* of this execution */
    bool is_long, may_be_timed;
    uint32_t outlasted; /* whole executions in which busy threads had to outlast a sleep */
    uint64_t median_work, whole_spent, whole_allowed;
    uint64_t whole_work; /* what a whole execution would cost, or 0 if none can be afforded */
    uint64_t start_allowed;
    uint64_t tests_due; /* unless 0, a short program has a pass when its whole executions have cost so much */
    uint32_t count;     /* of passes begun */

    struct pass {
        struct rf_stretch stretch;
        uint64_t limit, earned_at; /* in work */
        uint64_t for_news, for_routine;
        uint64_t searched, searched_to, places; /* the first two in steps */
        uint64_t branch_work;
        uint32_t windows;
        bool has_windows, complained, has_searched_test;
    } pass;
    struct rf_branch branch;
};

static struct passes *passes_of(void *search) { return ((struct rf_search *)search)->owner; }

/* Then nothing counts but an execution that ends. */
static bool seeks_end(const struct passes *passes) {
    return !passes->extent.longest_work && passes->search->settings->ends_first;
}

/* A pass. */

static void pause_campaign(void *search, const struct rf_pause *pause);

static void note_searched(struct passes *passes, uint64_t from, uint64_t steps) {
    struct pass *pass = &passes->pass;
    pass->searched += RF_MAX(from + steps, pass->searched_to) - RF_MAX(from, pass->searched_to);
    pass->searched_to = RF_MAX(pass->searched_to, from + steps);
    pass->places++;
}

static void note_length(const struct passes *passes, uint64_t steps) {
    const struct pass *pass = &passes->pass;
    struct rf_length *length = &passes->search->link->coverage->length;
    uint64_t searched = pass->searched - RF_MIN(pass->searched, pass->searched_to - RF_MIN(steps, pass->searched_to));
    length->steps = RF_MAX(length->steps, steps);
    length->searched = RF_MAX(length->searched, searched);
    length->places = RF_MAX(length->places, pass->places);
}

/* The first is the quickest way to an end. Later ones vary, hurry later, and every other one has many windows. */
static const struct rf_plan *begin_pass(struct passes *passes) {
    static const uint8_t hurries[] = {FIRST_HURRY, 7, 1, 2, 9, 3, 5, 11};
    struct rf_search *search = passes->search;
    uint32_t count = passes->count++;
    uint32_t hurry = rf_hurry_if_useful(&passes->extent, hurries[count % RF_COUNT(hurries)]);
    uint64_t seed = rf_random(&search->sampler.rng);
    passes->pass = (struct pass){.stretch = {.steps = UINT64_MAX, .seed = count ? seed : seed << 6, .hurry = hurry},
                                 .limit = rf_extent_limit(&passes->extent, hurry),
                                 .for_news = count ? ROUND : ROUND / 2,
                                 .has_windows = count % 2};
    note_searched(passes, 0, passes->start.reach);
    passes->extent.executions++;
    rf_search_begin_pass(search);
    search->plan.horizon = 1;
    return &search->plan;
}

/* What it does shows in the checks at the end. */
static void open_window(struct passes *passes, const struct rf_pause *pause) {
    struct rf_search *search = passes->search;
    struct pass *pass = &passes->pass;
    uint64_t steps = (uint64_t)32 << rf_below(&search->sampler, 7);
    pass->windows++;
    note_searched(passes, pause->steps, steps);
    rf_sampler_begin(&search->sampler, &search->plan, steps);
    search->plan.horizon = steps + 1;
    pass->stretch.seed += 1 << 6;
    rf_take_over(rf_search_chooser(search, NULL, pause_campaign, NULL), &search->plan);
}

/* One takes the pass beyond the new places that follow, so half of the passes have them only at milestones, and ever
 * fewer. */
static bool wants_window(struct passes *passes, const struct rf_pause *pause) {
    struct rf_sampler *sampler = &passes->search->sampler;
    if (passes->pass.has_windows) return rf_one_in(sampler, 2);
    return pause->reason == RF_AT_MILESTONE && rf_one_in(sampler, 4 + passes->pass.windows);
}

/* Returns whether the stretch has ended, as it has in the branch itself. */
static bool branch_off(struct passes *passes, const struct rf_pause *pause, uint64_t budget) {
    struct pass *pass = &passes->pass;
    const struct rf_branch *branch = &passes->branch;
    enum rf_branching branching = rf_search_branch(&passes->branch, pause, budget);
    if (branching == RF_IN_BRANCH) return true;
    pass->has_windows |= branching == RF_CANNOT_BRANCH;
    pass->has_searched_test |= pause->reason == RF_AT_NEW_PROCESS && branch->classes > 1;
    pass->branch_work += branch->spent;
    passes->search->classes_elsewhere += branch->classes;
    if (branch->reach) note_searched(passes, pause->steps, branch->reach);
    return rf_repeat_window(&passes->branch, pause_campaign, &pass->stretch);
}

static void pause_in_pass(struct passes *passes, const struct rf_pause *pause) {
    struct pass *pass = &passes->pass;
    if (pause->reason == RF_AT_HORIZON) return rf_coast(&pass->stretch);
    pass->complained = pause->complained;
    note_length(passes, pause->steps);
    rf_extent_watch(&passes->extent, pause, pass->limit);
    if (seeks_end(passes)) return;
    if (pause->reason == RF_AT_NEW_PROCESS &&
        branch_off(passes, pause, (uint64_t)FIRST_TEST_WORK << RF_MIN(passes->count - 1, (uint32_t)MOST_DOUBLINGS)))
        return;
    if (!passes->is_long) return;
    /* Until one has ended, the verdict waits for the pass. */
    uint64_t coasted = pause->work - pass->earned_at;
    uint64_t earned = passes->extent.shortest_pass ? 6 * coasted : coasted / (pause->work < THRIFT_AFTER ? 2 : 3);
    pass->earned_at = pause->work;
    uint64_t for_routine = earned / (passes->extent.shortest_pass || pause->work < THRIFT_AFTER ? 6 : 2);
    pass->for_news += earned - for_routine;
    pass->for_routine += for_routine;
    if (!pause->has_choice) return;

    uint64_t *purse = pause->reason >= RF_AT_NEW_PLACE ? &pass->for_news : &pass->for_routine;
    uint64_t budget = *purse / 6 * (pause->reason == RF_AT_GATHERING ? 4 : 1), fee = BRANCH_WORK + pause->work / 256;
    bool is_covered = pause->reason != RF_AT_GATHERING &&
                      pause->steps < (pass->branch_work ? passes->branch.origin.steps : 0) + COVERED_STEPS;
    if (budget >= (purse == &pass->for_news ? 2 : 4) * fee && !is_covered) {
        if (branch_off(passes, pause, budget - fee)) return;
        *purse -= RF_MIN(*purse, passes->branch.spent + fee);
    }
    if (pass->windows < MOST_PASS_WINDOWS && wants_window(passes, pause)) open_window(passes, pause);
}

static void note_median(struct passes *passes, uint64_t work) {
    uint64_t *median = &passes->median_work;
    *median = !*median ? work : work > *median ? *median + *median / 4 + 1 : *median - *median / 4;
}

static void end_pass(struct passes *passes, const struct rf_outcome *outcome) {
    struct rf_extent *extent = &passes->extent;
    rf_search_end_pass(passes->search, outcome);
    rf_extent_note(extent, outcome, passes->pass.complained);
    note_length(passes, outcome->steps);
    uint64_t cost = outcome->work + outcome->process_work + passes->pass.branch_work;
    if (passes->tests_due)
        passes->tests_due = passes->whole_spent + (passes->pass.has_searched_test ? cost / 8 : 16 * cost);
    uint64_t earned = outcome->work + passes->pass.branch_work / 8 + ROUND;
    bool is_fruitful = passes->start.executions < 4 * passes->start.last_news;
    passes->start_allowed = passes->start.spent + (is_fruitful ? earned : earned / 4);
    /* A branch forgets its progress, so only the start can climb. */
    if (passes->start.executions < 4 * passes->start.last_nearer) passes->start_allowed += passes->pass.branch_work;
    if (outcome->ending != RF_ENDED_NORMALLY) return;
    extent->shortest_pass = RF_MIN(extent->shortest_pass - 1, outcome->work - 1) + 1;
    if (outcome->schedule->hurried) {
        passes->median_work = RF_MAX(passes->median_work, (uint64_t)FIRST_CUT);
        return;
    }
    if (outcome->work <= 4 * extent->shortest_pass)
        extent->least_hurry = 65 - (uint32_t)__builtin_clzll(outcome->work / RF_MILLI_WORK + 1);
    uint64_t whole = outcome->work + outcome->steps * (RF_CHOSEN_STEP_WORK - RF_COASTED_STEP_WORK);
    note_median(passes, whole);
    whole += extent->link->overhead(outcome->steps);
    passes->whole_work = outcome->steps <= MOST_WHOLE_STEPS && whole <= MOST_WHOLE_WORK ? whole : 0;
    /* The nearer to short it is, the more is left to whole executions. */
    passes->whole_allowed += whole <= FIRST_CUT ? 2 * earned + passes->pass.branch_work : earned / 4;
}

/* The campaign. */

static bool is_start_due(const struct passes *passes) {
    const struct rf_windows *start = &passes->start;
    if (passes->count) return start->spent < passes->start_allowed;
    if (passes->may_be_timed) return start->spent < ROUND / 2; /* then a pass is cheap */
    if (start->executions < LEAST_OPENING && start->spent < MOST_OPENING) return true;
    bool is_fruitful = start->executions < 2 * start->last_news || start->spent < ROUND;
    return is_fruitful && start->spent < MOST_OPENING && !rf_windows_are_spent(start);
}

static enum kind next_kind(struct passes *passes) {
    if (passes->median_work) {
        passes->is_long = passes->median_work > LONG && (passes->is_long || passes->whole_spent > WHOLE_FIRST);
        passes->is_long |= passes->outlasted >= OFTEN;
        passes->search->link->coverage->length.is_short |= passes->median_work < FIRST_CUT / 4;
    }
    if (!passes->is_long) return passes->tests_due && passes->whole_spent >= passes->tests_due ? PASS : WHOLE;
    bool is_last = passes->extent.executions + 1 >= passes->search->settings->runs;
    if ((is_last && !passes->extent.longest_work) || seeks_end(passes)) return PASS;
    if (is_start_due(passes)) return WINDOW;
    return passes->whole_work && passes->whole_spent + passes->whole_work <= passes->whole_allowed ? WHOLE : PASS;
}

static const struct rf_plan *begin(void *search) {
    struct passes *passes = passes_of(search);
    passes->kind = next_kind(passes);
    if (passes->kind == WINDOW) return rf_windows_begin(&passes->start);
    if (passes->kind == PASS) return begin_pass(passes);
    if (!rf_search_begin(search, 0)) return NULL;
    passes->extent.executions++;
    if (passes->median_work)
        passes->search->plan.horizon = rf_step_limit_of_routine(&passes->search->step_limit);
    else
        passes->search->plan.horizon_work = FIRST_CUT;
    return &passes->search->plan;
}

/* An execution that has had no choice may be the only one there is. The last becomes a pass. */
static void pause_in_first(struct passes *passes, const struct rf_pause *pause) {
    struct rf_search *search = passes->search;
    if (!search->chose || search->plan.lockset) {
        search->plan.horizon_work += FIRST_CUT / 8;
        return;
    }
    passes->is_long = true;
    passes->may_be_timed = pause->has_sleeper;
    passes->start.quiet_reach = pause->complained ? 0 : pause->steps;
    if (passes->extent.executions < search->settings->runs && !seeks_end(passes)) rf_cut(true);
    rf_search_begin_pass(search);
    search->plan.horizon = 1;
    passes->kind = PASS;
    passes->pass =
        (struct pass){.stretch = {.steps = UINT64_MAX, .hurry = rf_hurry_if_useful(&passes->extent, FIRST_HURRY)}};
    note_searched(passes, 0, pause->steps);
    rf_coast(&passes->pass.stretch);
}

/* Where a sleep may be skipped, most executions are short. In the others busy threads have to outlast it. */
static void pause_in_whole(struct passes *passes, const struct rf_pause *pause) {
    struct rf_search *search = passes->search;
    if (pause->reason != RF_AT_HORIZON) return rf_extent_watch(&passes->extent, pause, passes->pass.limit);
    if (!pause->has_sleeper || search->plan.lockset) {
        search->plan.horizon += search->plan.horizon / 4;
        return;
    }
    passes->outlasted++;
    uint32_t hurry = rf_hurry_if_useful(&passes->extent, 1);
    passes->pass.limit = rf_extent_limit(&passes->extent, hurry);
    rf_coast(&(struct rf_stretch){.steps = UINT64_MAX, .seed = rf_random(&search->sampler.rng) << 4, .hurry = hurry});
}

static void pause_campaign(void *search, const struct rf_pause *pause) {
    struct passes *passes = passes_of(search);
    if (passes->kind == WINDOW)
        rf_windows_pause(&passes->start, pause);
    else if (passes->kind == PASS)
        pause_in_pass(passes, pause);
    else if (passes->median_work)
        pause_in_whole(passes, pause);
    else
        pause_in_first(passes, pause);
}

static void end(void *search, const struct rf_outcome *outcome) {
    struct passes *passes = passes_of(search);
    if (passes->kind == WINDOW) return rf_windows_end(&passes->start, outcome);
    if (passes->kind == PASS) return end_pass(passes, outcome);
    rf_search_end(search, outcome);
    rf_extent_note(&passes->extent, outcome, false);
    if (outcome->has_threaded_child && !passes->tests_due) passes->tests_due = TESTS_AFTER;
    if (!outcome->cut) passes->whole_spent += outcome->work + outcome->process_work;
    if (passes->is_long && !outcome->cut) passes->whole_spent += passes->extent.link->overhead(outcome->steps);
    if (!passes->is_long) passes->whole_allowed = passes->whole_spent;
    if (outcome->ending != RF_ENDED_NORMALLY) return;
    note_median(passes, outcome->work);
    if (passes->is_long && passes->whole_work && passes->outlasted < OFTEN)
        passes->search->link->coverage->length.wholes++;
}

/* These take each choice of each execution themselves. */
static bool wants_every_choice(const struct rf_settings *settings) {
    return settings->strategy == RF_STRATEGY_SYSTEMATIC || settings->strategy == RF_STRATEGY_INTERACTIVE ||
           *settings->stop_at || settings->long_search == RF_LONG_WHOLE;
}

struct rf_chooser rf_campaign_create(const struct rf_settings *settings, const struct rf_search_link *link) {
    struct rf_chooser plain = rf_search_create(settings, link);
    if (wants_every_choice(settings)) return plain;
    struct rf_search *search = plain.state;
    struct passes *passes = search->owner = rf_keep(sizeof *passes);
    *passes = (struct passes){search,
                              {.link = link},
                              .start = {search, .extent = &passes->extent},
                              .branch = {search, .extent = &passes->extent}};
    return rf_search_chooser(search, begin, pause_campaign, end);
}
