/* sampling.c: sets of odds, and answers drawn by them.
 *
 * Invariant: odds range from one surprise an execution to one at every other question, evenly on a logarithmic scale.
 */
#include "search/sampling.h"
#include "search/scenarios.h"

enum { CERTAIN = 65536, WINDOW = 128, NARROW_WINDOW = 16, FAIR_SLACK = 4000, LEGALITY_TRIES = 4 };

static uint32_t draw_odds(struct rf_sampler *sampler, uint64_t usual_steps) {
    unsigned scales = RF_MIN(64 - __builtin_clzll(usual_steps / 4 | 1), 15);
    return CERTAIN / 2 >> rf_below(sampler, scales);
}

void rf_sampler_begin(struct rf_sampler *sampler, struct rf_plan *plan, uint64_t usual_steps) {
    plan->seed = rf_random(&sampler->rng);
    rf_injector_begin(&sampler->injector, plan->seed);
    if (sampler->scenarios) rf_scenarios_begin(sampler->scenarios);
    plan->window = WINDOW;
    plan->fair_after = 4 * usual_steps + FAIR_SLACK;
    /* A bounded loop that reads one value again and again looks like a spin, so some executions let it run. */
    plan->patience = rf_one_in(sampler, 8) ? RF_MIN(16U << rf_below(sampler, 6), usual_steps / 2 + 4)
                                           : 2 + (uint32_t)rf_below(sampler, 2);

    uint64_t mix = rf_below(sampler, 8);
    sampler->stale_odds = mix < 2 ? 0 : mix < 4 ? CERTAIN / 2 : draw_odds(sampler, usual_steps);
    sampler->stale_salt = mix == 3 || mix == 4 ? rf_random(&sampler->rng) | 1 : 0;
    sampler->spurious_odds = rf_one_in(sampler, 2) ? 0 : draw_odds(sampler, usual_steps / 8);
    sampler->timers_last = rf_one_in(sampler, 3);
}

void rf_sampler_fit_window(struct rf_sampler *sampler, struct rf_plan *plan, uint32_t threads) {
    if (threads > WINDOW) plan->window = rf_one_in(sampler, threads / (2 * NARROW_WINDOW)) ? 0 : NARROW_WINDOW;
}

/* A legal answer from `least` on if one turns up soon, or else 0. */
static uint32_t draw_legal(struct rf_sampler *sampler, const struct rf_question *question, uint32_t least) {
    uint32_t span = question->count - least;
    for (uint32_t tries = RF_MIN(2 * span - 1, (uint32_t)LEGALITY_TRIES); tries; tries--) {
        uint32_t answer = least + (uint32_t)rf_below(sampler, span);
        if (rf_is_legal(question, answer)) return answer;
    }
    return 0;
}

uint32_t rf_sampler_answer(struct rf_sampler *sampler, const struct rf_question *question) {
    switch (question->kind) {
    case RF_ASK_READ:
    case RF_ASK_PLACE: {
        uint64_t roll =
            sampler->stale_salt ? rf_mix(sampler->stale_salt + question->actor->op.event) : rf_random(&sampler->rng);
        if (roll % CERTAIN >= sampler->stale_odds) return 0;
        /* In a long history, the store just missed is the likeliest to matter. */
        if (question->count > 4 && rf_one_in(sampler, 3) && rf_is_legal(question, 1)) return 1;
        return draw_legal(sampler, question, 1);
    }
    case RF_ASK_REUSE: /* rare, since it hides uses after free */
    case RF_ASK_PHASE: return rf_one_in(sampler, 4) ? draw_legal(sampler, question, 1) : 0;
    case RF_ASK_TIMER:
    case RF_ASK_WAKE_UP:
    case RF_ASK_WEAK_CAS: return rf_below(sampler, CERTAIN) < sampler->spurious_odds && rf_is_legal(question, 1);
    case RF_ASK_FAULT:
    case RF_ASK_SIGNAL: return rf_injector_answer(&sampler->injector, question);
    case RF_ASK_SCENARIO:
        return sampler->scenarios ? rf_scenarios_answer(sampler->scenarios, &sampler->rng, question) : 0;
    case RF_ASK_ALONE: /* rare, since the history then goes unjudged */
        return question->actor->spins ? rf_one_in(sampler, 4) : rf_below(sampler, CERTAIN) < sampler->spurious_odds;
    default: return draw_legal(sampler, question, 0);
    }
}

size_t rf_after_delays(struct rf_actor *const *ready, size_t n, const struct rf_actor *running, uint32_t delays) {
    size_t best = 0;
    for (uint64_t floor = 0;; delays--) {
        uint64_t nearest = UINT64_MAX;
        for (size_t i = 0; i < n; i++) {
            uint64_t distance = (uint64_t)ready[i]->by_timer << 32 | (uint32_t)(ready[i]->id - running->id);
            if (distance >= floor && distance < nearest) nearest = distance, best = i;
        }
        if (!delays) return best;
        floor = nearest + 1;
    }
}
