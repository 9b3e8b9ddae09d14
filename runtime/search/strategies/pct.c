/* pct.c: Burckhardt, Kothari, Musuvathi and Nagarakatte, "A Randomized Scheduler with Probabilistic Guarantees of
 * Finding Bugs".
 *
 * Invariant: the ready thread of highest priority runs. Priorities are drawn once, and at each of d - 1 steps drawn
 * from the expected length, the running thread's falls below all others. So does that of a thread that yields.
 */
#include "base/arena.h"
#include "search/strategy.h"

enum { MAX_CHANGES = 5 };

struct pct {
    uint64_t changes[MAX_CHANGES];
    uint32_t change_count;
};

static void *create(struct rf_search *search, size_t bytes) {
    (void)search, (void)bytes;
    return rf_keep(sizeof(struct pct));
}

/* Most faults have a depth of 2 or 3. */
static bool begin(void *self, struct rf_search *search) {
    static const uint8_t change_counts[] = {1, 1, 2, 2, 2, 3, 4, MAX_CHANGES};
    struct pct *pct = self;
    pct->change_count = change_counts[rf_below(&search->sampler, RF_COUNT(change_counts))];
    for (uint32_t i = 0; i < pct->change_count; i++)
        pct->changes[i] = 1 + rf_below(&search->sampler, search->usual_steps);
    return true;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)self, (void)running;
    return rf_pick_highest(&search->sampler, ready, n, NULL, NULL);
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    const struct pct *pct = self;
    bool changes = rf_gave_way(event);
    for (uint32_t i = 0; i < pct->change_count; i++) changes |= pct->changes[i] == search->steps;
    if (changes && event->is_step) rf_demote(event->actor, search->steps);
}

const struct rf_strategy rf_pct_strategy = {.create = create, .begin = begin, .pick = pick, .observe = observe};
