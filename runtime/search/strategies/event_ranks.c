/* event_ranks.c: ranks abstract events where PCT ranks threads, so that a hundred identical threads count as one.
 *
 * Invariant: the thread whose next event ranks highest runs. An event is a site in its calling context, on its
 * object. Ranks are drawn anew at random steps, which gives every interleaving a chance.
 */
#include "base/arena.h"
#include "search/strategy.h"

enum { TIE_BITS = 20 };

struct ranks {
    uint64_t salt, rerank_at, period;
};

static void *create(struct rf_search *search, size_t bytes) {
    (void)search, (void)bytes;
    return rf_keep(sizeof(struct ranks));
}

static void rerank(struct ranks *ranks, struct rf_search *search) {
    ranks->salt = rf_random(&search->sampler.rng);
    ranks->rerank_at = search->steps + 1 + rf_below(&search->sampler, ranks->period);
}

static bool begin(void *self, struct rf_search *search) {
    struct ranks *ranks = self;
    ranks->period = (4 * search->usual_steps >> rf_below(&search->sampler, 5)) + 2;
    rerank(ranks, search);
    return true;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)running;
    struct ranks *ranks = self;
    if (search->steps >= ranks->rerank_at) rerank(ranks, search);
    for (size_t i = 0; i < n; i++) {
        uint64_t rank = rf_combine(ranks->salt, ready[i]->op.event) >> (64 - RF_PRIORITY_BITS + TIE_BITS);
        uint64_t tie = rf_combine(ranks->salt, ready[i]->name) >> (64 - TIE_BITS);
        ready[i]->scratch[RF_SCRATCH_PRIORITY] = rank << TIE_BITS | tie | 1;
    }
    size_t picked = rf_pick_highest(&search->sampler, ready, n, NULL, NULL);
    if (rf_gives_way(ready[picked])) rerank(ranks, search);
    return picked;
}

const struct rf_strategy rf_event_ranks_strategy = {.create = create, .begin = begin, .pick = pick};
