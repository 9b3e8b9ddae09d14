/* replay.c: follows a saved schedule.
 *
 * Invariant: there is one execution. If it is a timeout, what comes after the schedule's last step is no part of its
 * own schedule, since processor time decides how much that is.
 */
#include "base/arena.h"
#include "search/replay/follow.h"
#include "search/search.h"

struct replay {
    struct rf_follower follower;
    const struct rf_schedule *given;
    uint64_t steps_left, digest;
    bool begun;
};

static const struct rf_plan *begin(void *state) {
    struct replay *replay = state;
    if (replay->begun) return NULL;
    replay->begun = true;
    replay->follower.plan.following = replay->steps_left;
    replay->follower.plan.loop_is_hang = replay->given->verdict.signature == RF_ENDLESS_SIGNATURE;
    return rf_follower_begin(&replay->follower);
}

static void observe(void *state, const struct rf_event *event) {
    struct replay *replay = state;
    rf_follower_observe(state, event);
    if (!event->is_step || !replay->steps_left) return;
    replay->follower.plan.following = --replay->steps_left;
    replay->digest = rf_digest_step(replay->digest, event->actor);
}

static void end(void *state, const struct rf_outcome *outcome) {
    const struct replay *replay = state;
    struct rf_schedule *own = outcome->schedule, beginning = *replay->given;
    if (own->verdict.kind != RF_TIMEOUT || replay->steps_left) return;
    beginning.program = own->program;
    beginning.verdict = own->verdict;
    beginning.digest = replay->digest;
    *own = beginning;
}

static const struct rf_chooser hooks = {
    .begin = begin, .pick_thread = rf_follower_pick, .answer = rf_follower_answer, .observe = observe, .end = end};

struct rf_chooser rf_replay_create(const struct rf_schedule *schedule) {
    struct replay *replay = rf_keep(sizeof *replay);
    rf_follower_init(&replay->follower, schedule->thread_count, schedule->turn_count, schedule->answer_count);
    rf_follower_load(&replay->follower, schedule);
    replay->given = schedule;
    for (uint32_t i = 0; i < schedule->turn_count; i++) replay->steps_left += schedule->turns[i].steps;
    return rf_chooser_with(hooks, replay);
}
