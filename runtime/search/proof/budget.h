/* budget.h: how many of its executions `auto` gives to a proof.
 *
 * Sampling finds a fault sooner, so it goes first, and keeps a share. A proof gets a few executions to estimate itself,
 * and then half or more, but only while what is left of it fits what is left of the campaign.
 *
 * Invariant: time is counted in work, so a seed decides the campaign however busy the machine is.
 */
#ifndef RF_SEARCH_PROOF_BUDGET_H
#define RF_SEARCH_PROOF_BUDGET_H

#include "search/strategy.h"

struct rf_proof_budget {
    uint64_t executions, work; /* of the proof */
    double credit;             /* in executions */
    bool fits;
};

/* Whether the campaign is at a point where a proof can take part at all. */
bool rf_may_try_proof(const struct rf_search *search);

/* Whether the coming execution is the proof's. `remaining` is its estimate, or 0. */
bool rf_is_turn_of_proof(struct rf_proof_budget *budget, const struct rf_search *search, uint64_t remaining);

#endif
