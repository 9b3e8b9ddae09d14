/* steer.h: drives an execution towards an abstract schedule. It is the proactive scheduler of "Greybox Fuzzing for
 * Concurrency Testing" (figure 2), extended to reads that may be stale.
 *
 * Invariant: constraints only bias partial order sampling, so an infeasible schedule still runs to its end.
 */
#ifndef RF_SEARCH_STEER_H
#define RF_SEARCH_STEER_H

#include "search/sampling.h"

struct rf_steering {
    struct rf_abstract_schedule abstract; /* a positive constraint leaves it once it is met */
    uint64_t objects;                     /* a filter over those that the constraints name */
    uint32_t enabled_reads;               /* a bit for each constraint whose read is on offer */
};

/* To be called once `abstract` is filled in. */
void rf_steer_begin(struct rf_steering *steering);
size_t rf_steer_pick(struct rf_steering *steering, struct rf_sampler *sampler, struct rf_actor *const *ready, size_t n);
uint32_t rf_steer_answer(const struct rf_steering *steering, struct rf_sampler *sampler,
                         const struct rf_question *question);
void rf_steer_observe(struct rf_steering *steering, const struct rf_event *event);

#endif
