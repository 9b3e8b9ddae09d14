/* conditions.h: steers an execution so that it keeps some conditions, and is random in all else.
 *
 * Invariant: a thread is held only while the event that its next step must follow is still to come, and is let go when
 * the others can do no more. Its tables are the world's, so they last one execution.
 */
#ifndef RF_SEARCH_PROBE_CONDITIONS_H
#define RF_SEARCH_PROBE_CONDITIONS_H

#include "protocol/probe.h"
#include "search/sampling.h"

struct rf_keeper {
    const struct rf_condition *conditions;
    uint32_t count;
    bool is_indexed;
    uint64_t ranking; /* unless 0, threads mostly run in the order that this gives them */
    uint32_t idle;    /* picks in a row that only spinning threads could take */
    uint32_t kept;
    struct rf_table names;   /* by site */
    struct rf_table visits;  /* by thread and place */
    struct rf_table done;    /* by event: 1 + the steps before it */
    struct rf_table waiting; /* by event: how many it has yet to follow */
    struct rf_table heads;   /* by event: 1 + the first condition that begins with it */
    uint32_t next[RF_MAX_CONDITIONS];
};

void rf_keeper_begin(struct rf_keeper *keeper, struct rf_sampler *sampler, const struct rf_condition *conditions,
                     uint32_t count);

/* The key of the thread's next step, or of the one that it is taking. */
uint64_t rf_keeper_key(struct rf_keeper *keeper, const struct rf_actor *actor);

size_t rf_keeper_pick(struct rf_keeper *keeper, struct rf_sampler *sampler, struct rf_actor *const *ready, size_t n);
uint32_t rf_keeper_answer(struct rf_keeper *keeper, const struct rf_question *question);
void rf_keeper_step(struct rf_keeper *keeper, const struct rf_actor *actor);

/* At the end. An event that never came counts as later than one that did, unless `strictly`. */
bool rf_keeper_has_kept(const struct rf_keeper *keeper, bool strictly);
bool rf_keeper_has_met(const struct rf_keeper *keeper);

#endif
