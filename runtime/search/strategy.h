/* strategy.h: a way to run one execution, and the search that it runs in.
 *
 * Invariant: one strategy leads an execution from `begin` to `end`. The search around it keeps what all have in common
 * (scheduling points, coverage, the corpus), so what one finds the others can build on.
 */
#ifndef RF_SEARCH_STRATEGY_H
#define RF_SEARCH_STRATEGY_H

#include "base/arena.h"
#include "search/catalog.h"
#include "search/sampling.h"
#include "search/search.h"
#include "search/step_limit.h"

struct rf_search;

/* The hooks mirror struct rf_chooser. Only `pick` is required. */
struct rf_strategy {
    void *(*create)(struct rf_search *search, size_t bytes);
    /* The plan and the sampler are ready, and may be changed. False when there is nothing to try. */
    bool (*begin)(void *self, struct rf_search *search);
    size_t (*pick)(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running);
    uint32_t (*answer)(void *self, struct rf_search *search, const struct rf_question *question);
    void (*observe)(void *self, struct rf_search *search, const struct rf_event *event);
    void (*enter)(void *self, struct rf_search *search, const struct rf_actor *actor, uint64_t caller,
                  uint64_t context);
    void (*learn)(void *self, uint64_t point); /* one that the plan lacks */
    void (*end)(void *self, struct rf_search *search, const struct rf_outcome *outcome);
    void (*finish)(void *self); /* of the proof alone */
    bool feeds_corpus; /* with the schedules that it steers by, so the search need not describe its executions */
    void *self;        /* what `create` returned */
};

/* What an execution was the first to show. */
struct rf_news {
    uint32_t pairs, edges, call_pairs, states;
    bool class;
    bool nearer; /* the sides of some comparison */
};

struct rf_search {
    const struct rf_strategy *leader; /* of this execution */
    struct rf_sampler sampler;
    struct rf_plan plan;
    uint64_t steps;             /* of this execution so far */
    uint64_t usual_steps;       /* its expected length; never 0 */
    uint64_t wanted_steps;      /* unless 0, the length of window that the leader needs */
    uint32_t threads;           /* of the latest execution */
    uint64_t executions;        /* that have begun */
    uint64_t work;              /* of those that have ended; see rf_cost_of */
    bool chose;                 /* whether this execution had a choice */
    uint32_t learned;           /* scheduling points that it found, the last of the list */
    uint64_t learned_at;        /* the step at which it found the first */
    bool is_window;             /* this execution has a horizon, so its length says nothing of the program's */
    bool is_deep;               /* its executions begin in the middle of another */
    uint64_t classes_elsewhere; /* that branches have seen */
    void *owner;                /* what runs it in windows, if anything */
    struct rf_step_limit step_limit;
    struct rf_news news;
    struct rf_catalog catalog;
    struct rf_counter_map classes, call_pairs;

    /* Each is null unless the strategy needs it. */
    struct rf_portfolio *portfolio;
    struct rf_corpus *corpus;
    struct rf_archive *archive;
    struct rf_timelines *timelines;
    struct rf_suspects *suspects;
    struct rf_stops *stops;

    const struct rf_strategy *directed, *retrace; /* there when `suspects` is */
    const struct rf_strategy *named;              /* the strategy that the settings name, unless that is `auto` */
    const struct rf_strategy *proof;              /* goes before either, or is null */
    uint64_t *points;
    uint32_t point_count;
    size_t edge_capacity;
    uint8_t *edges; /* those taken so far, module after module */
    const struct rf_settings *settings;
    const struct rf_search_link *link;
};

extern const struct rf_strategy rf_random_strategy, rf_pos_strategy, rf_pct_strategy, rf_reads_from_strategy,
    rf_qlearn_strategy, rf_digest_strategy, rf_speed_strategy, rf_callpair_strategy, rf_systematic_strategy,
    rf_event_ranks_strategy, rf_frontier_strategy, rf_interactive_strategy, rf_stall_strategy, rf_directed_strategy,
    rf_retrace_strategy, rf_reverse_strategy, rf_converge_strategy, rf_solve_strategy, rf_proof_strategy;

static inline const struct rf_strategy *rf_strategy_create(const struct rf_strategy *kind, struct rf_search *search,
                                                           size_t bytes) {
    struct rf_strategy *strategy = rf_keep(sizeof *strategy);
    *strategy = *kind;
    strategy->self = kind->create ? kind->create(search, bytes) : NULL;
    return strategy;
}

/* The chooser's own hooks, for one that wraps it. `window` is the expected length of one, or 0 for a whole execution.
 */
bool rf_search_begin(struct rf_search *search, uint64_t window);
void rf_search_end(struct rf_search *search, const struct rf_outcome *outcome);

/* The same for an execution that mostly coasts. Its windows are sampled. */
void rf_search_begin_pass(struct rf_search *search);
void rf_search_end_pass(struct rf_search *search, const struct rf_outcome *outcome);

/* The search's chooser with these three hooks, whose state is the search. */
struct rf_chooser rf_search_chooser(struct rf_search *search, const struct rf_plan *(*begin)(void *search),
                                    void (*pause)(void *search, const struct rf_pause *pause),
                                    void (*end)(void *search, const struct rf_outcome *outcome));

/* Lets a strategy lead the coming execution, if it has something to try. */
static inline bool rf_search_hand_to(struct rf_search *search, const struct rf_strategy *strategy) {
    search->leader = strategy;
    return !strategy->begin || strategy->begin(strategy->self, search);
}

/* In work, with what it takes to undo the execution. */
static inline uint64_t rf_cost_of(const struct rf_search *search, const struct rf_outcome *outcome) {
    return outcome->work + search->link->overhead(outcome->steps);
}

static inline size_t rf_search_memory(const struct rf_settings *settings) {
    return settings->search_memory ? settings->search_memory : RF_KEEP_DEFAULT;
}

/* Adds a schedule that this execution followed to the corpus, and tells other searches. */
void rf_search_remember(struct rf_search *search, const struct rf_abstract_schedule *abstract);

/* Makes a site a scheduling point of later executions; false if it was one. */
bool rf_search_add_point(struct rf_search *search, uint64_t site_id);

/* Makes a site a scheduling point of the coming execution alone. For a strategy's `begin`. */
void rf_search_lend_point(struct rf_search *search, uint64_t site_id);

static inline uint64_t rf_call_pair_hash(uint64_t first, uint64_t second) {
    return rf_combine(RF_MIN(first, second), RF_MAX(first, second));
}

/* Notes that two threads were in these calling contexts at once; true the first time. */
static inline bool rf_search_cover_calls(struct rf_search *search, uint64_t first, uint64_t second) {
    bool is_new = !rf_counter_map_count(&search->call_pairs, rf_call_pair_hash(first, second));
    search->news.call_pairs += is_new;
    return is_new;
}

#endif
