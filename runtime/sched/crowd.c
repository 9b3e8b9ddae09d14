/* crowd.c: see crowd.h. */
#include "sched/crowd.h"

enum { FEWEST_BEFORE = 16 };

static void set_ready(struct rf_crowd *crowd, bool ready) {
    if (crowd->is_ready == ready) return;
    crowd->is_ready = ready;
    rf_world.ready_in_crowds += ready ? crowd->members.count : -crowd->members.count;
    struct rf_crowd **link = &rf_world.ready_crowds;
    while (*link && *link != crowd) link = &(*link)->next_ready;
    *link = ready ? crowd : crowd->next_ready;
    crowd->next_ready = NULL;
    if (!ready) crowd->blocked_at = rf_world.steps;
}

void rf_recheck_crowd(const struct rf_thread *member) {
    set_ready(member->run.crowd, member->run.wait->is_over(member));
}

bool rf_join_crowd(struct rf_thread *self, const struct rf_queue *queue) {
    struct rf_crowd *crowd = queue->last->run.crowd;
    const struct rf_thread *waiter = queue->last;
    for (unsigned count = 1; !crowd && count < FEWEST_BEFORE; count++)
        if (!(waiter = waiter->run.previous_waiter)) return false;
    if (!crowd) crowd = rf_borrow(sizeof *crowd);
    RF_RESERVE(crowd->members.threads, crowd->members.count, crowd->members.capacity);
    crowd->members.threads[self->run.crowd_at = crowd->members.count++] = self;
    rf_world.ready_in_crowds += crowd->is_ready;
    self->run.crowd = crowd;
    return true;
}

void rf_leave_crowd(struct rf_thread *thread) {
    struct rf_crowd *crowd = thread->run.crowd;
    struct rf_thread *last = crowd->members.threads[--crowd->members.count];
    crowd->members.threads[last->run.crowd_at = thread->run.crowd_at] = last;
    rf_world.ready_in_crowds -= crowd->is_ready;
    thread->run.blocked_at = rf_blocked_at(thread);
    thread->run.crowd = NULL;
    if (crowd->members.count) return;
    set_ready(crowd, false);
    rf_give_back(crowd->members.threads, crowd->members.capacity * sizeof *crowd->members.threads);
    rf_give_back(crowd, sizeof *crowd);
}
