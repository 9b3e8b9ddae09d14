/* unhurry.c: whether a finding that came under a fast clock also comes under an honest one.
 *
 * Invariant: there is one pass, and the clock never hurries in it. It first follows the schedule, which shows the
 * finding again if time had no part in it. If time had, the program gets to that place later, so the pass coasts on,
 * and at each new place a branch is searched.
 */
#include "search/long/windows.h"
#include "search/replay/route.h"

enum { REWIND_WORK = 20000 };
enum { AT_ITS_PLACE = 512 * RF_MILLI_WORK, ELSEWHERE = 48 * RF_MILLI_WORK, MOST_ELSEWHERE = 1024 * RF_MILLI_WORK };

static RF_WORKER struct unhurry {
    struct rf_route route;
    struct rf_chooser chooser;
    const struct rf_settings *settings;
    void (*found)(const struct rf_schedule *schedule);
    bool begun, is_past_schedule, has_found;
    struct rf_extent extent;
    struct rf_search_link link;
    struct rf_coverage coverage;
    struct rf_windows windows; /* of the latest branch */
    uint64_t budget, spent_elsewhere;
} *unhurry;

static bool never(void) { return false; }
static uint64_t rewinding(uint64_t steps) { return (void)steps, REWIND_WORK; }

static const struct rf_plan *begin_in_branch(void *search) {
    (void)search;
    struct rf_windows *windows = &unhurry->windows;
    bool is_over = unhurry->has_found || windows->spent >= unhurry->budget || rf_windows_are_spent(windows);
    return is_over ? NULL : rf_windows_begin(windows);
}

static void pause_in_branch(void *search, const struct rf_pause *pause) {
    (void)search;
    rf_windows_pause(&unhurry->windows, pause);
}

static void end_in_branch(void *search, const struct rf_outcome *outcome) {
    (void)search;
    rf_windows_end(&unhurry->windows, outcome);
    unhurry->has_found = outcome->ending == RF_ENDED_IN_FINDING;
    if (unhurry->has_found) unhurry->found(outcome->schedule);
}

static struct rf_chooser create_branch(void *unused) {
    (void)unused;
    const struct rf_schedule *given = unhurry->route.schedule;
    struct rf_settings settings = *unhurry->settings;
    settings.seed += unhurry->windows.origin.steps;
    unhurry->windows.search =
        rf_branch_search(&settings, (struct rf_search_link){0}, given->points, given->point_count);
    return rf_search_chooser(unhurry->windows.search, begin_in_branch, pause_in_branch, end_in_branch);
}

static const struct rf_plan *enter(uint32_t window) {
    struct rf_plan *plan = rf_route_enter(&unhurry->route, window);
    const struct rf_schedule *given = unhurry->route.schedule;
    plan->expires_guards = false;
    if (window == given->stretch_count) plan->horizon = rf_steps_in_last_window(given) + 1;
    return plan;
}

static void search_here(const struct rf_pause *pause) {
    const struct rf_schedule *given = unhurry->route.schedule;
    bool is_its_place = pause->place && pause->place == given->stretches[given->stretch_count - 1].place;
    if (!is_its_place && (pause->reason < RF_AT_NEW_PLACE || unhurry->spent_elsewhere > MOST_ELSEWHERE)) return;
    unhurry->windows = (struct rf_windows){.extent = &unhurry->extent, .origin = *pause};
    unhurry->budget = is_its_place && unhurry->spent_elsewhere <= MOST_ELSEWHERE ? AT_ITS_PLACE : ELSEWHERE;
    enum rf_branching branching = pause->process ? RF_CANNOT_BRANCH : rf_branch(create_branch, NULL);
    if (branching == RF_IN_BRANCH) return;
    if (unhurry->has_found) rf_cut(false);
    unhurry->spent_elsewhere += unhurry->windows.spent / (is_its_place ? 2 : 1);
    if (is_its_place && branching == RF_CANNOT_BRANCH) rf_take_over(unhurry->chooser, enter(given->stretch_count));
}

static void pause(void *state, const struct rf_pause *pause) {
    (void)state;
    const struct rf_schedule *given = unhurry->route.schedule;
    uint32_t window = unhurry->route.window;
    if (pause->reason == RF_AT_HORIZON) {
        unhurry->is_past_schedule = window == given->stretch_count;
        struct rf_stretch stretch = given->stretches[window - unhurry->is_past_schedule];
        stretch.hurry = 0;
        if (unhurry->is_past_schedule) stretch = rf_endless(stretch);
        rf_coast(&stretch);
    } else if (pause->reason == RF_AT_END_OF_STRETCH) {
        rf_take_over(unhurry->chooser, enter(window + 1));
    } else if (unhurry->is_past_schedule) {
        search_here(pause);
    }
}

static const struct rf_plan *begin(void *state) {
    (void)state;
    if (unhurry->begun) return NULL;
    unhurry->begun = true;
    return enter(0);
}

static void end(void *state, const struct rf_outcome *outcome) {
    (void)state;
    if (outcome->ending != RF_ENDED_ABANDONED) unhurry->found(outcome->schedule);
}

static const struct rf_chooser hooks = {.begin = begin,
                                        .pick_thread = rf_follower_pick,
                                        .answer = rf_follower_answer,
                                        .observe = rf_follower_observe,
                                        .end = end,
                                        .pause = pause};

struct rf_chooser rf_unhurry_create(const struct rf_settings *settings, const struct rf_schedule *schedule,
                                    void (*found)(const struct rf_schedule *schedule)) {
    unhurry = rf_keep(sizeof *unhurry);
    rf_route_init(&unhurry->route, schedule);
    unhurry->settings = settings;
    unhurry->found = found;
    unhurry->link =
        (struct rf_search_link){&unhurry->coverage, .may_hurry = never, .is_stopping = never, .overhead = rewinding};
    unhurry->extent.link = &unhurry->link;
    return unhurry->chooser = rf_chooser_with(hooks, unhurry);
}
