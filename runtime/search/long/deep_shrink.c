/* deep_shrink.c: shrinks a schedule that has stretches.
 *
 * Invariant: only one window is edited, the last that the finding needs, since an edit changes all that follows it.
 * What comes before is run once, and the edits are tried in a branch. If the finding lies in a stretch, halving first
 * finds out how few of the windows before it will do.
 */
#include "base/arena.h"
#include "search/replay/route.h"
#include "search/search.h"

enum { COASTED_STEPS_A_STEP = RF_CHOSEN_STEP_WORK / RF_COASTED_STEP_WORK };

static RF_WORKER struct deep {
    struct rf_route route;
    struct rf_chooser chooser;
    const struct rf_settings *settings;
    void (*improved)(const struct rf_schedule *schedule);
    bool ends_coasting, done;
    uint32_t low, high, last; /* the window to edit is among the first two, and this execution's last is the third */

    struct rf_chooser inner, tail; /* the shrinker of that window, and the same with the hooks of this file */
    struct rf_schedule window;
    bool in_tail, is_better;
    uint64_t steps_before, steps_repeated; /* the window; the latter if each try has to take them */
} *deep;

static struct rf_stretch final_stretch(void) { return rf_endless(deep->route.schedule->stretches[deep->last]); }

static void note_better(const struct rf_schedule *window) { (void)window, deep->is_better = true; }

static const struct rf_plan *begin_tail(void *state) {
    struct rf_plan *plan = (struct rf_plan *)deep->inner.begin(state);
    deep->done = !plan;
    if (plan && deep->ends_coasting) plan->horizon = final_stretch().after + 1;
    return plan;
}

static void pause_tail(void *state, const struct rf_pause *pause) {
    (void)state;
    if (pause->reason != RF_AT_HORIZON) return;
    struct rf_stretch stretch = final_stretch();
    rf_coast(&stretch);
}

static void end_tail(void *state, const struct rf_outcome *outcome) {
    struct rf_schedule window = rf_window_of(outcome->schedule, deep->last);
    struct rf_outcome part = *outcome;
    uint64_t chosen = rf_steps_in_turns(&window);
    part.schedule = &window;
    part.steps = chosen + (outcome->steps - deep->steps_before - chosen + deep->steps_repeated) / COASTED_STEPS_A_STEP;
    deep->is_better = false;
    deep->inner.end(state, &part);
    if (deep->is_better) deep->improved(outcome->schedule);
}

static struct rf_chooser get_tail(void *unused) { return (void)unused, deep->tail; }

static void make_tail(void) {
    deep->window = rf_window_of(deep->route.schedule, deep->last);
    deep->tail = deep->inner = rf_shrink_create(deep->settings, &deep->window, note_better);
    deep->tail.begin = begin_tail;
    deep->tail.pause = pause_tail;
    deep->tail.end = end_tail;
}

static bool is_halving(void) { return deep->low < deep->high; }

/* The first window is always tried, as it is the likeliest to do. */
static const struct rf_plan *begin(void *state) {
    (void)state;
    deep->in_tail = false;
    deep->last = deep->low ? deep->low + (deep->high - deep->low) / 2 : 0;
    if (!is_halving() && !deep->tail.state) {
        make_tail();
        deep->done = !deep->window.turn_count;
    }
    if (deep->done) return NULL;
    if (deep->last || is_halving()) return rf_route_enter(&deep->route, 0);
    deep->in_tail = true;
    return begin_tail(deep->tail.state);
}

static void start_tail(const struct rf_pause *pause) {
    deep->steps_before = pause->steps;
    enum rf_branching branching = rf_branch(get_tail, NULL);
    if (branching == RF_IN_BRANCH) return;
    deep->done = true;
    deep->steps_repeated = pause->steps;
    const struct rf_plan *plan = branching == RF_CANNOT_BRANCH ? begin_tail(deep->tail.state) : NULL;
    if (!plan) rf_cut(false);
    deep->in_tail = true;
    rf_take_over(deep->tail, plan);
}

static void pause(void *state, const struct rf_pause *pause) {
    (void)state;
    uint32_t window = deep->in_tail ? deep->last : deep->route.window;
    if (pause->reason == RF_AT_HORIZON) {
        struct rf_stretch stretch = window == deep->last ? final_stretch() : deep->route.schedule->stretches[window];
        rf_coast(&stretch);
    } else if (pause->reason == RF_AT_END_OF_STRETCH && window + 1 == deep->last && !is_halving()) {
        start_tail(pause);
    } else if (pause->reason == RF_AT_END_OF_STRETCH) {
        rf_take_over(deep->chooser, rf_route_enter(&deep->route, window + 1));
    }
}

static void end(void *state, const struct rf_outcome *outcome) {
    (void)state;
    if (deep->in_tail) {
        end_tail(deep->tail.state, outcome);
    } else if (!is_halving()) {
        deep->done = true;
    } else if (outcome->schedule->verdict.signature == deep->route.schedule->verdict.signature) {
        deep->high = deep->last;
        deep->improved(outcome->schedule);
    } else {
        deep->low = deep->last + 1;
    }
}

/* The first window has no pause before it at which the tail could take over, so these lead to it. */

static size_t pick_thread(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    return deep->in_tail ? deep->tail.pick_thread(deep->tail.state, ready, n, running)
                         : rf_follower_pick(state, ready, n, running);
}

static uint32_t answer(void *state, const struct rf_question *question) {
    return deep->in_tail ? deep->tail.answer(deep->tail.state, question) : rf_follower_answer(state, question);
}

static void observe(void *state, const struct rf_event *event) {
    if (deep->in_tail)
        deep->tail.observe(deep->tail.state, event);
    else
        rf_follower_observe(state, event);
}

static const struct rf_chooser hooks = {
    .begin = begin, .pick_thread = pick_thread, .answer = answer, .observe = observe, .end = end, .pause = pause};

struct rf_chooser rf_deep_shrink_create(const struct rf_settings *settings, const struct rf_schedule *schedule,
                                        void (*improved)(const struct rf_schedule *schedule)) {
    deep = rf_keep(sizeof *deep);
    rf_route_init(&deep->route, schedule);
    deep->settings = settings;
    deep->improved = improved;
    deep->ends_coasting = !rf_steps_in_last_window(schedule);
    deep->high = schedule->stretch_count - deep->ends_coasting;
    deep->low = deep->ends_coasting ? 0 : deep->high;
    return deep->chooser = rf_chooser_with(hooks, deep);
}
