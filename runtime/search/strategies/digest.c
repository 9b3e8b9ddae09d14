/* digest.c: the digest graph of Snyder, "On Fuzzing Concurrent Programs With C++ Atomics", section 6.6.
 *
 * Invariant: an action is digested to its place in the code and those of its neighbours: the thread's step before it,
 * and the write that it read. A state is the set of digests in the latest strongly connected component. That is one
 * action, unless a stale read closed a cycle; the cycle is then taken to hold what the reader and the writer did since
 * the store that was missed. Transitions never taken weigh most, and weight flows backwards with a decay.
 */
#include "base/arena.h"
#include "search/strategy.h"

/* A weight is stored plus one, so that 0 is a transition that leads nowhere yet. */
enum { UNEXPLORED = 1 << 16, FLOOR = UNEXPLORED / 64, RECENT = 32, MAX_MOVES = 1024, MAX_OPTIONS = 128 };

struct action {
    uint64_t digest, event, place;
    uint32_t thread;
};

struct digest {
    struct rf_counter_map weights;
    uint64_t state;
    uint64_t missed; /* the event that the step under way passes over */
    uint64_t action_count;
    struct action recent[RECENT];
    uint32_t move_count;
    uint32_t options[MAX_OPTIONS];
    struct move {
        uint64_t key;
        uint32_t others, count; /* the summed weight of the options passed over, and how many there were in all */
    } moves[MAX_MOVES];
};

static void *create(struct rf_search *search, size_t bytes) {
    (void)search;
    struct digest *digest = rf_keep(sizeof *digest);
    rf_counter_map_init(&digest->weights, bytes);
    return digest;
}

static bool begin(void *self, struct rf_search *search) {
    (void)search;
    struct digest *digest = self;
    if (rf_counter_map_is_full(&digest->weights)) rf_counter_map_clear(&digest->weights);
    digest->state = digest->action_count = digest->move_count = 0;
    return true;
}

static uint32_t weight(const struct digest *digest, uint64_t key) {
    uint32_t stored = rf_counter_map_get(&digest->weights, key);
    return stored ? stored - 1 : UNEXPLORED;
}

/* The age of the latest action that was this event, or 0. */
static uint32_t age_of(const struct digest *digest, uint64_t event) {
    for (uint32_t age = 1; age <= RF_MIN(digest->action_count, (uint64_t)RECENT); age++)
        if (digest->recent[(digest->action_count - age) % RECENT].event == event) return age;
    return 0;
}

/* Variables are left out of a digest, where the write is recent enough to be known by its place. */
static uint64_t place_of(const struct digest *digest, uint64_t write) {
    uint32_t age = age_of(digest, write);
    return age ? digest->recent[(digest->action_count - age) % RECENT].place : write;
}

static uint64_t digest_of(const struct rf_actor *actor, const struct rf_op *op) {
    return rf_combine(actor->scratch[RF_SCRATCH_STRATEGY], op->place);
}

/* Draws one of n `options` by weight, and starts a move whose key the caller fills in. */
static size_t draw(struct digest *digest, struct rf_sampler *sampler, size_t n) {
    uint32_t total = 0;
    for (size_t i = 0; i < n; i++) total += digest->options[i];
    size_t chosen = 0;
    for (uint64_t roll = rf_below(sampler, total + n * FLOOR); roll >= digest->options[chosen] + FLOOR; chosen++)
        roll -= digest->options[chosen] + FLOOR;
    digest->moves[digest->move_count] = (struct move){.others = total - digest->options[chosen], .count = n};
    return chosen;
}

static void record(struct digest *digest, uint64_t key) {
    digest->moves[digest->move_count].key = key;
    digest->move_count += digest->move_count < MAX_MOVES - 1;
}

static uint64_t step_key(const struct digest *digest, const struct rf_actor *actor) {
    return rf_combine(digest->state, digest_of(actor, &actor->op));
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)running;
    struct digest *digest = self;
    n = RF_MIN(n, (size_t)MAX_OPTIONS);
    for (size_t i = 0; i < n; i++) digest->options[i] = weight(digest, step_key(digest, ready[i]));
    size_t picked = draw(digest, &search->sampler, n);
    record(digest, step_key(digest, ready[picked]));
    return picked;
}

static uint64_t read_key(const struct digest *digest, const struct rf_question *question, uint32_t answer) {
    return rf_combine(step_key(digest, question->actor) + !answer, place_of(digest, question->offers[answer].event));
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    struct digest *digest = self;
    uint32_t n = RF_MIN(question->count, (uint32_t)MAX_OPTIONS), chosen;
    if (question->kind == RF_ASK_READ) {
        for (uint32_t i = 0; i < n; i++) digest->options[i] = weight(digest, read_key(digest, question, i));
        chosen = draw(digest, &search->sampler, n);
        record(digest, read_key(digest, question, chosen));
        if (!rf_is_legal(question, chosen)) chosen = 0;
    } else {
        chosen = rf_sampler_answer(&search->sampler, question);
    }
    if (chosen && question->offers) digest->missed = question->offers[chosen - 1].event;
    return chosen;
}

/* The set of digests of two threads' latest actions, back to the one of the given age. */
static uint64_t component(const struct digest *digest, uint32_t oldest, uint32_t reader) {
    uint32_t writer = digest->recent[(digest->action_count - oldest) % RECENT].thread;
    uint64_t set = 0, members = 0;
    for (uint32_t age = 1; age <= oldest; age++) {
        const struct action *action = &digest->recent[(digest->action_count - age) % RECENT];
        uint64_t bit = (uint64_t)1 << action->digest % 64;
        if ((action->thread != reader && action->thread != writer) || members & bit) continue;
        members |= bit;
        set += action->digest;
    }
    return set;
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    (void)search;
    struct digest *digest = self;
    if (!event->is_step) return;
    const struct rf_op *op = event->op;
    digest->state = rf_combine(digest_of(event->actor, op), op->reads ? place_of(digest, event->source) : 0);
    digest->recent[digest->action_count++ % RECENT] =
        (struct action){digest->state, op->event, op->place, event->actor->id};
    *rf_scratch(event->actor, RF_SCRATCH_STRATEGY) = op->place;
    uint32_t age = event->flags & RF_STEP_STALE ? age_of(digest, digest->missed) : 0;
    if (age) digest->state = component(digest, age, event->actor->id);
}

/* A transition weighs a running average of the states that it led to, and a state the average of its transitions. */
static void end(void *self, struct rf_search *search, const struct rf_outcome *outcome) {
    (void)search, (void)outcome;
    struct digest *digest = self;
    uint32_t next = 0;
    for (uint32_t i = digest->move_count; i-- && !rf_counter_map_is_full(&digest->weights);) {
        const struct move *move = &digest->moves[i];
        uint32_t *stored = rf_counter_map_at(&digest->weights, move->key), decayed = next * 3 / 4;
        uint32_t updated = *stored ? (*stored - 1 + decayed) / 2 : decayed;
        *stored = updated + 1;
        next = (move->others + updated) / move->count;
    }
}

const struct rf_strategy rf_digest_strategy = {
    .create = create, .begin = begin, .pick = pick, .answer = answer, .observe = observe, .end = end};
