/* speed.c: Chen, Jiang, Xu, Ma and Lu, "Testing Multithreaded Programs via Thread Speed Control", algorithms 1 and 2.
 *
 * Invariant: in each interval a thread has a quota of events, which are its accesses, calls and operations, and a
 * blocked thread loses its own. One that runs past its quota between two steps waits until that is made up. Two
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
    uint64_t interval;
    uint64_t events; /* of the latest execution */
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
    uint32_t octaves = RF_MIN(63 - __builtin_clzll(RF_MAX(search->usual_steps, speed->events) | 4) - 1, MOST_OCTAVES);
    uint32_t threads = RF_MIN(speed->threads, (uint32_t)BASIS_THREADS);
    uint64_t sample = speed->sample++;
    speed->length = 2U << octaves;
    speed->quotas[0] = sample % 2 ? speed->length : 1;
    speed->quotas[1] = 2U << sample / 2 % octaves;
    sample = sample / 2 / octaves;
    speed->basis[0] = sample % threads;
    speed->basis[1] = (speed->basis[0] + 1 + sample / threads % (threads - 1)) % threads;
    speed->interval = speed->events = 0;
    search->plan.shows_calls = true;
    return true;
}

static uint64_t quota_of(const struct speed *speed, struct rf_search *search, const struct rf_actor *actor) {
    uint64_t *quota = rf_scratch(actor, RF_SCRATCH_PRIORITY);
    if (!*quota)
        *quota = actor->id == speed->basis[0]   ? speed->quotas[0]
                 : actor->id == speed->basis[1] ? speed->quotas[1]
                                                : 1 + rf_below(&search->sampler, speed->length);
    return *quota;
}

/* The events that a thread has used up before its next step, those that it lost in earlier intervals included. */
static uint64_t position_of(const struct speed *speed, struct rf_search *search, const struct rf_actor *actor) {
    uint64_t *used = rf_scratch(actor, RF_SCRATCH_STRATEGY), start = speed->interval * quota_of(speed, search, actor);
    if (*used + actor->accesses < start) *used = start - actor->accesses;
    return *used + actor->accesses;
}

static uint64_t events_left(const struct speed *speed, struct rf_search *search, const struct rf_actor *actor) {
    uint64_t end = (speed->interval + 1) * quota_of(speed, search, actor);
    return end - RF_MIN(end, position_of(speed, search, actor));
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)running;
    struct speed *speed = self;
    uint64_t total = 0, soonest = UINT64_MAX;
    for (size_t i = 0; i < n; i++)
        soonest = RF_MIN(soonest, position_of(speed, search, ready[i]) / quota_of(speed, search, ready[i]));
    speed->interval = soonest;
    for (size_t i = 0; i < n; i++) total += events_left(speed, search, ready[i]);
    size_t picked = 0;
    for (uint64_t roll = rf_below(&search->sampler, total); roll >= events_left(speed, search, ready[picked]); picked++)
        roll -= events_left(speed, search, ready[picked]);
    speed->threads = RF_MAX(speed->threads, rf_actor_count());
    return picked;
}

static void charge(struct speed *speed, const struct rf_actor *actor, uint64_t events) {
    *rf_scratch(actor, RF_SCRATCH_STRATEGY) += events;
    speed->events += events;
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    (void)search;
    charge(self, event->actor, 1 + event->actor->accesses);
}

static void enter(void *self, struct rf_search *search, const struct rf_actor *actor, uint64_t caller,
                  uint64_t context) {
    (void)search, (void)caller, (void)context;
    charge(self, actor, 1);
}

const struct rf_strategy rf_speed_strategy = {
    .create = create, .begin = begin, .pick = pick, .observe = observe, .enter = enter};
