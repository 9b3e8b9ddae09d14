/* step_limit.c: see step_limit.h. */
#include "search/step_limit.h"

enum { TIMES_MEDIAN = 32, SLACK = 100000, MOST_DOUBLINGS = 20, LONG_SPIN = 1000, STEPS_BEFORE_A_HANG = 5000000 };
enum { FIRST_LOOP_LIMIT = 1 << 21, QUICK_TRIES = 4, MOST_LOOP_RISES = 10 };

uint64_t rf_step_limit_of_routine(const struct rf_step_limit *limit) { return TIMES_MEDIAN * limit->median + SLACK; }

static uint64_t limit_of(const struct rf_step_limit *limit) {
    if (!limit->usual_steps || (limit->hang_suspected && limit->ended_steps > STEPS_BEFORE_A_HANG)) return 0;
    return (rf_step_limit_of_routine(limit) << limit->doublings) + limit->credit;
}

void rf_step_limit_fit(const struct rf_step_limit *limit, struct rf_plan *plan) {
    plan->max_steps = limit_of(limit);
    plan->loop_limit = (uint64_t)FIRST_LOOP_LIMIT
                       << 3 * (RF_MAX(limit->loop_count + 1, (uint32_t)QUICK_TRIES) - QUICK_TRIES);
    plan->overdue_is_hang = limit->any_passed;
    plan->overdue_after =
        limit->any_passed ? TIMES_MEDIAN * limit->usual_steps : (uint64_t)SLACK << limit->overdue_count;
}

static bool some_thread_spins(void) {
    for (uint32_t id = 0; id < rf_actor_count(); id++)
        if (!rf_actor_has_ended(rf_actor_at(id)) && rf_actor_at(id)->spins > LONG_SPIN) return true;
    return false;
}

void rf_step_limit_update(struct rf_step_limit *limit, const struct rf_plan *plan, const struct rf_outcome *outcome) {
    if (outcome->ending == RF_ENDED_ABANDONED) {
        if (outcome->looped)
            limit->loop_count = RF_MIN(limit->loop_count + 1, (uint32_t)QUICK_TRIES + MOST_LOOP_RISES);
        else if (!limit->any_passed && outcome->steps > plan->overdue_after)
            limit->overdue_count = RF_MIN(limit->overdue_count + 1, (uint32_t)MOST_DOUBLINGS);
        limit->ended_steps = plan->max_steps ? limit->ended_steps + outcome->steps : 0;
        if (!plan->max_steps || outcome->steps < plan->max_steps) return;
        limit->doublings = RF_MIN(limit->doublings + 1, (uint32_t)MOST_DOUBLINGS);
        limit->credit = 0;
        limit->hang_suspected |= some_thread_spins();
        return;
    }
    limit->any_passed |= outcome->ending == RF_ENDED_NORMALLY;
    if (!limit->usual_steps) limit->median = outcome->steps;
    if (outcome->steps < rf_step_limit_of_routine(limit)) limit->doublings = 0;
    limit->median =
        outcome->steps > limit->median ? limit->median + limit->median / 8 + 1 : limit->median - limit->median / 8;
    limit->credit += limit->median;
    limit->ended_steps += limit->median;
    /* Rises at once and sinks slowly. An execution that had to be made fair says only that the guess was too low. */
    uint64_t usual = limit->usual_steps ? limit->usual_steps : outcome->steps;
    uint64_t steps = limit->usual_steps && plan->fair_after ? RF_MIN(outcome->steps, plan->fair_after) : outcome->steps;
    limit->usual_steps = RF_MAX(steps > usual ? steps : usual - (usual - steps + 15) / 16, 1U);
}
