/* callpair.c: Jiang, Bai, Lu and Hu, "Context-Sensitive and Directional Concurrency Fuzzing for Data-Race Detection",
 * section III.
 *
 * Invariant: `possible` holds pairs of calling contexts that were never seen at once, each one call away from a pair
 * that was. An execution sets breakpoints for some of them; one holds a thread until its partner arrives, or for a
 * limited number of steps. Entering a context that has a breakpoint is a step of that execution alone.
 */
#include "base/arena.h"
#include "search/strategy.h"

enum { MAX_POSSIBLE = 4096, MAX_TRIED = 16, MAX_FRESH = 64, NEIGHBOURS = 4, MAX_CONTEXTS = 8192, PARTNERS = 8 };
enum { RECENT_CALLS = 64, MEETINGS = 8 };

struct pair {
    uint64_t contexts[2];
};

struct callpair {
    struct rf_counter_map index; /* of a context in `adjacent`, and which pairs were covered or proposed */
    uint32_t context_count, possible_count, tried_count, fresh_count;
    uint32_t select_count;
    uint64_t delay;
    bool hit;
    const struct rf_actor *caller; /* of the latest call ... */
    uint64_t called;               /* ... and the context that it made */
    uint64_t calls_left;           /* to look at, which bounds the cost of an execution */
    uint64_t recent[RECENT_CALLS];
    struct pair tried[MAX_TRIED];
    uint64_t deadlines[MAX_TRIED]; /* the step at which a breakpoint lets go; 0 until a thread reaches it */
    struct pair fresh[MAX_FRESH];  /* covered first in this execution */
    struct pair possible[MAX_POSSIBLE];
    uint64_t adjacent[MAX_CONTEXTS][NEIGHBOURS];
};

enum { PROPOSED = 1, COVERED };

static void *create(struct rf_search *search, size_t bytes) {
    (void)search;
    struct callpair *callpair = rf_keep(sizeof *callpair);
    rf_counter_map_init(&callpair->index, bytes / 2);
    callpair->context_count = callpair->select_count = 1;
    return callpair;
}

static uint32_t *status_of(struct callpair *callpair, uint64_t first, uint64_t second) {
    return rf_counter_map_at(&callpair->index, rf_call_pair_hash(first, second));
}

static bool begin(void *self, struct rf_search *search) {
    struct callpair *callpair = self;
    callpair->tried_count = callpair->fresh_count = 0;
    callpair->hit = false;
    callpair->delay = search->usual_steps + 16;
    while (callpair->tried_count < RF_MIN(callpair->select_count, callpair->possible_count)) {
        struct pair *pair = &callpair->possible[rf_below(&search->sampler, callpair->possible_count)];
        /* Threads that have met run on at random, so one meeting shows little. */
        if (*status_of(callpair, pair->contexts[0], pair->contexts[1]) == PROPOSED ||
            !rf_one_in(&search->sampler, MEETINGS)) {
            callpair->deadlines[callpair->tried_count] = 0;
            callpair->tried[callpair->tried_count++] = *pair;
        } else {
            *pair = callpair->possible[--callpair->possible_count];
        }
    }
    search->plan.shows_calls = true;
    callpair->caller = NULL;
    callpair->calls_left = MAX_CONTEXTS;
    if (!callpair->tried_count) return true;
    rf_plan_to_hold(&search->plan, search->usual_steps);
    rf_search_lend_point(search, RF_CALL_POINT);
    for (uint32_t i = 0; i < 2 * callpair->tried_count; i++)
        rf_search_lend_point(search, callpair->tried[i / 2].contexts[i % 2]);
    return true;
}

/* Null if there are too many contexts. */
static uint64_t *neighbours_of(struct callpair *callpair, uint64_t context) {
    uint32_t *index = rf_counter_map_at(&callpair->index, rf_mix(context));
    if (!*index && callpair->context_count < MAX_CONTEXTS) *index = callpair->context_count++;
    return *index && *index < MAX_CONTEXTS ? callpair->adjacent[*index] : NULL;
}

static void add_neighbour(struct callpair *callpair, uint64_t context, uint64_t neighbour) {
    uint64_t *neighbours = neighbours_of(callpair, context);
    if (!neighbours) return;
    int i = 0;
    while (i < NEIGHBOURS - 1 && neighbours[i] && neighbours[i] != neighbour) i++;
    neighbours[i] = neighbour;
}

static void adjoin(struct callpair *callpair, uint64_t first, uint64_t second) {
    add_neighbour(callpair, first, second);
    add_neighbour(callpair, second, first);
}

static void cover(struct callpair *callpair, struct rf_search *search, uint64_t first, uint64_t second) {
    uint32_t *status = status_of(callpair, first, second);
    if (*status >= COVERED || callpair->fresh_count == MAX_FRESH) return;
    *status = COVERED;
    rf_search_cover_calls(search, first, second);
    callpair->fresh[callpair->fresh_count++] = (struct pair){{first, second}};
}

/* A context is next to its caller's, and to that of the call before it. */
static void enter(void *self, struct rf_search *search, const struct rf_actor *actor, uint64_t caller,
                  uint64_t context) {
    struct callpair *callpair = self;
    uint64_t before = callpair->caller == actor ? callpair->called : caller;
    uint64_t *recent = &callpair->recent[context % RECENT_CALLS],
             key = rf_combine(context + search->executions, search->steps);
    callpair->caller = actor;
    callpair->called = context;
    if (*recent == key || !callpair->calls_left) return;
    *recent = key;
    callpair->calls_left--;
    adjoin(callpair, caller, context);
    adjoin(callpair, before, context);
    for (uint32_t i = 0; i < RF_MIN(rf_actor_count(), (uint32_t)PARTNERS); i++) {
        const struct rf_actor *other = rf_actor_at(i);
        if (other != actor && !rf_actor_has_ended(other)) cover(callpair, search, context, other->context);
    }
}

static bool has_other_in(struct rf_actor *const *ready, size_t n, const struct rf_actor *actor, uint64_t context) {
    for (size_t i = 0; i < n; i++)
        if (ready[i] != actor && ready[i]->context == context) return true;
    return false;
}

/* A thread has come to a context that it was not in at its last step. */
static void arrive(struct callpair *callpair, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *actor) {
    uint64_t *previous = rf_scratch(actor, RF_SCRATCH_STRATEGY);
    if (*previous) adjoin(callpair, *previous, actor->context);
    *previous = actor->context;
    for (size_t i = 0; i < RF_MIN(n, (size_t)PARTNERS); i++)
        if (ready[i] != actor) cover(callpair, search, actor->context, ready[i]->context);
    for (uint32_t i = callpair->tried_count; i--;) {
        const uint64_t *contexts = callpair->tried[i].contexts;
        if (contexts[0] != actor->context && contexts[1] != actor->context) continue;
        if (!callpair->deadlines[i]) callpair->deadlines[i] = search->steps + callpair->delay;
        if (!has_other_in(ready, n, actor, contexts[contexts[0] == actor->context])) continue;
        cover(callpair, search, contexts[0], contexts[1]);
        callpair->hit = true;
        callpair->deadlines[i] = search->steps;
    }
}

static enum rf_bias bias(void *context, const struct rf_actor *actor) {
    const struct callpair *callpair = context;
    for (uint32_t i = 0; i < callpair->tried_count; i++)
        if (callpair->tried[i].contexts[0] == actor->context || callpair->tried[i].contexts[1] == actor->context)
            return RF_HELD;
    return RF_NEUTRAL;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)running;
    struct callpair *callpair = self;
    for (size_t i = 0; i < n; i++)
        if (ready[i]->scratch[RF_SCRATCH_STRATEGY] != ready[i]->context) arrive(callpair, search, ready, n, ready[i]);
    for (uint32_t i = callpair->tried_count; i--;) {
        if (!callpair->deadlines[i] || callpair->deadlines[i] > search->steps) continue;
        callpair->tried[i] = callpair->tried[--callpair->tried_count];
        callpair->deadlines[i] = callpair->deadlines[callpair->tried_count];
    }
    return rf_pick_pos(&search->sampler, ready, n, bias, callpair);
}

/* Algorithm 1, for one side of a covered pair. */
static void propose(struct callpair *callpair, struct rf_sampler *sampler, uint64_t moved, uint64_t kept) {
    const uint64_t *neighbours = neighbours_of(callpair, moved);
    for (int i = 0; neighbours && i < NEIGHBOURS && neighbours[i]; i++) {
        uint32_t *status = status_of(callpair, neighbours[i], kept);
        if (*status) continue;
        *status = PROPOSED;
        uint32_t at =
            callpair->possible_count < MAX_POSSIBLE ? callpair->possible_count++ : rf_below(sampler, MAX_POSSIBLE);
        callpair->possible[at] = (struct pair){{neighbours[i], kept}};
    }
}

/* Algorithm 2: twice as many breakpoints after an execution that met none, and after the most, one with none. */
static void end(void *self, struct rf_search *search, const struct rf_outcome *outcome) {
    (void)outcome;
    struct callpair *callpair = self;
    for (uint32_t i = 0; i < callpair->fresh_count; i++) {
        const uint64_t *contexts = callpair->fresh[i].contexts;
        propose(callpair, &search->sampler, contexts[0], contexts[1]);
        propose(callpair, &search->sampler, contexts[1], contexts[0]);
    }
    if (!callpair->hit) callpair->select_count = RF_MAX(2 * callpair->select_count, 1U);
    if (callpair->select_count > RF_MIN(callpair->possible_count, (uint32_t)MAX_TRIED)) callpair->select_count = 0;
}

const struct rf_strategy rf_callpair_strategy = {
    .create = create, .begin = begin, .pick = pick, .enter = enter, .end = end};
