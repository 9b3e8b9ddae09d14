/* budget.c: see budget.h. */
#include "search/proof/budget.h"

enum { SAMPLED_FIRST = 64, TO_ESTIMATE = 128, MOST_STEPS = 4000 };

/* An early estimate may be this many times too high, so a proof that is not further off goes on slowly. */
enum { DOUBT = 32 };

bool rf_may_try_proof(const struct rf_search *search) {
    return search->executions > SAMPLED_FIRST && !search->is_window && search->step_limit.any_passed &&
           search->usual_steps <= MOST_STEPS;
}

/* Of what is left of the campaign. */
static double share_needed(const struct rf_proof_budget *budget, const struct rf_search *search, uint64_t remaining) {
    const struct rf_settings *settings = search->settings;
    double work = (double)remaining * (double)budget->work / (double)(budget->executions + 1);
    uint64_t runs_left = settings->runs - RF_MIN(search->executions, settings->runs);
    uint64_t time_left = settings->time - RF_MIN(search->work, settings->time);
    return RF_MAX((double)remaining / ((double)runs_left + 1), work / ((double)time_left + 1));
}

bool rf_is_turn_of_proof(struct rf_proof_budget *budget, const struct rf_search *search, uint64_t remaining) {
    double needed = share_needed(budget, search, remaining), share = 0;
    budget->fits = remaining && needed <= 1;
    if (budget->fits)
        share = RF_MIN(RF_MAX(2 * needed, 1.0 / 2), 15.0 / 16);
    else if (!remaining || budget->executions < TO_ESTIMATE)
        share = 1.0 / 4;
    else if (needed < DOUBT)
        share = 1.0 / DOUBT;
    budget->credit += share;
    if (budget->credit < 1) return false;
    budget->credit--;
    return true;
}
