/* stall.c: runs one thread up to an event, and stalls it there while the others run.
 *
 * Invariant: every event on a shared object is the target once before any is twice. Most faults need just one such
 * delay, and a program has far fewer events than steps or threads, so this is the quickest opening that `auto` has.
 * A target's later turns vary the rest: which occurrence, who leads, a second stall, an early release.
 */
#include "base/arena.h"
#include "search/strategy.h"

enum { SCANNED = 64, PASS_ONE_IN = 8 };

struct stall {
    struct rf_counter_map tries; /* of each event, and of each site */
    uint32_t point_count;        /* of the execution before the latest */

    uint64_t event;  /* 0 while it is still to be chosen, on the way */
    uint64_t second; /* an event at which the others stall for longer still, or 0 */
    uint64_t leader;
    uint32_t passes;
    bool leading, only_leader, samples;
    bool is_unmet; /* the target was chosen on the way, and no other thread has yet come to its object */
    const struct rf_actor *stalled;
    uint32_t conflicts; /* so many steps on its object release the stalled thread; 0 if none do */
};

static void *create(struct rf_search *search, size_t bytes) {
    (void)search;
    struct stall *stall = rf_keep(sizeof *stall);
    rf_counter_map_init(&stall->tries, bytes);
    return stall;
}

static bool is_target(const struct rf_catalog *catalog, const struct rf_known_event *known) {
    return catalog->objects[known->object].shared && known->kind != RF_OP_JOIN;
}

/* Stalling a thread at its first step only changes who starts, so such events come last. Among them, a thread that only
 * reads goes first, since it has more to see the later it starts. */
static const struct rf_known_event *least_tried(const struct stall *stall, struct rf_search *search) {
    const struct rf_catalog *catalog = &search->catalog;
    const struct rf_known_event *best = NULL;
    uint32_t count = catalog->event_count - 1;
    uint64_t least = UINT64_MAX;
    /* One site that sweeps an array has more events than all the others together. */
    bool by_site = count > SCANNED && !rf_one_in(&search->sampler, 4);
    uint32_t scanned = SCANNED + RF_MIN(search->usual_steps / 2, (uint64_t)4096);
    for (uint32_t i = 0; i < RF_MIN(count, scanned); i++) {
        const struct rf_known_event *known =
            &catalog->events[1 + (count <= scanned ? i : rf_below(&search->sampler, count))];
        if (!is_target(catalog, known)) continue;
        uint64_t tries = rf_counter_map_get(&stall->tries, known->event);
        if (by_site) tries += rf_counter_map_get(&stall->tries, known->site_id);
        uint64_t cost =
            (4 * tries + (known->opens ? 3 - known->observes : 0)) << 16 | rf_below(&search->sampler, 1 << 16);
        if (cost < least) least = cost, best = known;
    }
    return best;
}

static bool begin(void *self, struct rf_search *search) {
    struct stall *stall = self;
    struct rf_sampler *sampler = &search->sampler;
    const struct rf_catalog *catalog = &search->catalog;
    bool new_points = search->point_count > stall->point_count;
    *stall = (struct stall){.tries = stall->tries, .point_count = search->point_count};
    /* The catalog does not know the events at new scheduling points yet. */
    const struct rf_known_event *target = new_points ? NULL : least_tried(stall, search);
    if (!target) return true;
    stall->event = target->event;
    stall->leader = target->thread;
    stall->leading = true;
    rf_counter_map_count(&stall->tries, target->site_id);
    if (rf_one_in(sampler, 3)) rf_plan_to_hold(&search->plan, search->usual_steps);
    if (!rf_counter_map_count(&stall->tries, target->event)) return true;

    stall->leading = rf_one_in(sampler, 2);
    stall->passes = rf_below(sampler, target->repeats);
    stall->samples = rf_one_in(sampler, 3);
    stall->only_leader = rf_one_in(sampler, 2);
    stall->conflicts = rf_one_in(sampler, 3) ? 1 + rf_below(sampler, 3) : 0;
    if (rf_one_in(sampler, 2)) stall->second = catalog->events[1 + rf_below(sampler, catalog->event_count - 1)].event;
    return true;
}

static enum rf_bias bias(void *context, const struct rf_actor *actor) {
    struct stall *stall = context;
    bool leads = actor->name == stall->leader;
    if (actor->op.event == stall->event && !stall->passes && (leads || !stall->only_leader)) {
        stall->leading &= !leads;
        if (!stall->stalled) stall->stalled = actor;
        return stall->second ? RF_LATE : RF_HELD;
    }
    if (actor->op.event == stall->second && !leads) return RF_HELD;
    return leads && stall->leading && !actor->spins ? RF_URGED : RF_NEUTRAL;
}

/* Chosen on the way, the target is the first untried event that a running thread reaches, or now and then a later one.
 */
static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    struct stall *stall = self;
    if (!stall->event && running->steps && running->op.address && running->op.kind != RF_OP_JOIN &&
        rf_index_of(ready, n, running) < n && !rf_counter_map_get(&stall->tries, running->op.event) &&
        !rf_catalog_has_had(&search->catalog, running->op.event) &&
        rf_combine(search->plan.seed, running->op.event) % PASS_ONE_IN) {
        stall->event = running->op.event;
        stall->is_unmet = true;
    }
    return stall->samples ? rf_pick_pos(&search->sampler, ready, n, bias, stall)
                          : rf_pick_highest(&search->sampler, ready, n, bias, stall);
}

/* A target that was chosen on the way has had its turn only if the others had not yet done with its object. */
static void note_meeting(struct stall *stall) {
    if (!stall->is_unmet || stall->stalled->op.event != stall->event) return;
    stall->is_unmet = false;
    rf_counter_map_count(&stall->tries, stall->event);
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    struct stall *stall = self;
    if (!event->is_step) return;
    if (rf_gave_way(event)) rf_demote(event->actor, search->steps);
    if (event->op->event == stall->event && event->actor->name == stall->leader && stall->passes) stall->passes--;
    if (!stall->stalled || event->actor == stall->stalled || !rf_ops_conflict(event->op, &stall->stalled->op)) return;
    note_meeting(stall);
    if (!stall->conflicts) return;
    stall->conflicts--;
    if (stall->conflicts) return;
    stall->leader = stall->stalled->name;
    stall->leading = true;
    stall->passes = UINT32_MAX;
}

const struct rf_strategy rf_stall_strategy = {.create = create, .begin = begin, .pick = pick, .observe = observe};
