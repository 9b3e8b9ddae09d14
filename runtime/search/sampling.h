/* sampling.h: the random choices that strategies have in common.
 *
 * Invariant: every legal choice has a chance, and all of them follow from `rng`. Each execution first draws its odds,
 * because some faults need one surprise in a long run and others need many together.
 */
#ifndef RF_SEARCH_SAMPLING_H
#define RF_SEARCH_SAMPLING_H

#include "sched/chooser.h"
#include "search/injector.h"

struct rf_sampler {
    uint64_t rng;
    uint32_t stale_odds, spurious_odds; /* out of 65536 */
    uint64_t stale_salt;                /* if not 0, an event is stale always or never, as this hashes it */
    bool timers_last;                   /* a timer fires only when nothing else is worth running */
    struct rf_injector injector;
    struct rf_scenarios *scenarios; /* or null */
};

static inline uint64_t rf_below(struct rf_sampler *sampler, uint64_t bound) {
    return rf_random_below(&sampler->rng, bound);
}
static inline bool rf_one_in(struct rf_sampler *sampler, uint64_t n) { return !rf_below(sampler, n); }

enum { RF_USUAL_PATIENCE = 3 };

/* A thread that seems to spin is not offered, which lets one that is being held back go. This puts that off. */
static inline void rf_plan_to_hold(struct rf_plan *plan, uint64_t usual_steps) {
    enum { MOST_PATIENCE = 1024 };
    plan->patience = RF_MIN(usual_steps + 2, (uint64_t)MOST_PATIENCE);
}

/* For a program with more threads than the usual window holds. Most executions then get a narrow one, which keeps a
 * step cheap, and a few none, since holding threads back works only if the others are on offer. */
void rf_sampler_fit_window(struct rf_sampler *sampler, struct rf_plan *plan, uint32_t threads);

/* Draws the odds, and the plan's seed and limits, for an execution expected to take so many steps. */
void rf_sampler_begin(struct rf_sampler *sampler, struct rf_plan *plan, uint64_t usual_steps);

uint32_t rf_sampler_answer(struct rf_sampler *sampler, const struct rf_question *question);

/* Who uses which word of rf_actor.scratch. */
enum { RF_SCRATCH_PRIORITY, RF_SCRATCH_STRATEGY, RF_SCRATCH_ARCHIVE };

static inline uint64_t *rf_scratch(const struct rf_actor *actor, int word) { return (uint64_t *)&actor->scratch[word]; }

/* A thread of a higher bias always goes before one of a lower. */
enum rf_bias { RF_HELD, RF_LATE, RF_NEUTRAL, RF_URGED };
typedef enum rf_bias rf_bias_fn(void *context, const struct rf_actor *actor);

enum { RF_PRIORITY_BITS = 60 };

/* The thread of the highest bias and then priority. A priority of 0 is drawn anew. `bias` may be null. */
RF_INLINE size_t rf_pick_highest(struct rf_sampler *sampler, struct rf_actor *const *ready, size_t n, rf_bias_fn *bias,
                                 void *context) {
    size_t best = 0;
    uint64_t top = 0;
    for (size_t i = 0; i < n; i++) {
        uint64_t *priority = &ready[i]->scratch[RF_SCRATCH_PRIORITY];
        if (!*priority) *priority = rf_random(&sampler->rng) >> (64 - RF_PRIORITY_BITS) | 1;
        uint64_t class = bias ? bias(context, ready[i]) : RF_NEUTRAL;
        if (RF_UNLIKELY(ready[i]->by_timer) && sampler->timers_last && class == RF_NEUTRAL) class = RF_LATE;
        uint64_t score = class << RF_PRIORITY_BITS | *priority;
        best = score > top ? i : best;
        top = RF_MAX(score, top);
    }
    return best;
}

/* Partial order sampling, after Yuan, Yang and Gu, "Partial Order Aware Concurrency Sampling": the chosen step and
 * those that race with it lose their priorities. */
RF_INLINE size_t rf_pick_pos(struct rf_sampler *sampler, struct rf_actor *const *ready, size_t n, rf_bias_fn *bias,
                             void *context) {
    size_t best = rf_pick_highest(sampler, ready, n, bias, context);
    const struct rf_op *op = &ready[best]->op;
    for (size_t i = 0; i < n; i++)
        if (rf_ops_conflict(op, &ready[i]->op)) ready[i]->scratch[RF_SCRATCH_PRIORITY] = 0;
    ready[best]->scratch[RF_SCRATCH_PRIORITY] = 0;
    return best;
}

/* Where a thread is in `ready`, or n. */
static inline size_t rf_index_of(struct rf_actor *const *ready, size_t n, const struct rf_actor *actor) {
    size_t i = 0;
    while (i < n && ready[i] != actor) i++;
    return i;
}

/* Whether the thread's next step asks for others to run. */
static inline bool rf_gives_way(const struct rf_actor *actor) {
    return actor->by_timer || actor->op.kind == RF_OP_YIELD || actor->op.kind == RF_OP_SLEEP;
}

static inline bool rf_gave_way(const struct rf_event *event) {
    return event->op->kind == RF_OP_YIELD || event->op->kind == RF_OP_SLEEP || event->flags & RF_STEP_TIMED_OUT;
}

/* Puts a thread's priority below every drawn one, and below those lowered at earlier steps. */
static inline void rf_demote(const struct rf_actor *actor, uint64_t step) {
    *rf_scratch(actor, RF_SCRATCH_PRIORITY) = ((uint64_t)1 << 40) - step;
}

/* The thread that round robin from the running one reaches after passing over so many. Timers come last. */
size_t rf_after_delays(struct rf_actor *const *ready, size_t n, const struct rf_actor *running, uint32_t delays);

#endif
