/* step_limit.h: how long an execution is expected to be, and when to give one up.
 *
 * Invariant: a rare schedule that runs away cannot take the whole campaign, yet no length stays out of reach. The limit
 * grows with the number of executions that ended since the last one was given up, and doubles with each that is
 * given up in a row. A spin that outlasts it may be a hang, which only a run to the settings' own limit can report, so
 * then the limit is lifted once the other executions have had their turn. Until some execution has passed, none can be
 * called a hang, so one that is overdue is given up in favour of another schedule. So is one that stays in a waiting
 * loop, a few times soon and then ever later, since every schedule may have that loop and come out of it.
 */
#ifndef RF_SEARCH_STEP_LIMIT_H
#define RF_SEARCH_STEP_LIMIT_H

#include "sched/chooser.h"

struct rf_step_limit {
    uint64_t usual_steps; /* of the longer recent executions; 0 before the first has ended */
    uint64_t median;      /* a running estimate, which a few long ones do not move */
    uint64_t credit;
    uint32_t doublings, overdue_count, loop_count;
    uint64_t ended_steps; /* since an execution last ran to the settings' limit */
    bool hang_suspected, any_passed;
};

/* Sets the plan's limit on steps, and when it is overdue. */
void rf_step_limit_fit(const struct rf_step_limit *limit, struct rf_plan *plan);
/* The least that the limit is, once an execution has ended. */
uint64_t rf_step_limit_of_routine(const struct rf_step_limit *limit);
void rf_step_limit_update(struct rf_step_limit *limit, const struct rf_plan *plan, const struct rf_outcome *outcome);

#endif
