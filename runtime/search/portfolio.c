/* portfolio.c: see portfolio.h. It is stride scheduling: the strategy that is furthest behind its share goes next.
 *
 * Invariant: an arm's `due` rises by the steps that it takes, divided by its weight.
 */
#include "search/portfolio.h"

#include "base/arena.h"

enum { UNIT = 1 << 16, MEMORY_SHARES = 32, STEPS_TO_START = 16, OPENING = 128, MOST_BONUS = 4 };

/* `opening` and `weight` are shares of the first executions and of the later ones, before any credit. */
static const struct entry {
    const struct rf_strategy *kind;
    uint8_t opening, weight, memory;
} entries[] = {
    {&rf_pos_strategy, 2, 4, 0},         {&rf_stall_strategy, 12, 10, 1},   {&rf_event_ranks_strategy, 1, 3, 0},
    {&rf_reads_from_strategy, 1, 6, 4},  {&rf_pct_strategy, 1, 3, 0},       {&rf_frontier_strategy, 0, 20, 11},
    {&rf_systematic_strategy, 0, 40, 3}, {&rf_random_strategy, 0, 1, 0},    {&rf_speed_strategy, 1, 5, 0},
    {&rf_callpair_strategy, 0, 1, 1},    {&rf_qlearn_strategy, 0, 1, 2},    {&rf_digest_strategy, 0, 1, 1},
    {&rf_reverse_strategy, 8, 20, 8},    {&rf_converge_strategy, 0, 12, 0}, {&rf_solve_strategy, 0, 12, 1},
};

enum { ARMS = RF_COUNT(entries), MOST_ARMS = 32 };
_Static_assert(ARMS <= MOST_ARMS, "a place in the queue names its arm");

struct rf_portfolio {
    uint32_t current;
    uint64_t last_progress, last_nearer, last_state; /* executions */
    struct arm {
        uint64_t due;
        uint64_t reward, steps; /* decaying sums */
        const struct rf_strategy *strategy;
    } arms[ARMS];
    uint64_t reward, steps; /* the same over all arms */
};

struct rf_portfolio *rf_portfolio_create(struct rf_search *search, size_t bytes) {
    struct rf_portfolio *portfolio = rf_keep(sizeof *portfolio);
    for (uint32_t i = 0; i < ARMS; i++)
        portfolio->arms[i].strategy =
            rf_strategy_create(entries[i].kind, search, bytes / MEMORY_SHARES * entries[i].memory);
    /* The first arm runs first, since nothing is known yet; the others wait one stride. */
    for (uint32_t i = 1; i < ARMS; i++) portfolio->arms[i].due = entries[i].opening ? UNIT / entries[i].opening : 0;
    return portfolio;
}

void rf_portfolio_begin(struct rf_portfolio *portfolio, struct rf_search *search) {
    struct arm *arms = portfolio->arms;
    bool opening = search->executions <= OPENING;
    for (uint32_t i = 0; search->executions == OPENING + 1 && i < ARMS; i++) arms[i].due = arms[0].due;
    uint64_t places[ARMS]; /* in the queue; the remainder is the arm */
    for (uint32_t i = 0; i < ARMS; i++)
        places[i] = opening && !entries[i].opening ? UINT64_MAX : arms[i].due * MOST_ARMS + i;
    do {
        uint64_t first = UINT64_MAX;
        for (uint32_t i = 0; i < ARMS; i++) first = RF_MIN(first, places[i]);
        places[portfolio->current = first % MOST_ARMS] = UINT64_MAX;
    } while (!rf_search_hand_to(search, arms[portfolio->current].strategy));
    /* An arm that had nothing to try saves up no share. */
    uint64_t now = arms[portfolio->current].due;
    for (uint32_t i = 0; i < ARMS; i++) arms[i].due = arms[i].due > now ? arms[i].due - now : 0;
}

/* A new class alone counts little, since in a large program nearly every execution has one. */
static uint64_t reward_of(const struct rf_news *news) {
    return (news->edges ? 16 : 0) + (news->nearer ? 16 : 0) + (news->pairs ? 16 : 0) + (news->call_pairs ? 2 : 0) +
           (news->states ? 4 : 0) + news->class;
}

/* What builds on progress fades when there has long been none. The states of a short program are few enough to go
 * through, unless a comparison shows the way. */
static uint64_t weight_of(const struct rf_portfolio *portfolio, const struct entry *entry,
                          const struct rf_search *search) {
    enum { FADE_AFTER = 256, SHORT = 256, LATELY = 16, FACTOR = 4 };
    if (entry->kind == &rf_frontier_strategy && !search->is_window && search->usual_steps <= SHORT &&
        search->executions <= portfolio->last_state + LATELY && search->executions > 8 * portfolio->last_nearer)
        return (uint64_t)entry->weight * FACTOR;
    bool builds = entry->kind == &rf_reverse_strategy || entry->kind == &rf_converge_strategy;
    return builds && search->executions > FADE_AFTER + 8 * portfolio->last_progress ? entry->weight / FACTOR
                                                                                    : entry->weight;
}

void rf_portfolio_end(struct rf_portfolio *portfolio, const struct rf_search *search) {
    struct arm *arm = &portfolio->arms[portfolio->current];
    const struct entry *entry = &entries[portfolio->current];
    if (search->news.edges || search->news.pairs || search->news.nearer) portfolio->last_progress = search->executions;
    if (search->news.nearer) portfolio->last_nearer = search->executions;
    if (search->news.states) portfolio->last_state = search->executions;
    if (search->executions <= OPENING) {
        arm->due += UNIT / entry->opening;
        return;
    }
    uint64_t reward = reward_of(&search->news) * 256, steps = search->steps + STEPS_TO_START;
    arm->reward += reward - (arm->reward + 63) / 64;
    arm->steps += steps - arm->steps / 64;
    portfolio->reward += reward - (portfolio->reward + 511) / 512;
    portfolio->steps += steps - portfolio->steps / 512;
    /* In sixteenths: the arm's yield over the mean yield. The constant keeps noise from counting when both are low. */
    uint64_t expected = portfolio->reward * arm->steps / portfolio->steps;
    uint64_t merit = RF_MIN(16 * (arm->reward + 256) / (expected + 256), (uint64_t)16 * MOST_BONUS);
    arm->due += steps * UNIT / (weight_of(portfolio, entry, search) * (8 + merit));
}
