/* pos.c: partial order sampling, as sampling.h implements it.
 *
 * Invariant: a step keeps its priority until it, or one that races with it, is taken.
 */
#include "search/strategy.h"

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)self, (void)running;
    return rf_pick_pos(&search->sampler, ready, n, NULL, NULL);
}

const struct rf_strategy rf_pos_strategy = {.pick = pick};
