/* crowd.h: many threads that wait for one lock, and so become ready or blocked as one, at the cost of one.
 *
 * Invariant: a crowd's members are the last of their queue, and none is in the world's own list of ready threads. One
 * whose wait could end in another way leaves first.
 */
#ifndef RF_SCHED_CROWD_H
#define RF_SCHED_CROWD_H

#include "sched/world.h"

struct rf_crowd {
    struct rf_thread_list members;
    struct rf_crowd *next_ready;
    uint64_t blocked_at;
    bool is_ready;
};

static inline bool rf_is_ready(const struct rf_thread *thread) {
    return thread->run.ready_at != RF_NONE || (RF_UNLIKELY(thread->run.crowd) && thread->run.crowd->is_ready);
}

/* The step in which it last ceased to be ready. */
static inline uint64_t rf_blocked_at(const struct rf_thread *thread) {
    return RF_MAX(thread->run.blocked_at, thread->run.crowd ? thread->run.crowd->blocked_at : 0);
}

/* The index is below rf_ready_count. */
static inline struct rf_thread *rf_ready_thread(uint32_t index) {
    const struct rf_thread_list *list = &rf_world.ready;
    for (const struct rf_crowd *crowd = rf_world.ready_crowds; RF_UNLIKELY(index >= list->count);
         crowd = crowd->next_ready) {
        index -= list->count;
        list = &crowd->members;
    }
    return list->threads[index];
}

/* For a thread that is about to be enqueued. False if there are too few before it. */
bool rf_join_crowd(struct rf_thread *self, const struct rf_queue *queue);
void rf_leave_crowd(struct rf_thread *thread);

void rf_recheck_crowd(const struct rf_thread *member);

#endif
