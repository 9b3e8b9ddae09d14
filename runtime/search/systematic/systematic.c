/* systematic.c: enumerates executions along the scheduling graph.
 *
 * Invariant: the search is complete only if nothing was ever left out; the first thing left out is named as its
 * bound. Unbounded, it skips orders of independent steps, by source sets and sleep sets. Under a bound or stop points
 * it skips none, because the one order that it would keep might lie beyond the bound.
 */
#include "base/arena.h"
#include "base/text_buffer.h"

#include "search/scenarios.h"
#include "search/strategy.h"
#include "search/systematic/reversal.h"

enum { PATIENCE = 8 };

/* `auto` enumerates only while executions are this short, and the campaign this young. */
enum { MOST_STEPS_FOR_AUTO = 48, MOST_EXECUTIONS_FOR_AUTO = 20000 };

enum { MOST_FOR_A_SCENARIO = 20000, MOST_FOR_A_SCENARIO_IN_AUTO = 100 }; /* executions */

struct systematic {
    struct rf_graph graph;
    struct rf_step_log log;
    uint64_t delay_bound, preemption_bound;
    bool reduces;
    bool assists; /* it is one strategy of `auto` */
    uint32_t point_count;
    struct rf_scenarios *scenarios; /* each has a tree of its own, and there is always another */
    uint32_t scenario_runs;
    char bound[sizeof((struct rf_coverage *)0)->bound];

    /* Of this execution: */
    bool running;
    bool astray;    /* the graph no longer follows it */
    bool redundant; /* it can only repeat, in another order, what others do */

    uint64_t delays, preemptions;
    uint32_t first_new_step;
    struct rf_node *picked; /* the node that the latest pick led to, until its step is observed */
    struct rf_node *step;   /* the same for the latest step; null if it was the only one possible */
    uint64_t asleep;
    const struct rf_footprint *sleeping[RF_MASK_THREADS];
};

static void *create(struct rf_search *search, size_t bytes) {
    const struct rf_settings *settings = search->settings;
    struct systematic *systematic = rf_keep(sizeof *systematic);
    systematic->assists = settings->strategy == RF_STRATEGY_AUTO;
    rf_graph_init(&systematic->graph, bytes / 2, systematic->assists || settings->traversal == RF_TRAVERSE_RANDOM);
    rf_step_log_init(&systematic->log, bytes / 2);
    systematic->scenarios = rf_keep(sizeof *systematic->scenarios);
    systematic->delay_bound = settings->delay_bound;
    systematic->preemption_bound = settings->preemption_bound;
    systematic->reduces =
        settings->delay_bound == RF_UNLIMITED && settings->preemption_bound == RF_UNLIMITED && !*settings->stop_at;
    return systematic;
}

static uint64_t bit(uint32_t thread) { return (uint64_t)1 << thread; }

static void leave_out(struct systematic *systematic, const char *what, uint64_t number) {
    if (*systematic->bound) return;
    struct rf_text_buffer buffer = rf_text_buffer(systematic->bound, sizeof systematic->bound);
    rf_text_buffer_add(&buffer, what);
    if (number != RF_UNLIMITED) rf_text_buffer_add_number(&buffer, number);
}

static void stray(struct systematic *systematic, const char *why, uint64_t number) {
    leave_out(systematic, why, number);
    systematic->astray = true;
}

static void start_again(struct systematic *systematic) {
    rf_graph_clear(&systematic->graph);
    *systematic->bound = 0;
}

static void conclude(const struct systematic *systematic, struct rf_search *search) {
    if (!systematic->graph.nodes->done || systematic->assists || systematic->scenarios->executions) return;
    struct rf_coverage *coverage = search->link->coverage;
    struct rf_text_buffer buffer = rf_text_buffer(coverage->bound, sizeof coverage->bound);
    rf_text_buffer_add(&buffer, !*systematic->bound && search->stops ? "stop points" : systematic->bound);
    coverage->complete = !*coverage->bound;
    coverage->exhausted = true;
}

static void hold_scenario(struct systematic *systematic) {
    struct rf_scenarios *scenarios = systematic->scenarios;
    rf_scenarios_begin(scenarios);
    if (!scenarios->executions) return;
    uint32_t most = systematic->assists ? MOST_FOR_A_SCENARIO_IN_AUTO : MOST_FOR_A_SCENARIO;
    scenarios->left = !systematic->graph.nodes->done && ++systematic->scenario_runs < most && scenarios->is_drawn;
    if (scenarios->left) return;
    systematic->scenario_runs = 0;
    start_again(systematic);
}

static bool begin(void *self, struct rf_search *search) {
    struct systematic *systematic = self;
    if (systematic->assists &&
        (search->usual_steps > MOST_STEPS_FOR_AUTO || search->executions > MOST_EXECUTIONS_FOR_AUTO))
        return false;
    if (systematic->running) {
        leave_out(systematic, "an execution that was killed", RF_UNLIMITED);
        rf_graph_close(&systematic->graph);
    }
    /* With other scheduling points, it is another tree. */
    if (systematic->point_count != search->point_count) start_again(systematic);
    systematic->point_count = search->point_count;
    hold_scenario(systematic);
    conclude(systematic, search);
    systematic->running = !systematic->graph.nodes->done;
    if (!systematic->running) return false;

    systematic->astray = systematic->redundant = false;
    systematic->delays = systematic->preemptions = systematic->asleep = 0;
    systematic->first_new_step = RF_NONE;
    systematic->picked = systematic->step = NULL;
    rf_step_log_clear(&systematic->log);
    search->plan.patience = PATIENCE;
    search->plan.window = 0;
    search->plan.seed = 0;
    search->plan.is_exhaustive = true;
    if (!systematic->assists) search->plan.max_steps = 0;
    search->plan.fair_after = systematic->log.capacity;
    return true;
}

static void reverse_races(struct systematic *systematic, enum rf_ending ending) {
    struct rf_step_log *log = &systematic->log;
    /* A step that ends the execution keeps every other from happening. */
    if (ending == RF_ENDED_IN_FINDING && log->count) {
        log->steps[log->count].footprint.global = true;
        if (systematic->step) systematic->step->footprint.global = true;
    }
    uint64_t unfinished = 0;
    for (uint32_t id = 0; id < rf_actor_count(); id++) unfinished |= rf_actor_has_ended(rf_actor_at(id)) ? 0 : bit(id);
    if (ending == RF_ENDED_NORMALLY && log->count) unfinished &= ~bit(log->steps[log->count].thread);
    rf_reverse_races(log, systematic->first_new_step, unfinished & ~systematic->asleep);
}

/* Under `auto` the execution goes on outside the graph, since it may still meet a fault that way. */
static void give_up(struct systematic *systematic) {
    if (!systematic->assists) rf_abandon();
    reverse_races(systematic, RF_ENDED_ABANDONED);
    systematic->astray = true;
}

/* Whether the graph can follow a choice among these options, which it enters if they are new. */
static bool arrive(struct systematic *systematic, uint64_t enabled, uint32_t count) {
    struct rf_node *node = systematic->graph.at;
    if (systematic->redundant && !systematic->astray) give_up(systematic);
    if (systematic->astray) return false;
    if (!node->enabled && !node->count) {
        node->enabled = enabled;
        node->count = count;
    }
    if (node->enabled != enabled || node->count != count)
        stray(systematic, "a program that does not repeat itself", RF_UNLIMITED);
    else if (rf_graph_is_full(&systematic->graph))
        stray(systematic, "the memory of the search", RF_UNLIMITED);
    return !systematic->astray;
}

static void branch(struct systematic *systematic, uint32_t choice) {
    rf_graph_branch(&systematic->graph, choice);
    systematic->first_new_step = RF_MIN(systematic->first_new_step, systematic->log.count);
}

static void skip_illegal(struct rf_node *node, const struct rf_question *question) {
    while (question && rf_node_has_untried(node) &&
           !rf_is_legal(question, ((uint64_t)node->offset + node->tried_count) % node->count))
        node->tried_count++;
}

static uint32_t choose_number(struct systematic *systematic, struct rf_sampler *sampler, uint32_t count,
                              const struct rf_question *question) {
    struct rf_graph *graph = &systematic->graph;
    struct rf_node *node = graph->at;
    if (count == 1 || !arrive(systematic, 0, count)) return 0;
    struct rf_node *open = rf_graph_resume(graph, sampler);
    if (open) return (graph->at = open)->choice;
    if (!node->tried_count && graph->random) node->offset = rf_below(sampler, count);
    skip_illegal(node, question);
    branch(systematic, ((uint64_t)node->offset + node->tried_count++) % count);
    skip_illegal(node, question);
    return graph->at->choice;
}

static size_t pick_within_bounds(struct systematic *systematic, struct rf_sampler *sampler,
                                 struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    bool preempts = rf_index_of(ready, n, running) < n && !rf_gives_way(running);
    uint32_t count = n;
    if (preempts && systematic->preemptions == systematic->preemption_bound) {
        leave_out(systematic, "preemption bound ", systematic->preemption_bound);
        count = 1;
    } else if (count - 1 > systematic->delay_bound - systematic->delays) {
        leave_out(systematic, "delay bound ", systematic->delay_bound);
        count = systematic->delay_bound - systematic->delays + 1;
    }
    uint32_t delays = choose_number(systematic, sampler, count, NULL);
    systematic->delays += delays;
    systematic->preemptions += preempts && delays;
    return rf_after_delays(ready, n, running, delays);
}

static uint32_t one_of(const struct systematic *systematic, struct rf_sampler *sampler, uint64_t threads,
                       uint32_t running) {
    if (!systematic->graph.random && running < RF_MASK_THREADS && threads & bit(running)) return running;
    for (uint64_t skip = systematic->graph.random ? rf_below(sampler, __builtin_popcountll(threads)) : 0; skip; skip--)
        threads &= threads - 1;
    return __builtin_ctzll(threads);
}

static uint32_t choose_thread(struct systematic *systematic, struct rf_sampler *sampler, uint32_t running) {
    struct rf_graph *graph = &systematic->graph;
    struct rf_node *node = graph->at;

    if (!node->wanted) {
        node->tried = systematic->asleep;
        node->wanted = node->tried | bit(one_of(systematic, sampler, node->enabled & ~node->tried, running));
    }
    struct rf_node *child = rf_graph_resume(graph, sampler);
    if (!child) {
        branch(systematic, one_of(systematic, sampler, node->wanted & ~node->tried, running));
        child = graph->at;
        node->tried |= bit(child->choice);
        for (const struct rf_node *elder = child->sibling; elder; elder = elder->sibling)
            child->sleepers |= elder->done || !elder->asks ? bit(elder->choice) : 0;
    }
    for (const struct rf_node *elder = child->sibling; elder; elder = elder->sibling)
        systematic->sleeping[elder->choice] = &elder->footprint;
    systematic->asleep |= child->sleepers;
    return (graph->at = systematic->picked = child)->choice;
}

static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    struct systematic *systematic = self;
    if (!systematic->reduces) return pick_within_bounds(systematic, &search->sampler, ready, n, running);
    systematic->astray |= search->learned || rf_actor_count() > RF_MASK_THREADS;
    uint64_t enabled = 0;
    for (size_t i = 0; i < n; i++) enabled |= bit(ready[i]->id % RF_MASK_THREADS);
    systematic->asleep &= enabled;
    systematic->redundant |= systematic->asleep == enabled;
    if (!arrive(systematic, enabled, 0)) return rf_pick_pos(&search->sampler, ready, n, NULL, NULL);
    return rf_index_of(ready, n, rf_actor_at(choose_thread(systematic, &search->sampler, running->id)));
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    struct systematic *systematic = self;
    if (question->kind == RF_ASK_SCENARIO)
        return rf_scenarios_answer(systematic->scenarios, &search->sampler.rng, question);
    if (systematic->picked)
        systematic->picked->asks = true;
    else if (systematic->step)
        systematic->step->asks = true;
    return choose_number(systematic, &search->sampler, question->count, question);
}

static void wake_dependents(struct systematic *systematic) {
    const struct rf_footprint *footprint = &systematic->log.steps[systematic->log.count].footprint;
    for (uint64_t rest = systematic->asleep; rest; rest &= rest - 1)
        if (rf_dependence(footprint, systematic->sleeping[__builtin_ctzll(rest)]))
            systematic->asleep &= ~bit(__builtin_ctzll(rest));
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    struct systematic *systematic = self;
    const struct rf_op *op = event->op;
    (void)search;
    if (event->is_step && systematic->log.count == systematic->log.capacity)
        stray(systematic, "a depth in steps of ", systematic->log.capacity);
    systematic->astray |= systematic->reduces && rf_actor_count() > RF_MASK_THREADS;
    if (!systematic->reduces || systematic->astray) return;
    if (event->is_step) {
        systematic->step = systematic->picked;
        systematic->picked = NULL;
        if (!systematic->step) {
            systematic->redundant |= !!(systematic->asleep & bit(event->actor->id));
            systematic->asleep = 0;
        }
    }
    rf_step_log_add(&systematic->log, event, systematic->step ? systematic->step->parent : NULL);
    if (systematic->step) rf_footprint_add(&systematic->step->footprint, op, event->is_step);
    wake_dependents(systematic);
}

static void end(void *self, struct rf_search *search, const struct rf_outcome *outcome) {
    struct systematic *systematic = self;
    systematic->running = false;
    bool too_many = systematic->reduces && rf_actor_count() > RF_MASK_THREADS;
    if (too_many || search->learned || rf_may_lead_further(outcome)) {
        systematic->reduces &= !too_many;
        start_again(systematic);
        return;
    }
    if (outcome->steps >= systematic->log.capacity)
        leave_out(systematic, "a depth in steps of ", systematic->log.capacity);
    if (outcome->approximation) leave_out(systematic, outcome->approximation, RF_UNLIMITED);
    if (outcome->ending == RF_ENDED_ABANDONED && !systematic->redundant)
        leave_out(systematic, "an execution that was given up", RF_UNLIMITED);
    if (systematic->reduces && !(systematic->assists && systematic->astray)) reverse_races(systematic, outcome->ending);
    rf_graph_close(&systematic->graph);
    conclude(systematic, search);
}

const struct rf_strategy rf_systematic_strategy = {
    .create = create, .begin = begin, .pick = pick, .answer = answer, .observe = observe, .end = end};
