/* search.c: the chooser of a campaign. It hands each execution to a strategy, and keeps the points and the coverage.
 *
 * Invariant: scheduling points are only added, and only at the end of the list, so a plan's count names its set.
 */
#include "search/strategy.h"

#include "base/approximation.h"
#include "base/arena.h"
#include "program/sites.h"
#include "search/archive.h"
#include "search/corpus.h"
#include "search/portfolio.h"
#include "search/scenarios.h"
#include "search/stops.h"
#include "search/strategies/retrace.h"
#include "search/suspects.h"
#include "search/timelines.h"

#include <string.h>

enum { RETRACE_SHARE = 8, MOST_RETRACES = 200, FIRST_FEW = 8 };
enum { MAX_POINTS = 1 << 15, LENT_POINTS = 40, RACE_TRIES = 4, FIRST_GUESS_OF_STEPS = 32 };

static bool lists(const uint64_t *points, uint32_t count, uint64_t site_id) {
    for (uint32_t i = 0; i < count; i++)
        if (points[i] == site_id) return true;
    return false;
}

/* The list starts LENT_POINTS into its memory, and lent points go before it. */
bool rf_search_add_point(struct rf_search *search, uint64_t site_id) {
    if (search->point_count == MAX_POINTS || lists(search->points, search->point_count, site_id)) return false;
    search->points[search->point_count++] = site_id;
    return true;
}

void rf_search_lend_point(struct rf_search *search, uint64_t site_id) {
    struct rf_plan *plan = &search->plan;
    ptrdiff_t lent = search->points - plan->points;
    if (lent == LENT_POINTS || lists(plan->points, plan->point_count, site_id)) return;
    search->points[-lent - 1] = site_id;
    plan->points--;
    plan->point_count++;
}

void rf_search_remember(struct rf_search *search, const struct rf_abstract_schedule *abstract) {
    uint32_t score = 2 * search->steps < search->usual_steps ? 2 : 1;
    if (!rf_corpus_add(search->corpus, abstract, search->catalog.combination, score, &search->sampler.rng)) return;
    if (search->link->publish) search->link->publish(&(struct rf_corpus_entry){.abstract = *abstract});
}

static void receive_entries(struct rf_search *search) {
    struct rf_corpus_entry entry;
    while (search->link->receive && search->link->receive(&entry)) {
        if (entry.point)
            rf_search_add_point(search, entry.point);
        else if (search->corpus)
            rf_corpus_add(search->corpus, &entry.abstract, 0, 1, &search->sampler.rng);
    }
}

static void add_stop_points(struct rf_search *search) {
    for (uint64_t point; (point = rf_next_stop_point(search->stops));) {
        rf_search_add_point(search, RF_CALL_POINT);
        rf_search_add_point(search, point);
    }
}

static bool is_directed(const struct rf_search *search) {
    return search->leader == search->directed || search->leader == search->retrace;
}

static bool is_proving(const struct rf_search *search) { return search->leader == search->proof; }

/* Directed executions go first, but take at most every other turn. */
static bool choose_leader(struct rf_search *search) {
    if (search->proof && rf_search_hand_to(search, search->proof)) return true;
    if (search->link->coverage->exhausted || (search->proof && !search->portfolio && search->link->is_stopping()))
        return false;
    if (search->suspects && !is_directed(search) &&
        (rf_search_hand_to(search, search->retrace) || rf_search_hand_to(search, search->directed)))
        return true;
    if (!search->portfolio) return rf_search_hand_to(search, search->named);
    rf_portfolio_begin(search->portfolio, search);
    return true;
}

static void reset(struct rf_search *search) {
    receive_entries(search);
    if (search->stops) add_stop_points(search);
    search->steps = search->wanted_steps = 0;
    search->chose = false;
    search->learned = 0;
    search->news = (struct rf_news){0};
    search->plan.points = search->points;
    search->plan.point_count = search->point_count;
    search->plan.lockset = search->plan.is_exhaustive = search->plan.picks_always = search->plan.shows_calls = false;
    search->plan.horizon = search->plan.horizon_work = 0;
    rf_step_limit_fit(&search->step_limit, &search->plan);
    rf_catalog_begin(&search->catalog);
    if (search->timelines) rf_timelines_begin(search->timelines);
    if (search->archive) rf_archive_prepare(search->archive, search->point_count);
}

bool rf_search_begin(struct rf_search *search, uint64_t window) {
    struct rf_coverage *coverage = search->link->coverage;
    if (coverage->exhausted) return false;
    search->executions++;
    reset(search);
    /* Giving up pays only if another schedule follows, and need not be covered. */
    if (search->executions >= search->settings->runs || search->settings->strategy == RF_STRATEGY_SYSTEMATIC) {
        search->plan.loop_limit = search->plan.overdue_is_hang ? RF_LAST_LOOP_LIMIT : 0;
        if (!search->plan.overdue_is_hang) search->plan.overdue_after = 0;
    }
    search->usual_steps = search->step_limit.usual_steps ? search->step_limit.usual_steps : FIRST_GUESS_OF_STEPS;
    search->is_window = window;
    if (window) {
        search->usual_steps = window;
        search->plan.max_steps = search->plan.loop_limit = search->plan.overdue_after = 0;
    }
    rf_sampler_begin(&search->sampler, &search->plan, search->usual_steps);
    rf_sampler_fit_window(&search->sampler, &search->plan, search->threads);
    if (!choose_leader(search)) {
        /* A worker that was waiting for a part of the proof knows nothing of the whole. */
        coverage->exhausted |= !search->proof || !search->link->is_stopping();
        return false;
    }
    if (search->archive && !is_directed(search) && !is_proving(search) && search->plan.points == search->points)
        rf_archive_record(search->archive, &search->plan);
    return true;
}

static const struct rf_plan *begin(void *state) {
    struct rf_search *search = state;
    return rf_search_begin(search, 0) ? &search->plan : NULL;
}

void rf_search_begin_pass(struct rf_search *search) {
    reset(search);
    search->plan.max_steps = search->plan.loop_limit = 0;
    search->leader = &rf_pos_strategy;
    rf_scenarios_begin(search->sampler.scenarios);
}

static bool is_recording(const struct rf_search *search) { return search->archive && search->archive->recording; }

static size_t pick_thread(void *state, struct rf_actor *const *ready, size_t n, const struct rf_actor *running) {
    struct rf_search *search = state;
    search->chose = true;
    if (RF_UNLIKELY(search->stops) && !rf_gives_way(running) && !rf_is_stop(search->stops, running->op.site)) {
        size_t stay = rf_index_of(ready, n, running);
        if (stay < n) return stay;
    }
    if (is_recording(search)) search->news.states += rf_archive_visit(search->archive);
    size_t picked = search->leader->pick(search->leader->self, search, ready, n, running);
    if (is_recording(search)) rf_archive_note_pick(search->archive, ready[picked]);
    if (ready[picked] != running && !rf_actor_has_ended(running))
        rf_search_cover_calls(search, running->context, ready[picked]->context);
    return picked;
}

static uint32_t answer(void *state, const struct rf_question *question) {
    struct rf_search *search = state;
    const struct rf_strategy *leader = search->leader;
    search->chose = true;
    uint32_t chosen =
        leader->answer ? leader->answer(leader->self, search, question) : rf_sampler_answer(&search->sampler, question);
    if (is_recording(search)) rf_archive_note(search->archive, chosen);
    if (search->timelines) rf_timelines_note_answer(search->timelines, question, chosen);
    return chosen;
}

static void observe(void *state, const struct rf_event *event) {
    struct rf_search *search = state;
    if (search->timelines) rf_timelines_observe(search->timelines, event);
    if (event->is_step) {
        search->steps++;
        enum rf_novelty novelty = rf_catalog_observe(&search->catalog, event);
        if (RF_UNLIKELY(novelty) && search->timelines)
            rf_timelines_note_progress(search->timelines, novelty == RF_NOVEL_EVENT ? RF_NEW_CODE : RF_NEW_PAIR,
                                       &search->sampler.rng);
        if (is_recording(search)) rf_archive_observe(search->archive, event);
        bool locks = event->op->kind == RF_OP_LOCK || event->op->kind == RF_OP_READ_LOCK;
        if (locks && event->actor->held_count && search->suspects) rf_suspect_lock_order(search->suspects, event);
    }
    if (search->leader->observe) search->leader->observe(search->leader->self, search, event);
}

static void enter(void *state, const struct rf_actor *actor, uint64_t caller, uint64_t context) {
    struct rf_search *search = state;
    if (search->leader->enter) search->leader->enter(search->leader->self, search, actor, caller, context);
}

static void learn(void *state, uint64_t site_id) {
    struct rf_search *search = state;
    if (search->leader->learn) search->leader->learn(search->leader->self, site_id);
    if (search->point_count == MAX_POINTS) rf_approximate("the number of scheduling points");
    if (!rf_search_add_point(search, site_id)) return;
    if (!search->learned++) search->learned_at = search->steps;
    if (search->link->publish) search->link->publish(&(struct rf_corpus_entry){.point = site_id});
}

static void suspect(void *state, const struct rf_access_pair *pair) {
    struct rf_search *search = state;
    if (search->suspects) rf_suspect_race(search->suspects, pair, RACE_TRIES);
}

static uint32_t merge_edges(uint8_t *known, const uint8_t *taken, size_t count) {
    uint8_t any = 0;
    for (size_t i = 0; i < count; i++) any |= taken[i] & ~known[i];
    uint32_t found = 0;
    for (size_t i = 0; any && i < count; i++) {
        found += taken[i] && !known[i];
        known[i] |= taken[i];
    }
    return found;
}

static void measure(struct rf_search *search) {
    struct rf_news *news = &search->news;
    struct rf_coverage *coverage = search->link->coverage;
    size_t offset = 0;
    for (uint32_t i = 0; i < rf_sites.module_count; i++) {
        const struct rf_module *module = rf_sites.modules[i];
        if (!module) continue;
        size_t count = RF_MIN(module->edge_count, search->edge_capacity - offset);
        news->edges += merge_edges(search->edges + offset, module->edges, count);
        offset += count;
    }
    news->pairs = search->catalog.pair_count - search->catalog.first_new_pair;
    news->class = !rf_counter_map_count(&search->classes, rf_mix(search->catalog.class));
    coverage->pairs = search->catalog.reads_from_count;
    coverage->classes = search->classes.count + search->classes_elsewhere;
    coverage->call_pairs = search->call_pairs.count;
    coverage->edges += news->edges;
    if (news->pairs || news->edges || news->call_pairs || news->class) coverage->last_new = search->executions;
}

/* What another strategy found first becomes a schedule for the reads-from fuzzer to start from. */
static void feed_corpus(struct rf_search *search) {
    rf_corpus_count(search->corpus, search->catalog.combination);
    if (!search->leader->feeds_corpus && (search->news.pairs || search->news.edges) && search->executions > 1) {
        struct rf_abstract_schedule abstract;
        rf_catalog_describe(&search->catalog, search->news.pairs, &abstract);
        rf_search_remember(search, &abstract);
    }
}

void rf_search_end_pass(struct rf_search *search, const struct rf_outcome *outcome) {
    measure(search);
    if (!outcome->cut && !outcome->schedule->hurried) rf_step_limit_update(&search->step_limit, &search->plan, outcome);
}

void rf_search_end(struct rf_search *search, const struct rf_outcome *outcome) {
    measure(search);
    search->threads = rf_actor_count();
    if (search->proof) search->work += rf_cost_of(search, outcome);
    if (!search->is_window && !outcome->cut && !(is_proving(search) && outcome->dropped))
        rf_step_limit_update(&search->step_limit, &search->plan, outcome);
    if (search->news.pairs || search->news.edges) rf_scenarios_reward(search->sampler.scenarios, &search->sampler.rng);
    if (search->executions <= FIRST_FEW) rf_catalog_note_observers(&search->catalog);
    if (search->corpus) feed_corpus(search);
    if (search->leader->end) search->leader->end(search->leader->self, search, outcome);
    if (search->timelines) search->news.nearer = rf_timelines_end(search);
    if (search->corpus) search->link->coverage->corpus = rf_corpus_size(search->corpus);
    if (search->portfolio && !is_directed(search) && !is_proving(search)) rf_portfolio_end(search->portfolio, search);
    /* The longer a race took to show, the more it is worth going back for. */
    if (search->suspects && search->learned && !is_proving(search) && search->executions > RETRACE_SHARE)
        rf_retrace_offer(search->retrace, outcome->schedule, search->learned_at,
                         &search->points[search->point_count - search->learned], search->learned,
                         RF_MIN(search->executions / RETRACE_SHARE, (uint64_t)MOST_RETRACES));
    if (outcome->ending == RF_ENDED_IN_FINDING)
        rf_catalog_describe(&search->catalog, false, &outcome->schedule->abstract);
    if (!search->chose && !search->learned && !is_proving(search) && !outcome->approximation && !search->plan.lockset &&
        outcome->ending != RF_ENDED_ABANDONED && !rf_may_lead_further(outcome))
        search->link->coverage->exhausted = search->link->coverage->complete = true;
}

static void end(void *state, const struct rf_outcome *outcome) { rf_search_end(state, outcome); }

static void finish(void *state) {
    const struct rf_strategy *proof = ((struct rf_search *)state)->proof;
    if (proof) proof->finish(proof->self);
}

static const struct rf_chooser hooks = {.begin = begin,
                                        .pick_thread = pick_thread,
                                        .answer = answer,
                                        .observe = observe,
                                        .enter = enter,
                                        .learn = learn,
                                        .suspect = suspect,
                                        .end = end,
                                        .finish = finish};

struct rf_chooser rf_search_chooser(struct rf_search *search, const struct rf_plan *(*begin)(void *search),
                                    void (*pause)(void *search, const struct rf_pause *pause),
                                    void (*end)(void *search, const struct rf_outcome *outcome)) {
    struct rf_chooser chooser = rf_chooser_with(hooks, search);
    chooser.begin = begin;
    chooser.pause = pause;
    chooser.end = end;
    return chooser;
}

static const struct rf_strategy *const named_strategies[RF_STRATEGY_COUNT] = {
    [RF_STRATEGY_RF] = &rf_reads_from_strategy,
    [RF_STRATEGY_POS] = &rf_pos_strategy,
    [RF_STRATEGY_PCT] = &rf_pct_strategy,
    [RF_STRATEGY_RANDOM] = &rf_random_strategy,
    [RF_STRATEGY_QLEARN] = &rf_qlearn_strategy,
    [RF_STRATEGY_DIGEST] = &rf_digest_strategy,
    [RF_STRATEGY_SPEED] = &rf_speed_strategy,
    [RF_STRATEGY_CALLPAIR] = &rf_callpair_strategy,
    [RF_STRATEGY_SYSTEMATIC] = &rf_systematic_strategy,
    [RF_STRATEGY_SITES] = &rf_event_ranks_strategy,
    [RF_STRATEGY_FRONTIER] = &rf_frontier_strategy,
    [RF_STRATEGY_STALL] = &rf_stall_strategy,
    [RF_STRATEGY_REVERSE] = &rf_reverse_strategy,
    [RF_STRATEGY_CONVERGE] = &rf_converge_strategy,
    [RF_STRATEGY_SOLVE] = &rf_solve_strategy,
    [RF_STRATEGY_INTERACTIVE] = &rf_interactive_strategy,
};

/* A strategy named by hand runs alone, unless races must be witnessed to count. */
static bool wants_directed(const struct rf_settings *settings) {
    enum rf_strategy_kind kind = settings->strategy;
    if (kind == RF_STRATEGY_SYSTEMATIC || kind == RF_STRATEGY_INTERACTIVE) return false;
    return kind == RF_STRATEGY_AUTO || kind == RF_STRATEGY_CALLPAIR || settings->races == RF_RACES_WITNESSED;
}

struct rf_chooser rf_search_create(const struct rf_settings *settings, const struct rf_search_link *link) {
    size_t bytes = rf_search_memory(settings);
    struct rf_search *search = rf_keep(sizeof *search);
    search->settings = settings;
    search->link = link;
    search->sampler.rng = rf_mix(settings->seed);
    search->sampler.scenarios = rf_keep(sizeof *search->sampler.scenarios);
    search->points = (uint64_t *)rf_keep((LENT_POINTS + MAX_POINTS) * sizeof *search->points) + LENT_POINTS;
    search->edge_capacity = bytes / 64;
    search->edges = rf_keep(search->edge_capacity);
    rf_catalog_init(&search->catalog, bytes / 8);
    rf_counter_map_init(&search->classes, bytes / 8);
    rf_counter_map_init(&search->call_pairs, bytes / 64);
    if (*settings->stop_at) search->stops = rf_stops_create(settings->stop_at);
    if (settings->faults)
        rf_counter_map_init(search->sampler.injector.tries = rf_keep(sizeof(struct rf_counter_map)), bytes / 128);
    if (wants_directed(settings)) {
        search->directed = rf_strategy_create(&rf_directed_strategy, search, bytes / 256);
        search->retrace = rf_strategy_create(&rf_retrace_strategy, search, 0);
    }
    if (link->proof && rf_wants_proof(settings))
        search->proof = rf_strategy_create(&rf_proof_strategy, search, bytes / 8);
    if (settings->strategy == RF_STRATEGY_AUTO)
        search->portfolio = rf_portfolio_create(search, bytes / 2);
    else
        search->named = rf_strategy_create(named_strategies[settings->strategy], search, bytes / 2);
    return rf_chooser_with(hooks, search);
}
