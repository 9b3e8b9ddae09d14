/* converge.c: brings all threads to a value that opens a branch, while memory holds it.
 *
 * Invariant: a timeline in which the sides of a comparison were equal is followed up to the write that the compared
 * value came from. That write waits while the other threads scatter. After it, every other write there waits in its
 * turn, so the value lasts for as long as any thread can run.
 */
#include "search/strategy.h"
#include "search/timelines.h"

enum { MOST_SCATTERING = 9, STEPS_A_TRY = 512, MOST_OVERWRITES = 3, USELESS = 1 << 30 };

struct converge {
    enum { FOLLOWING, SCATTERING, LASTING, OVER } phase;
    uint32_t write; /* RF_NO_MOMENT if the execution is only to find the focus */
    struct rf_op target;
    const struct rf_actor *writer;
    uint32_t scales;     /* of the steps that a thread scatters by */
    uint32_t overwrites; /* that the value may yet suffer */
    bool spares_target;  /* while scattering */
    bool samples;
    uint64_t salt;
};

static void *create(struct rf_search *search, size_t bytes) {
    if (!search->timelines) search->timelines = rf_timelines_create(bytes);
    return rf_keep(sizeof(struct converge));
}

/* The write that one of the last steps before the comparison read from. */
static uint32_t find_write(const struct rf_timeline *timeline) {
    const struct rf_moment *read = &timeline->moments[timeline->focus];
    if (read->kind > RF_OP_CAS || !read->size) return RF_NO_MOMENT;
    for (uint32_t at = timeline->focus + (read->kind == RF_OP_WRITE || read->kind == RF_OP_STORE); at--;)
        if (timeline->moments[at].address == read->address && timeline->moments[at].writes &&
            timeline->moments[at].is_step)
            return at;
    return RF_NO_MOMENT;
}

static struct rf_timeline *least_tried(struct rf_search *search) {
    struct rf_timelines *timelines = search->timelines;
    struct rf_timeline *best = NULL;
    for (struct rf_timeline *at = timelines->kept; at < timelines->kept + timelines->count; at++) {
        if (!at->comparison || at->comparison->best != RF_SIDES_EQUAL || at->convergences >= USELESS) continue;
        if (!best || (uint64_t)at->convergences * best->energy < (uint64_t)best->convergences * at->energy) best = at;
    }
    return best;
}

static bool begin(void *self, struct rf_search *search) {
    struct converge *converge = self;
    struct rf_sampler *sampler = &search->sampler;
    *converge = (struct converge){.phase = OVER, .write = RF_NO_MOMENT};
    struct rf_timeline *timeline;
    while ((timeline = least_tried(search)) && timeline->focus != RF_NO_MOMENT &&
           (converge->write = find_write(timeline)) == RF_NO_MOMENT)
        timeline->convergences = USELESS;
    if (!timeline) return !search->portfolio;
    timeline->convergences += 1 + (search->is_window ? rf_reach_of(search, timeline) / STEPS_A_TRY : 0);
    rf_follow(search, timeline);
    converge->phase = FOLLOWING;
    if (converge->write == RF_NO_MOMENT) {
        timeline->convergences *= 2; /* in case it cannot be followed */
        return true;
    }
    rf_plan_to_hold(&search->plan, search->wanted_steps);
    converge->scales = 1 + rf_below(sampler, MOST_SCATTERING);
    search->wanted_steps += (uint64_t)timeline->threads << converge->scales;
    converge->overwrites = 1 + rf_below(sampler, MOST_OVERWRITES);
    converge->spares_target = timeline->moments[converge->write].kind >= RF_OP_RMW || rf_one_in(sampler, 4);
    converge->samples = !rf_one_in(sampler, 4);
    converge->salt = rf_random(&sampler->rng);
    return true;
}

static size_t follow(struct converge *converge, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                     const struct rf_actor *running) {
    size_t best = 0;
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < n; i++) {
        uint32_t due = rf_moment_of(search->timelines, ready[i]);
        if (due == RF_NO_MOMENT) due = rf_cursor_of(search->timelines, ready[i]);
        if (due < least || (due == least && rf_wins_tie(&search->sampler, ready[i], ready[best], running)))
            least = due, best = i;
    }
    if (least == RF_NO_MOMENT || least > converge->write) converge->phase = OVER;
    if (least == RF_NO_MOMENT || least != converge->write || !ready[best]->op.writes) return best;
    converge->phase = SCATTERING;
    converge->writer = ready[best];
    converge->target = ready[best]->op;
    for (uint32_t id = 0; id < rf_actor_count(); id++)
        *rf_scratch(rf_actor_at(id), RF_SCRATCH_STRATEGY) =
            rf_actor_at(id)->steps + rf_combine(converge->salt, id) % (1U << converge->scales);
    return best;
}

static bool overwrites(const struct converge *converge, const struct rf_op *op) {
    return op->writes && rf_ops_conflict(op, &converge->target);
}

static enum rf_bias bias(void *context, const struct rf_actor *actor) {
    const struct converge *converge = context;
    if (converge->phase == LASTING) return overwrites(converge, &actor->op) ? RF_HELD : RF_NEUTRAL;
    if (actor == converge->writer) return RF_LATE;
    bool has_arrived = actor->steps >= actor->scratch[RF_SCRATCH_STRATEGY];
    /* One that stopped just before a write of its own would read nothing while the value lasts. */
    if (overwrites(converge, &actor->op)) return converge->spares_target ? RF_HELD : RF_NEUTRAL;
    return has_arrived || actor->by_timer ? RF_HELD : RF_NEUTRAL;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    struct converge *converge = self;
    if (converge->phase == FOLLOWING) {
        size_t next = follow(converge, search, ready, n, running);
        if (converge->phase != SCATTERING) return next;
    }
    if (converge->phase == OVER) return rf_pick_pos(&search->sampler, ready, n, NULL, NULL);
    return converge->samples ? rf_pick_pos(&search->sampler, ready, n, bias, converge)
                             : rf_pick_highest(&search->sampler, ready, n, bias, converge);
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    return ((struct converge *)self)->phase == FOLLOWING ? rf_follow_answer(search, question)
                                                         : rf_sampler_answer(&search->sampler, question);
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    struct converge *converge = self;
    rf_follow_event(search->timelines, event);
    if (!event->is_step) return;
    if (converge->phase == SCATTERING && event->actor == converge->writer)
        converge->phase = LASTING;
    else if (converge->phase == LASTING && overwrites(converge, event->op) && !--converge->overwrites)
        converge->phase = OVER;
    if (converge->phase == LASTING && rf_gave_way(event)) rf_demote(event->actor, search->steps);
}

const struct rf_strategy rf_converge_strategy = {
    .create = create, .begin = begin, .pick = pick, .answer = answer, .observe = observe};
