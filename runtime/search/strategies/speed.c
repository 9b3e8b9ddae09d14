/* speed.c: Chen, Jiang, Xu, Ma and Lu, "Testing Multithreaded Programs via Thread Speed Control", algorithms 1 and 2.
 *
 * Invariant: in each interval a thread takes at most its quota of steps, and a blocked thread loses its own. Two
 * threads, the basis, go through every pair of an extreme speed and a power of two; the others' speeds are random.
 */
#include "base/arena.h"
#include "search/strategy.h"

/* As in the paper, main and a few workers stand for all threads. */
enum { BASIS_THREADS = 6, MOST_OCTAVES = 12 };

struct speed {
    uint64_t sample;
    uint32_t threads;
    uint32_t basis[2], quotas[2], length; /* of an interval, which is the quota at full speed */
    uint32_t interval;
};

static void *create(struct rf_search *search, size_t bytes) {
    (void)bytes;
    struct speed *speed = rf_keep(sizeof *speed);
    speed->threads = 2;
    speed->sample = rf_below(&search->sampler, UINT32_MAX);
    return speed;
}

static bool begin(void *self, struct rf_search *search) {
    struct speed *speed = self;
    /* A ratio beyond the length of an execution adds nothing. */
    uint32_t octaves = RF_MIN(63 - __builtin_clzll(search->usual_steps | 4) - 1, MOST_OCTAVES);
    uint32_t threads = RF_MIN(speed->threads, (uint32_t)BASIS_THREADS);
    uint64_t sample = speed->sample++;
    speed->length = 2U << octaves;
    speed->quotas[0] = sample % 2 ? speed->length : 1;
    speed->quotas[1] = 2U << sample / 2 % octaves;
    sample = sample / 2 / octaves;
    speed->basis[0] = sample % threads;
    speed->basis[1] = (speed->basis[0] + 1 + sample / threads % (threads - 1)) % threads;
    speed->interval = 0;
    return true;
}

/* The steps that a thread has left lie in the low half of its word, and the interval that they are for in the high. */
static uint32_t steps_left(const struct speed *speed, struct rf_search *search, const struct rf_actor *actor) {
    uint64_t *quota = rf_scratch(actor, RF_SCRATCH_PRIORITY), *left = rf_scratch(actor, RF_SCRATCH_STRATEGY);
    if (*quota && *left >> 32 == speed->interval) return (uint32_t)*left;
    if (!*quota)
        *quota = actor->id == speed->basis[0]   ? speed->quotas[0]
                 : actor->id == speed->basis[1] ? speed->quotas[1]
                                                : 1 + rf_below(&search->sampler, speed->length);
    *left = (uint64_t)speed->interval << 32 | *quota;
    return (uint32_t)*quota;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)running;
    struct speed *speed = self;
    uint64_t total = 0;
    for (;; speed->interval++) {
        for (size_t i = 0; i < n; i++) total += steps_left(speed, search, ready[i]);
        if (total) break;
    }
    size_t picked = 0;
    for (uint64_t roll = rf_below(&search->sampler, total); roll >= steps_left(speed, search, ready[picked]); picked++)
        roll -= steps_left(speed, search, ready[picked]);
    ready[picked]->scratch[RF_SCRATCH_STRATEGY]--;
    speed->threads = RF_MAX(speed->threads, rf_actor_count());
    return picked;
}

const struct rf_strategy rf_speed_strategy = {.create = create, .begin = begin, .pick = pick};
