/* shrink.c: looks for a simpler schedule with the same finding.
 *
 * Invariant: `best` always shows the finding, and only a cheaper execution replaces it. Candidates are edits of it,
 * but for what edits seldom reach it searches afresh: a witness for a race, fewer calls to an object, and a run without
 * weak memory.
 */
#include "base/arena.h"
#include "search/replay/edits.h"
#include "search/scenarios.h"
#include "search/strategies/retrace.h"
#include "search/strategy.h"
#include "search/suspects.h"

#include <string.h>

/* About a second. An execution also costs what undoing it does, in steps. */
enum { BUDGET = 6000000, LEAST_TRIES = 8, REWIND_COST = 100, FORK_COST = 4000, FRESH_COST = 10000 };
enum { WITNESS_RUNS = 200, SEQUENTIAL_RUNS = 3000, SCENARIO_RUNS = 250, SPARE = 1 << 14, SEARCH_BYTES = 16 << 20 };

enum phase { MEASURING, WITNESSING, REDUCING, EDITING, SEQUENCING, DONE };

/* Compared in this order. */
enum { UNWITNESSED, WEAK, SCENARIO, SURPRISES, TURNS, STEPS, MEASURES };

struct shrinker {
    struct rf_follower follower;
    struct rf_edits edits;
    enum phase phase;
    bool sequenced;
    uint64_t budget, spent, phase_budget, phase_runs, overhead;
    uint64_t early; /* timeouts in this execution */

    struct rf_schedule best, capacity;
    uint64_t cost[MEASURES];
    void (*improved)(const struct rf_schedule *schedule);

    struct rf_scenario scenario; /* that the search is held to */
    uint32_t calls_given, scenario_edit;
    bool has_reduced; /* in this round of edits */

    struct rf_chooser inner;
    struct rf_settings settings;
    struct rf_search_link link;
    struct rf_coverage coverage;
};

static bool is_searching(const struct shrinker *shrinker) {
    return shrinker->phase == WITNESSING || shrinker->phase == REDUCING || shrinker->phase == SEQUENCING;
}

static void measure(const struct rf_schedule *schedule, uint64_t early, uint64_t cost[MEASURES]) {
    memset(cost, 0, MEASURES * sizeof *cost);
    cost[UNWITNESSED] = schedule->verdict.kind == RF_DATA_RACE && !schedule->verdict.witnessed;
    cost[SURPRISES] = early;
    struct rf_scenario scenario;
    rf_read_scenario(&scenario, schedule);
    cost[SCENARIO] = rf_scenario_size(&scenario);
    cost[TURNS] = schedule->turn_count;
    cost[STEPS] = rf_steps_in_turns(schedule);
    for (uint32_t i = 0; i < schedule->answer_count; i++) {
        uint32_t kind = schedule->answers[i].kind;
        cost[WEAK] |= rf_is_about_memory(kind);
        cost[SURPRISES] += kind != RF_ASK_WAITER && kind != RF_ASK_DATA && kind != RF_ASK_SCENARIO;
    }
}

static bool is_cheaper(const uint64_t cost[MEASURES], const uint64_t than[MEASURES]) {
    int i = 0;
    while (i < MEASURES - 1 && cost[i] == than[i]) i++;
    return cost[i] < than[i];
}

static void *copy(void *to, const void *from, size_t size) { return size ? memcpy(to, from, size) : to; }

static bool keep(struct shrinker *shrinker, const struct rf_schedule *schedule) {
    const struct rf_schedule *room = &shrinker->capacity;
    if (schedule->thread_count > room->thread_count || schedule->turn_count > room->turn_count ||
        schedule->answer_count > room->answer_count || schedule->point_count > room->point_count)
        return false;
    struct rf_schedule *best = &shrinker->best;
    *best = *schedule;
    best->abstract = room->abstract;
    best->parents = copy(room->parents, schedule->parents, schedule->thread_count * sizeof *best->parents);
    best->turns = copy(room->turns, schedule->turns, schedule->turn_count * sizeof *best->turns);
    best->answers = copy(room->answers, schedule->answers, schedule->answer_count * sizeof *best->answers);
    best->points = copy(room->points, schedule->points, schedule->point_count * sizeof *best->points);
    return true;
}

static void start_search(struct shrinker *shrinker, enum phase phase, uint64_t runs) {
    struct rf_search *search = shrinker->inner.state;
    const struct rf_schedule *best = &shrinker->best;
    shrinker->phase = phase;
    shrinker->phase_runs = runs;
    shrinker->phase_budget = shrinker->spent + shrinker->budget / 4;
    shrinker->coverage.exhausted = false;
    search->plan.only_race = best->verdict.signature;
    search->plan.only_witnessed = phase == WITNESSING || best->verdict.witnessed;
    search->plan.sequential = phase == SEQUENCING || (phase == REDUCING && !shrinker->cost[WEAK]);
    if (phase != REDUCING) rf_read_scenario(&shrinker->scenario, best);
    search->step_limit =
        (struct rf_step_limit){.usual_steps = shrinker->cost[STEPS] + 1, .median = shrinker->cost[STEPS]};
    for (uint32_t i = 0; i < best->point_count; i++) rf_search_add_point(search, best->points[i]);
    if (best->verdict.kind != RF_DATA_RACE) return;
    for (int i = 0; i < 2; i++) rf_search_add_point(search, best->verdict.sites[i]);
    rf_suspect_race(search->suspects,
                    &(struct rf_access_pair){.site_ids = {best->verdict.sites[0], best->verdict.sites[1]}}, UINT32_MAX);
    if (phase == WITNESSING)
        rf_retrace_offer(search->retrace, best, UINT64_MAX, best->verdict.sites, 2, WITNESS_RUNS / 4);
}

static void start_editing(struct shrinker *shrinker) {
    shrinker->phase = EDITING;
    shrinker->phase_budget = shrinker->sequenced || !shrinker->cost[WEAK] ? shrinker->budget : shrinker->budget * 3 / 4;
    shrinker->edits = (struct rf_edits){0};
}

/* Searches the next simpler scenario, or goes on to editing. There are many pairs of calls, so each gets less. */
static void reduce_or_edit(struct shrinker *shrinker) {
    struct rf_scenario *scenario = &shrinker->scenario, before;
    rf_read_scenario(&before, &shrinker->best);
    while (before.count && shrinker->spent < shrinker->budget / 2) {
        rf_read_scenario(scenario, &shrinker->best);
        if (!rf_simplify_scenario(scenario, shrinker->scenario_edit++)) {
            if (!shrinker->has_reduced) break;
            shrinker->has_reduced = false;
            shrinker->scenario_edit = 0;
        } else if (rf_scenario_size(scenario) < rf_scenario_size(&before)) {
            return start_search(shrinker, REDUCING, SCENARIO_RUNS / (scenario->count + 1 < before.count ? 4 : 1));
        }
    }
    start_editing(shrinker);
}

static const struct rf_plan *next_edit(struct shrinker *shrinker) {
    if (shrinker->spent >= shrinker->phase_budget) return NULL;
    rf_follower_load(&shrinker->follower, &shrinker->best);
    if (!rf_edits_apply_next(&shrinker->edits, &shrinker->follower)) return NULL;
    shrinker->follower.plan.max_steps = 4 * shrinker->cost[STEPS] + SPARE / 16;
    return rf_follower_begin(&shrinker->follower);
}

static const struct rf_plan *begin(void *state) {
    struct shrinker *shrinker = state;
    const struct rf_plan *plan = NULL;
    shrinker->early = shrinker->calls_given = 0;
    shrinker->spent += shrinker->overhead;
    while (!plan && shrinker->phase != DONE) {
        if (shrinker->phase == MEASURING) {
            shrinker->phase = shrinker->phase_runs++ ? DONE : MEASURING; /* it never reached its end */
            rf_follower_load(&shrinker->follower, &shrinker->best);
            if (shrinker->phase == MEASURING) plan = rf_follower_begin(&shrinker->follower);
        } else if (is_searching(shrinker)) {
            if (shrinker->phase_runs-- && shrinker->spent < shrinker->phase_budget)
                plan = shrinker->inner.begin(shrinker->inner.state);
            if (!plan && shrinker->phase == SEQUENCING && shrinker->cost[WEAK])
                shrinker->phase = DONE;
            else if (!plan)
                reduce_or_edit(shrinker);
        } else if (!(plan = next_edit(shrinker))) {
            shrinker->phase = DONE;
            if (shrinker->cost[WEAK] && !shrinker->sequenced) start_search(shrinker, SEQUENCING, SEQUENTIAL_RUNS);
            shrinker->sequenced = true;
        }
    }
    return plan;
}

static size_t pick_thread(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    const struct shrinker *shrinker = state;
    return is_searching(shrinker) ? shrinker->inner.pick_thread(shrinker->inner.state, ready, n, running)
                                  : rf_follower_pick(state, ready, n, running);
}

static uint32_t answer(void *state, const struct rf_question *question) {
    struct shrinker *shrinker = state;
    bool is_scenario = question->kind == RF_ASK_SCENARIO;
    if (is_searching(shrinker))
        return is_scenario ? rf_next_call_of(&shrinker->scenario, &shrinker->calls_given, question)
                           : shrinker->inner.answer(shrinker->inner.state, question);
    uint32_t answer = rf_follower_answer(state, question);
    if (is_scenario && answer && shrinker->phase == MEASURING) shrinker->scenario.check = question->alphabet->check;
    return answer;
}

static void observe(void *state, const struct rf_event *event) {
    struct shrinker *shrinker = state;
    shrinker->early += !!(event->flags & RF_STEP_EARLY);
    if (is_searching(shrinker))
        shrinker->inner.observe(shrinker->inner.state, event);
    else
        rf_follower_observe(state, event);
}

static void learn(void *state, uint64_t site_id) {
    const struct shrinker *shrinker = state;
    if (is_searching(shrinker)) shrinker->inner.learn(shrinker->inner.state, site_id);
}

static void end(void *state, const struct rf_outcome *outcome) {
    struct shrinker *shrinker = state;
    shrinker->spent += outcome->steps + shrinker->best.turn_count / 8;
    if (is_searching(shrinker)) shrinker->inner.end(shrinker->inner.state, outcome);
    if (shrinker->phase == MEASURING) {
        shrinker->cost[SURPRISES] += shrinker->early;
        if (shrinker->cost[UNWITNESSED])
            start_search(shrinker, WITNESSING, WITNESS_RUNS);
        else
            reduce_or_edit(shrinker);
        return;
    }
    if (outcome->ending != RF_ENDED_IN_FINDING ||
        outcome->schedule->verdict.signature != shrinker->best.verdict.signature)
        return;
    uint64_t cost[MEASURES];
    measure(outcome->schedule, shrinker->early, cost);
    if (!is_cheaper(cost, shrinker->cost) || !keep(shrinker, outcome->schedule)) return;
    memcpy(shrinker->cost, cost, sizeof cost);
    shrinker->improved(&shrinker->best);
    if (shrinker->phase == REDUCING) {
        shrinker->has_reduced = true;
        shrinker->scenario_edit--; /* another call has moved into that place */
    }
    if (is_searching(shrinker))
        shrinker->phase_runs = 0;
    else
        rf_edits_succeeded(&shrinker->edits);
}

static const struct rf_chooser hooks = {
    .begin = begin, .pick_thread = pick_thread, .answer = answer, .observe = observe, .learn = learn, .end = end};

static void make_room(struct shrinker *shrinker, const struct rf_schedule *schedule) {
    struct rf_schedule *room = &shrinker->capacity;
    *room = (struct rf_schedule){.thread_count = schedule->thread_count + SPARE,
                                 .turn_count = schedule->turn_count + SPARE,
                                 .answer_count = schedule->answer_count + SPARE,
                                 .point_count = schedule->point_count + SPARE,
                                 .abstract = schedule->abstract};
    room->parents = rf_keep(room->thread_count * sizeof *room->parents);
    room->turns = rf_keep(room->turn_count * sizeof *room->turns);
    room->answers = rf_keep(room->answer_count * sizeof *room->answers);
    room->points = rf_keep(room->point_count * sizeof *room->points);
    rf_follower_init(&shrinker->follower, room->thread_count, room->turn_count, room->answer_count);
}

struct rf_chooser rf_shrink_create(const struct rf_settings *settings, const struct rf_schedule *schedule,
                                   void (*improved)(const struct rf_schedule *schedule)) {
    struct shrinker *shrinker = rf_keep(sizeof *shrinker);
    shrinker->improved = improved;
    shrinker->overhead = settings->isolation == RF_ISOLATION_FRESH  ? FRESH_COST
                         : settings->isolation == RF_ISOLATION_FORK ? FORK_COST
                                                                    : REWIND_COST;
    measure(schedule, 0, shrinker->cost);
    shrinker->budget = RF_MAX((uint64_t)BUDGET, LEAST_TRIES * shrinker->cost[STEPS]);
    /* Each try at a timeout would take the whole of its limit. */
    if (schedule->verdict.kind == RF_TIMEOUT) {
        shrinker->phase = DONE;
        return rf_chooser_with(hooks, shrinker);
    }
    make_room(shrinker, schedule);
    keep(shrinker, schedule);

    shrinker->settings = *settings;
    shrinker->settings.strategy = RF_STRATEGY_AUTO;
    shrinker->settings.stop_at[0] = 0;
    shrinker->settings.search_memory = RF_MIN(rf_search_memory(settings) / 2, (size_t)SEARCH_BYTES);
    shrinker->link.coverage = &shrinker->coverage;
    shrinker->inner = rf_search_create(&shrinker->settings, &shrinker->link);
    return rf_chooser_with(hooks, shrinker);
}
