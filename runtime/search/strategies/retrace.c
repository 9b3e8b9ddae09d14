/* retrace.c: see retrace.h. A step at a site that was no scheduling point before does not count towards a goal. */
#include "search/strategies/retrace.h"

#include "program/sites.h"
#include "search/replay/follow.h"

enum { MAX_SITES = 16, MAX_THREADS = 256, MAX_TURNS = 8192, MAX_ANSWERS = 2048 };

struct retrace {
    struct rf_follower follower;
    uint32_t tries, site_count;
    uint64_t sites[MAX_SITES];
    bool was_point[MAX_SITES];
    uint64_t arrivals, odds; /* at those sites in the latest try; one in `odds` stalls */
    bool following;
    struct rf_actor *free[MAX_THREADS];
};

static void *create(struct rf_search *search, size_t bytes) {
    (void)search, (void)bytes;
    struct retrace *retrace = rf_keep(sizeof *retrace);
    rf_follower_init(&retrace->follower, MAX_THREADS, MAX_TURNS, MAX_ANSWERS);
    return retrace;
}

void rf_retrace_offer(const struct rf_strategy *strategy, const struct rf_schedule *schedule, uint64_t steps,
                      const uint64_t *site_ids, uint32_t site_count, uint32_t tries) {
    struct retrace *retrace = strategy->self;
    struct rf_schedule prefix = *schedule;
    prefix.turn_count = 0;
    for (uint64_t taken = 0; taken < steps && prefix.turn_count < schedule->turn_count;)
        taken += schedule->turns[prefix.turn_count++].steps;
    prefix.answer_count = RF_MIN(prefix.answer_count, (uint32_t)MAX_ANSWERS);
    if (prefix.thread_count > MAX_THREADS || prefix.turn_count > MAX_TURNS) return;
    rf_follower_load(&retrace->follower, &prefix);
    retrace->tries = tries;
    retrace->arrivals = 0;
    retrace->site_count = RF_MIN(site_count, (uint32_t)MAX_SITES);
    for (uint32_t i = 0; i < retrace->site_count; i++) {
        retrace->sites[i] = site_ids[i];
        retrace->was_point[i] = false;
        for (uint32_t j = 0; j < schedule->point_count; j++)
            retrace->was_point[i] |= schedule->points[j] == site_ids[i];
    }
}

static bool begin(void *self, struct rf_search *search) {
    struct retrace *retrace = self;
    if (!retrace->tries) return false;
    retrace->tries--;
    retrace->odds = 2 + rf_below(&search->sampler, retrace->arrivals);
    retrace->arrivals = 0;
    retrace->following = true;
    rf_follower_begin(&retrace->follower);
    search->plan.patience = search->plan.window = 0;
    return true;
}

/* Which of the sites a step is at, or their count. */
static uint32_t site_of(const struct retrace *retrace, const struct rf_op *op) {
    uint32_t i = 0;
    while (i < retrace->site_count && retrace->sites[i] != rf_site(op->site)->id) i++;
    return i;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)running;
    struct retrace *retrace = self;
    size_t count = 0;
    for (size_t i = 0; retrace->following && i < RF_MIN(n, (size_t)MAX_THREADS); i++) {
        uint32_t site = site_of(retrace, &ready[i]->op);
        bool races = site < retrace->site_count;
        if (races && !(rf_combine(search->plan.seed + ready[i]->steps, ready[i]->name) % retrace->odds)) continue;
        if (races && !retrace->was_point[site]) return i;
        retrace->free[count++] = ready[i];
    }
    size_t next = rf_follower_next(&retrace->follower, retrace->free, count);
    if (next < count) return rf_index_of(ready, n, retrace->free[next]);
    retrace->following = false;
    search->plan.patience = RF_USUAL_PATIENCE;
    return rf_pick_pos(&search->sampler, ready, n, NULL, NULL);
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    const struct retrace *retrace = self;
    return retrace->following ? rf_follower_answer(self, question) : rf_sampler_answer(&search->sampler, question);
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    (void)search;
    struct retrace *retrace = self;
    if (!retrace->following) return;
    uint32_t site = event->is_step ? site_of(retrace, event->op) : retrace->site_count;
    retrace->arrivals += site < retrace->site_count;
    if (site < retrace->site_count && !retrace->was_point[site])
        rf_follower_overlook(&retrace->follower, event->actor);
    else
        rf_follower_observe(self, event);
}

const struct rf_strategy rf_retrace_strategy = {
    .create = create, .begin = begin, .pick = pick, .answer = answer, .observe = observe};
