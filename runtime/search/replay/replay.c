/* replay.c: follows a saved schedule.
 *
 * Invariant: there is one execution.
 */
#include "base/arena.h"
#include "search/replay/follow.h"
#include "search/search.h"

struct replay {
    struct rf_follower follower;
    bool begun;
};

static const struct rf_plan *begin(void *state) {
    struct replay *replay = state;
    if (replay->begun) return NULL;
    replay->begun = true;
    return rf_follower_begin(&replay->follower);
}

static const struct rf_chooser hooks = {
    .begin = begin, .pick_thread = rf_follower_pick, .answer = rf_follower_answer, .observe = rf_follower_observe};

struct rf_chooser rf_replay_create(const struct rf_schedule *schedule) {
    struct replay *replay = rf_keep(sizeof *replay);
    rf_follower_init(&replay->follower, schedule->thread_count, schedule->turn_count, schedule->answer_count);
    rf_follower_load(&replay->follower, schedule);
    return rf_chooser_with(hooks, replay);
}
