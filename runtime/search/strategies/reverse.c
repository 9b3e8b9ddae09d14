/* reverse.c: runs a kept timeline again, with two conflicting steps of it in the other order.
 *
 * Invariant: of the threads on offer, the one whose next step came first in the timeline runs, unless it is being held
 * until another has taken a later step. A thread that was held then catches up, so the timeline's later orders come
 * back, and gains add up one reversal at a time. A step that the timeline lacks runs when its thread's next was due.
 */
#include "base/arena.h"
#include "search/strategy.h"
#include "search/timelines.h"

enum { MOST_REVERSALS = 4, CANDIDATES = 8, ROUNDS = 4, EARLY = 256, MOST_COUNTED = 512, FARTHEST = 1 << 13 };

struct reversal {
    uint32_t held, awaited; /* steps */
};

struct reverse {
    struct rf_counter_map tries; /* of each pair of places */
    struct rf_timeline *timeline;
    uint32_t count;
    struct reversal reversals[MOST_REVERSALS];
    bool lingers;     /* a held thread waits for as long as another can run */
    bool holds_alike; /* so are other threads at the same place */
    bool strays;      /* after the last reversal, the timeline is left */
    bool draws_anew;  /* the answers, after the first */
    bool has_begun;   /* to hold a thread */
};

static void *create(struct rf_search *search, size_t bytes) {
    search->timelines = rf_timelines_create(bytes / 32 * 31);
    struct reverse *reverse = rf_keep(sizeof *reverse);
    rf_counter_map_init(&reverse->tries, bytes / 32);
    return reverse;
}

static bool conflict(const struct rf_moment *a, const struct rf_moment *b) {
    return a->address < b->address + b->size && b->address < a->address + a->size && a->thread != b->thread &&
           (a->writes || b->writes);
}

static uint64_t bit_of(uint64_t number) { return (uint64_t)1 << number % 64; }

/* The step that conflicts with this one, after passing over so many in that direction. One that synchronization has
 * ordered against it does not count, since it is that order which would have to change. */
static uint32_t find_rival(const struct reverse *reverse, uint32_t step, int direction, uint32_t passes) {
    const struct rf_moment *start = &reverse->timeline->moments[step];
    uint64_t threads = bit_of(start->thread), objects = 0; /* that are so ordered */
    uint32_t rival = RF_NONE, at = step + direction;
    for (uint32_t left = FARTHEST; left && at < reverse->timeline->length; left--, at += direction) {
        const struct rf_moment *other = &reverse->timeline->moments[at];
        uint64_t thread = bit_of(other->thread);
        if (conflict(other, start) && other->is_step && !(threads & thread)) {
            rival = at;
            if (!passes--) break;
        }
        if (other->kind < RF_OP_LOCK || other->kind > RF_OP_END) continue;
        uint64_t object = bit_of(other->address * RF_GOLDEN >> 58), child = bit_of(other->address);
        if (other->kind == RF_OP_CREATE)
            threads |= threads & (direction > 0 ? thread : child) ? thread | child : 0;
        else if (threads & thread)
            objects |= object;
        else if (objects & object)
            threads |= thread;
    }
    return rival;
}

/* Steps from a range, drawn so that every place is as likely as any other, however often it was passed. */
static void draw_steps(const struct reverse *reverse, struct rf_sampler *sampler, uint32_t from, uint32_t to,
                       uint32_t drawn[CANDIDATES]) {
    uint64_t salt = rf_random(&sampler->rng), least[CANDIDATES];
    for (int i = 0; i < CANDIDATES; i++) least[i] = UINT64_MAX, drawn[i] = RF_NONE;
    for (uint32_t at = from; at < to; at++) {
        if (!reverse->timeline->moments[at].size || !reverse->timeline->moments[at].is_step) continue;
        uint64_t of_place = rf_combine(salt, reverse->timeline->moments[at].place), lot = of_place >> 32 << 32;
        if (lot > least[of_place % CANDIDATES]) continue;
        lot |= (uint32_t)rf_mix(salt + at);
        if (lot > least[of_place % CANDIDATES]) continue;
        least[of_place % CANDIDATES] = lot;
        drawn[of_place % CANDIDATES] = at;
    }
}

static uint64_t key_of(const struct reverse *reverse, struct reversal reversal) {
    return rf_combine(reverse->timeline->moments[reversal.held].place,
                      reverse->timeline->moments[reversal.awaited].place);
}

/* An order that some execution has had counts as a try of the reversal that leads to it. */
static void count_orders(struct reverse *reverse, struct rf_timelines *timelines) {
    for (struct rf_timeline *timeline = timelines->kept; timeline < timelines->kept + timelines->count; timeline++) {
        if (timeline->is_counted) continue;
        timeline->is_counted = true;
        reverse->timeline = timeline;
        for (uint32_t step = 0; step < RF_MIN(timeline->length, (uint32_t)MOST_COUNTED); step++) {
            uint32_t rival = timeline->moments[step].is_step && timeline->moments[step].size
                                 ? find_rival(reverse, step, -1, 0)
                                 : RF_NONE;
            if (rival == RF_NONE) continue;
            uint32_t *tries = rf_counter_map_at(&reverse->tries, key_of(reverse, (struct reversal){step, rival}));
            *tries += !*tries;
        }
    }
}

/* A reversal of a drawn step and one of its nearest rivals; false if it has none. */
static bool draw_reversal(const struct reverse *reverse, struct rf_sampler *sampler, uint32_t step,
                          struct reversal *reversal) {
    int direction = rf_one_in(sampler, 2) ? 1 : -1;
    uint32_t passes = rf_one_in(sampler, 4) ? 1 + rf_below(sampler, 1U << rf_below(sampler, 4)) : 0;
    uint32_t rival = find_rival(reverse, step, direction, passes);
    if (rival == RF_NONE) rival = find_rival(reverse, step, -direction, passes);
    *reversal = (struct reversal){RF_MIN(step, rival), RF_MAX(step, rival)};
    return rival != RF_NONE;
}

/* Of a few in the range, the one whose places were least often reversed. Early on it looks harder for an untried one.
 */
static bool add_rare_reversal(struct reverse *reverse, struct rf_search *search, uint32_t from, uint32_t to) {
    uint32_t drawn[CANDIDATES], fewest = UINT32_MAX;
    struct reversal reversal, *best = &reverse->reversals[reverse->count];
    bool is_early = search->executions < EARLY;
    for (int round = 0; round < ROUNDS && (fewest == UINT32_MAX || (fewest && is_early)); round++) {
        draw_steps(reverse, &search->sampler, from, to, drawn);
        for (int i = 0, left = is_early ? CANDIDATES : 3; i < CANDIDATES && left; i++) {
            if (drawn[i] == RF_NONE || !draw_reversal(reverse, &search->sampler, drawn[i], &reversal)) continue;
            uint32_t tries = rf_counter_map_get(&reverse->tries, key_of(reverse, reversal));
            if (tries < fewest) fewest = tries, *best = reversal;
            left--;
        }
    }
    if (fewest == UINT32_MAX) return false;
    rf_counter_map_count(&reverse->tries, key_of(reverse, *best));
    return true;
}

/* One on the object whose value was compared, the likelier the nearer it lies before the comparison. */
static bool add_reversal_of_operand(struct reverse *reverse, struct rf_sampler *sampler) {
    const struct rf_timeline *timeline = reverse->timeline;
    const struct rf_moment *operand = &timeline->moments[timeline->focus];
    uint32_t passes = rf_below(sampler, 2U << rf_below(sampler, 8)), step = timeline->focus;
    for (uint32_t at = step; passes && at--;)
        if (timeline->moments[at].address == operand->address && timeline->moments[at].is_step) step = at, passes--;
    return operand->size && draw_reversal(reverse, sampler, step, &reverse->reversals[reverse->count]);
}

static bool add_reversal(struct reverse *reverse, struct rf_search *search) {
    struct rf_sampler *sampler = &search->sampler;
    const struct rf_timeline *timeline = reverse->timeline;
    if (timeline->focus != RF_NO_MOMENT && rf_below(sampler, 4) < (timeline->comparison ? 3U : 2U)) {
        if (timeline->comparison && timeline->comparison->best != RF_SIDES_EQUAL && !rf_one_in(sampler, 4) &&
            add_reversal_of_operand(reverse, sampler))
            return true;
        uint32_t reach = 4U << rf_below(sampler, 6);
        if (add_rare_reversal(reverse, search, timeline->focus - RF_MIN(timeline->focus, reach),
                              RF_MIN(timeline->focus + reach, timeline->length)))
            return true;
    }
    bool is_bounded = search->is_window || timeline->focus != RF_NO_MOMENT;
    return add_rare_reversal(reverse, search, 0,
                             is_bounded ? RF_MIN(timeline->length, rf_reach_of(search, timeline)) : timeline->length);
}

static bool begin(void *self, struct rf_search *search) {
    struct reverse *reverse = self;
    struct rf_sampler *sampler = &search->sampler;
    reverse->count = 0;
    if (search->executions < EARLY) count_orders(reverse, search->timelines);
    reverse->timeline = rf_timelines_next(search);
    if (!reverse->timeline) return !search->portfolio;
    for (int i = 0; i < MOST_REVERSALS && (!i || rf_one_in(sampler, 4)); i++)
        reverse->count += add_reversal(reverse, search);
    if (!reverse->count) {
        reverse->timeline->tries += reverse->timeline->energy;
        reverse->timeline = NULL;
        return !search->portfolio;
    }
    reverse->lingers = rf_one_in(sampler, 4);
    reverse->strays = rf_one_in(sampler, 4);
    reverse->draws_anew = rf_one_in(sampler, 4);
    reverse->has_begun = false;
    reverse->holds_alike = rf_one_in(sampler, 3);
    rf_follow(search, reverse->timeline);
    if (rf_one_in(sampler, 2)) rf_plan_to_hold(&search->plan, search->usual_steps);
    return true;
}

/* Twice the number of the step at which the thread is due, and one more just after that step. */
static uint32_t due_at(const struct reverse *reverse, const struct rf_timelines *timelines,
                       const struct rf_actor *actor, uint32_t *holders) {
    const struct rf_moment *moments = reverse->timeline->moments;
    uint32_t step = rf_moment_of(timelines, actor);
    if (step == RF_NO_MOMENT) return 2 * rf_cursor_of(timelines, actor);
    uint32_t due = 2 * step;
    for (uint32_t i = 0; i < reverse->count; i++) {
        struct reversal reversal = reverse->reversals[i];
        const struct rf_moment *held = &moments[reversal.held];
        bool is_alike =
            reverse->holds_alike && moments[step].place == held->place && actor->id != moments[reversal.awaited].thread;
        if (!is_alike && (actor->id != held->thread || step < reversal.held)) continue;
        *holders |= 1U << i;
        due = RF_MAX(due, 2 * (reverse->lingers ? RF_NO_MOMENT : reversal.awaited) + 1);
    }
    return due;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    struct reverse *reverse = self;
    if (!reverse->timeline || (reverse->strays && !reverse->count))
        return rf_pick_pos(&search->sampler, ready, n, NULL, NULL);
    size_t best = 0;
    uint32_t least = UINT32_MAX, overridden = 0;
    for (size_t i = 0; i < n; i++) {
        uint32_t holders = 0, due = due_at(reverse, search->timelines, ready[i], &holders);
        reverse->has_begun |= holders;
        if (due < least || (due == least && rf_wins_tie(&search->sampler, ready[i], ready[best], running)))
            least = due, best = i, overridden = holders;
    }
    for (uint32_t i = reverse->count; i--;)
        if (overridden >> i & 1) reverse->reversals[i] = reverse->reversals[--reverse->count];
    return best;
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    const struct reverse *reverse = self;
    return reverse->draws_anew && reverse->has_begun ? rf_sampler_answer(&search->sampler, question)
                                                     : rf_follow_answer(search, question);
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    (void)self;
    rf_follow_event(search->timelines, event);
}

const struct rf_strategy rf_reverse_strategy = {
    .create = create, .begin = begin, .pick = pick, .answer = answer, .observe = observe};
