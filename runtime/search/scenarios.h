/* scenarios.h: which calls an execution makes to an object; see protocol/scenario.h.
 *
 * A scenario is kept for a few executions, and for longer while they show something new. Such a one joins a corpus,
 * and half of the later ones are mutants of that.
 *
 * Invariant: scenarios grow with the logarithm of the executions that their object has had, and small ones keep coming.
 */
#ifndef RF_SEARCH_SCENARIOS_H
#define RF_SEARCH_SCENARIOS_H

#include "protocol/scenario.h"
#include "sched/chooser.h"

enum { RF_KEPT_SCENARIOS = 128 };

struct rf_scenarios {
    uint64_t executions, stints; /* of one scenario each */
    uint32_t check_count, kept_count;
    uint32_t left; /* executions of this stint */
    bool is_drawn, is_kept;
    struct rf_scenario current;

    /* Of this execution: */
    bool was_asked;
    uint32_t given;

    struct rf_scenario kept[RF_KEPT_SCENARIOS];
};

static inline void rf_scenarios_begin(struct rf_scenarios *scenarios) {
    scenarios->was_asked = false;
    scenarios->given = 0;
}

/* For an execution that may depend on no other. */
void rf_scenarios_forget(struct rf_scenarios *scenarios, uint64_t *rng);

uint32_t rf_scenarios_answer(struct rf_scenarios *scenarios, uint64_t *rng, const struct rf_question *question);

/* This execution has shown something new. */
void rf_scenarios_reward(struct rf_scenarios *scenarios, uint64_t *rng);

/* The answer of a fixed scenario, of which so many calls have been given. */
static inline uint32_t rf_next_call_of(const struct rf_scenario *scenario, uint32_t *given,
                                       const struct rf_question *question) {
    return question->alphabet->check == scenario->check && *given < scenario->count
               ? rf_answer_for(scenario->calls[(*given)++])
               : 0;
}

/* Calls count first, then those that run together, and then lanes. */
uint32_t rf_scenario_size(const struct rf_scenario *scenario);

/* The edit of this number that makes a scenario simpler; false if there are not so many. It may leave it as it is. */
bool rf_simplify_scenario(struct rf_scenario *scenario, uint32_t edit);

#endif
