/* random.c: a random walk, the baseline for the other strategies.
 *
 * Invariant: every thread on offer is equally likely at every step.
 */
#include "search/strategy.h"

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)self, (void)ready, (void)running;
    return rf_below(&search->sampler, n);
}

const struct rf_strategy rf_random_strategy = {.pick = pick};
