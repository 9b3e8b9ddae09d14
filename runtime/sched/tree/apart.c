/* apart.c: a branch of one child process, without the rest of the tree. It is how a runner's test is searched.
 *
 * Invariant: such a branch decides nothing. The other processes were waiting when it was made, and its executions end
 * where they would need one of them. Whatever it finds has to happen again in the execution that waits for it.
 */
#include "memory/sharing.h"
#include "sched/execution.h"
#include "sched/long/coast.h"
#include "sched/long/complaints.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

static bool others_wait(void) {
    for (uint32_t i = 0; i < rf_ready_count(); i++)
        if (!rf_is_here(rf_ready_thread(i))) return false;
    return !rf_family.outside_count;
}

static bool shares_memory(void) {
    for (uint32_t i = 0; i < rf_sharing.count; i++)
        if (!rf_in_zone(rf_sharing.ranges[i].start, RF_ZONE_RESOURCES)) return true;
    return false;
}

bool rf_can_go_apart(void) {
    const struct rf_thread *running = rf_running();
    return !rf_is_root() && rf_is_here(running) && !running->member->leader->carrier.slot && others_wait() &&
           !shares_memory();
}

void rf_offer_process(struct rf_thread *self) {
    enum { MOST_TURNS = 64 }; /* for its parent to come to its wait */
    rf_process.is_untried = false;
    for (int turns = 0; rf_coasting.on && !others_wait() && turns < MOST_TURNS; turns++)
        rf_yield(self, rf_call_site(self));
    if (!rf_coasting.on) return;
    rf_pause_at_new_process();
    rf_yield(self, rf_call_site(self));
}

void rf_go_apart(void) {
    rf_process.is_apart = true;
    rf_family.root = rf_here();
    rf_family.root->next = NULL;
    for (struct rf_timer *timer = rf_time.first, *later; timer; timer = later) {
        later = timer->later;
        if (timer->space != rf_here()) rf_timer_cancel(timer);
    }
    rf_forget_complaints();
}

void rf_end_apart(const struct rf_member *member, int status) {
    rf_note_status(status, member->death.verdict.signature);
    rf_end(RF_ENDED_NORMALLY, &(struct rf_verdict){0});
}
