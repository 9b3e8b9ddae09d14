/* route.h: follows a schedule through its windows and stretches.
 *
 * Invariant: each window is followed as a schedule of its own, and lasts as many steps as it did.
 */
#ifndef RF_SEARCH_REPLAY_ROUTE_H
#define RF_SEARCH_REPLAY_ROUTE_H

#include "search/replay/follow.h"

struct rf_route {
    struct rf_follower follower; /* first, for its hooks */
    const struct rf_schedule *schedule;
    uint32_t window;
};

/* For this schedule, or any that is no larger. */
static inline void rf_route_init(struct rf_route *route, const struct rf_schedule *schedule) {
    rf_follower_init(&route->follower, schedule->thread_count, schedule->turn_count, schedule->answer_count);
    route->schedule = schedule;
}

/* The plan for a window, whose horizon is where the next stretch begins, if one does. */
static inline struct rf_plan *rf_route_enter(struct rf_route *route, uint32_t index) {
    struct rf_schedule window = rf_window_of(route->schedule, route->window = index);
    rf_follower_load(&route->follower, &window);
    rf_follower_begin(&route->follower);
    if (index < route->schedule->stretch_count)
        route->follower.plan.horizon = route->schedule->stretches[index].after + 1;
    return &route->follower.plan;
}

static inline uint64_t rf_steps_in_last_window(const struct rf_schedule *schedule) {
    struct rf_schedule last = rf_window_of(schedule, schedule->stretch_count);
    return rf_steps_in_turns(&last);
}

/* The same stretch, but to the end of the execution. */
static inline struct rf_stretch rf_endless(struct rf_stretch stretch) {
    stretch.steps = UINT64_MAX;
    return stretch;
}

#endif
