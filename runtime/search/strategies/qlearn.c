/* qlearn.c: Q-learning over reads-from hashes, as in section 5.5 of "Greybox Fuzzing for Concurrency Testing".
 *
 * Invariant: a state is a commutative hash of the reads-from pairs so far, and an action a thread or an answer. Every
 * action taken earns the same negative reward, so the map holds -Q, and a missing key is an action never tried.
 * Numbers are fixed-point, because the floating-point environment belongs to the program.
 */
#include "base/arena.h"
#include "search/strategy.h"

enum { ONE = 1024, LEARNING_RATE = 3 * ONE / 10, DISCOUNT = 7 * ONE / 10, PENALTY = 8 * ONE };
enum { MAX_MOVES = 1024, MAX_ACTIONS = 128 };

struct qlearn {
    struct rf_counter_map costs;
    uint64_t state;
    uint32_t move_count;
    uint32_t weights[MAX_ACTIONS];
    struct move {
        uint64_t key;
        uint32_t best_other; /* the least cost of the actions passed over */
    } moves[MAX_MOVES];
};

static void *create(struct rf_search *search, size_t bytes) {
    (void)search;
    struct qlearn *qlearn = rf_keep(sizeof *qlearn);
    rf_counter_map_init(&qlearn->costs, bytes);
    return qlearn;
}

static bool begin(void *self, struct rf_search *search) {
    (void)search;
    struct qlearn *qlearn = self;
    if (rf_counter_map_is_full(&qlearn->costs)) rf_counter_map_clear(&qlearn->costs);
    qlearn->state = qlearn->move_count = 0;
    return true;
}

/* 2 to the power of -cost, linear between whole numbers, and never 0. */
static uint32_t softmax_weight(uint32_t cost) { return ((2 * ONE - cost % ONE) << 10 >> RF_MIN(cost / ONE, 20U)) + 1; }

/* Draws one of the n costs in `weights`, and notes a move whose key the caller fills in. */
static size_t draw(struct qlearn *qlearn, struct rf_sampler *sampler, size_t n) {
    uint32_t least = UINT32_MAX, second = UINT32_MAX;
    for (size_t i = 0; i < n; i++) {
        second = RF_MIN(second, RF_MAX(least, qlearn->weights[i]));
        least = RF_MIN(least, qlearn->weights[i]);
    }
    uint64_t total = 0;
    for (size_t i = 0; i < n; i++) total += softmax_weight(qlearn->weights[i] - least);
    size_t chosen = 0;
    for (uint64_t roll = rf_below(sampler, total); roll >= softmax_weight(qlearn->weights[chosen] - least); chosen++)
        roll -= softmax_weight(qlearn->weights[chosen] - least);
    qlearn->moves[qlearn->move_count].best_other = qlearn->weights[chosen] == least ? second : least;
    return chosen;
}

static uint64_t thread_key(const struct qlearn *qlearn, const struct rf_actor *actor) {
    return rf_combine(qlearn->state, actor->name + actor->op.event);
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    (void)running;
    struct qlearn *qlearn = self;
    if (qlearn->move_count == MAX_MOVES || n > MAX_ACTIONS) return rf_below(&search->sampler, n);
    for (size_t i = 0; i < n; i++)
        qlearn->weights[i] = rf_counter_map_get(&qlearn->costs, thread_key(qlearn, ready[i]));
    size_t picked = draw(qlearn, &search->sampler, n);
    qlearn->moves[qlearn->move_count++].key = thread_key(qlearn, ready[picked]);
    return picked;
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    struct qlearn *qlearn = self;
    if (qlearn->move_count == MAX_MOVES || question->kind != RF_ASK_READ || question->count > MAX_ACTIONS ||
        !search->sampler.stale_odds)
        return rf_sampler_answer(&search->sampler, question);
    uint64_t read = thread_key(qlearn, question->actor);
    for (uint32_t i = 0; i < question->count; i++)
        qlearn->weights[i] = rf_counter_map_get(&qlearn->costs, rf_combine(read, i));
    uint32_t chosen = draw(qlearn, &search->sampler, question->count);
    qlearn->moves[qlearn->move_count++].key = rf_combine(read, chosen);
    return rf_is_legal(question, chosen) ? chosen : 0;
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    (void)search;
    struct qlearn *qlearn = self;
    if (event->op->reads) qlearn->state += rf_pair_hash(event->source, event->op->event);
}

static void end(void *self, struct rf_search *search, const struct rf_outcome *outcome) {
    (void)search, (void)outcome;
    struct qlearn *qlearn = self;
    uint32_t best_next = 0;
    for (uint32_t i = qlearn->move_count; i-- && !rf_counter_map_is_full(&qlearn->costs);) {
        uint32_t *cost = rf_counter_map_at(&qlearn->costs, qlearn->moves[i].key);
        *cost = ((ONE - LEARNING_RATE) * *cost + LEARNING_RATE * (PENALTY + DISCOUNT * best_next / ONE)) / ONE;
        best_next = RF_MIN(*cost, qlearn->moves[i].best_other);
    }
}

const struct rf_strategy rf_qlearn_strategy = {
    .create = create, .begin = begin, .pick = pick, .answer = answer, .observe = observe, .end = end};
