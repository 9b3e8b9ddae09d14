/* follow.h: runs a program along a schedule that may have been edited.
 *
 * Invariant: a schedule that the program can follow is followed exactly. A turn is kept as a goal, "until this thread
 * has taken so many steps in all", so where an edit drops a turn, the thread's next one makes up for it.
 */
#ifndef RF_SEARCH_REPLAY_FOLLOW_H
#define RF_SEARCH_REPLAY_FOLLOW_H

#include "sched/chooser.h"

struct rf_goal {
    uint32_t thread, until;
};

struct rf_followed_thread {
    uint64_t name;
    uint32_t children, steps, overlooked;
    uint32_t answer; /* the first of its answers that is still to come, or RF_NONE */
};

struct rf_follower {
    struct rf_plan plan;
    /* Between rf_follower_load and rf_follower_begin, the caller may edit these and lower their counts. */
    struct rf_goal *goals;
    struct rf_answer *answers;
    uint32_t goal_count, answer_count;

    struct rf_followed_thread *threads;
    uint32_t *later_answer; /* of the same thread */
    uint32_t thread_count, head;
    size_t last_pick;
    uint64_t steps, streak; /* in all, and by the running thread since the goals gave out */
};

void rf_follower_init(struct rf_follower *follower, uint32_t threads, uint32_t turns, uint32_t answers);

/* The schedule must fit, and its points must last as long as the plan is used. */
void rf_follower_load(struct rf_follower *follower, const struct rf_schedule *schedule);

/* The plan turns the scheduler's own policies off while there are goals. */
const struct rf_plan *rf_follower_begin(struct rf_follower *follower);

/* The thread of the first goal that can be pursued, or n. */
size_t rf_follower_next(struct rf_follower *follower, struct rf_actor *const *ready, size_t n);

/* In place of rf_follower_observe, for a step that the schedule does not have. */
void rf_follower_overlook(struct rf_follower *follower, const struct rf_actor *actor);

/* The hooks of struct rf_chooser, for a state that starts with a follower. */
size_t rf_follower_pick(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running);
uint32_t rf_follower_answer(void *state, const struct rf_question *question);
void rf_follower_observe(void *state, const struct rf_event *event);

#endif
