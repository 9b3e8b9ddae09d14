/* replay.c: follows a saved schedule.
 *
 * Invariant: there is one execution for a schedule. If it is a timeout, what comes after the schedule's last step is no
 * part of its own schedule, since processor time decides how much that is.
 */
#include "base/arena.h"
#include "search/replay/route.h"
#include "search/search.h"

enum { STEPS_TRACED = 1 << 18, STEPS_TO_STRAY = 1 << 16 };

struct replay {
    struct rf_route route;
    struct rf_chooser chooser;
    uint64_t steps_left, digest, traced_from;
    bool begun;
};

static bool is_following(const struct replay *replay) {
    return replay->steps_left || replay->route.window < replay->route.schedule->stretch_count;
}

/* A long execution that outlasts its schedule coasts on, unless it is to be watched for a loop. */
static bool coasts_on(const struct rf_schedule *given) {
    return given->stretch_count && given->verdict.kind != RF_TIMEOUT;
}

static const struct rf_plan *enter(struct replay *replay, uint32_t window) {
    const struct rf_schedule *given = replay->route.schedule;
    struct rf_plan *plan = rf_route_enter(&replay->route, window);
    plan->following = is_following(replay);
    plan->loop_is_hang = given->verdict.signature == RF_ENDLESS_SIGNATURE;
    plan->traced_from = replay->traced_from;
    if (window == given->stretch_count && coasts_on(given)) plan->horizon = 2 * replay->steps_left + STEPS_TO_STRAY;
    return plan;
}

static const struct rf_plan *begin(void *state) {
    struct replay *replay = state;
    if (replay->begun) return NULL;
    replay->begun = true;
    return enter(replay, 0);
}

static void pause(void *state, const struct rf_pause *pause) {
    struct replay *replay = state;
    const struct rf_schedule *given = replay->route.schedule;
    if (pause->reason == RF_AT_END_OF_STRETCH) rf_take_over(replay->chooser, enter(replay, replay->route.window + 1));
    if (pause->reason != RF_AT_HORIZON) return;
    uint32_t last = given->stretch_count - 1, index = RF_MIN(replay->route.window, last);
    bool is_final = replay->route.window > last || (index == last && !rf_steps_in_last_window(given));
    struct rf_stretch stretch = given->stretches[index];
    if (is_final && coasts_on(given)) {
        stretch = rf_endless(stretch);
        replay->route.follower.plan.following = false;
    }
    rf_coast(&stretch);
}

static void observe(void *state, const struct rf_event *event) {
    struct replay *replay = state;
    rf_follower_observe(state, event);
    if (!event->is_step || !replay->steps_left) return;
    replay->steps_left--;
    replay->route.follower.plan.following = is_following(replay);
    replay->digest = rf_digest_step(replay->digest, event->actor);
}

static void end(void *state, const struct rf_outcome *outcome) {
    const struct replay *replay = state;
    struct rf_schedule *own = outcome->schedule, beginning = *replay->route.schedule;
    if (own->verdict.kind != RF_TIMEOUT || is_following(replay)) return;
    beginning.program = own->program;
    beginning.verdict = own->verdict;
    beginning.hurried = own->hurried;
    beginning.digest = replay->digest;
    *own = beginning;
}

static const struct rf_chooser hooks = {.begin = begin,
                                        .pick_thread = rf_follower_pick,
                                        .answer = rf_follower_answer,
                                        .observe = observe,
                                        .end = end,
                                        .pause = pause};

struct rf_chooser rf_replay_with_room(const struct rf_schedule *room) {
    struct replay *replay = rf_keep(sizeof *replay);
    rf_route_init(&replay->route, room);
    return replay->chooser = rf_chooser_with(hooks, replay);
}

void rf_replay_load(void *state, const struct rf_schedule *schedule) {
    struct replay *replay = state;
    replay->route.schedule = schedule;
    replay->begun = false;
    replay->digest = 0;
    replay->steps_left = rf_steps_in_turns(schedule);
    uint64_t steps = rf_steps_of_schedule(schedule);
    replay->traced_from =
        schedule->verdict.kind == RF_NO_FINDING ? UINT64_MAX : steps - RF_MIN(steps, (uint64_t)STEPS_TRACED);
}

struct rf_chooser rf_replay_create(const struct rf_schedule *schedule) {
    struct rf_chooser chooser = rf_replay_with_room(schedule);
    rf_replay_load(chooser.state, schedule);
    return chooser;
}
