/* proof.c: runs each execution graph of a program once.
 *
 * Invariant: every graph that has not run comes of one on some worker's agenda. A graph leaves the agenda only once it
 * has run and its branches are there. If a run meets what no graph covers, the proof is off, and other strategies go
 * on.
 */
#include "sched/execution.h"
#include "search/proof/budget.h"
#include "search/proof/part.h"
#include "search/proof/run.h"

enum { MOST_BRANCHES = 1 << 16, FAIR_AFTER = 1 };

struct proof {
    struct rf_proof_part part;
    struct rf_proof_budget budget;
    bool assists; /* it is one strategy of `auto` */

    struct rf_agenda_frame *frame; /* whose first branch is running, or null */
    bool runs_on;                  /* beyond its graph */
    struct rf_run run;
    struct rf_branching_room branching_room;
    struct rf_proof_branch branches[MOST_BRANCHES];
    struct rf_vertex vertices[RF_MOST_VERTICES];
};

static void *create(struct rf_search *search, size_t bytes) {
    const struct rf_settings *settings = search->settings;
    struct proof *proof = rf_keep(sizeof *proof);
    rf_part_init(&proof->part, search->link, bytes - RF_MIN(sizeof *proof, bytes / 2));
    proof->assists = settings->strategy == RF_STRATEGY_AUTO;
    proof->part.report.fits = !proof->assists;
    proof->part.estimate.rng = proof->assists || settings->traversal == RF_TRAVERSE_RANDOM ? settings->seed : 0;
    proof->run.graph.at = proof->vertices;
    proof->run.sequential = settings->model == RF_MODEL_SC;
    return proof;
}

/* Makes the next graph ready to run, and passes over those that need no execution. */
static bool prepare(struct proof *proof) {
    struct rf_proof_part *part = &proof->part;
    while (part->agenda.top) {
        struct rf_agenda_frame *frame = rf_choose_branch(&part->estimate, &part->agenda);
        rf_derive_first(&proof->run.graph, frame, &proof->run.room);
        if (rf_run_begin(&proof->run)) return (proof->frame = frame);
        struct rf_proof_branch branch = *rf_first_branch(frame);
        rf_agenda_pop(&part->agenda, frame);
        rf_note_branch_done(&part->estimate, branch, false, NULL);
    }
    return false;
}

static bool takes_turn(struct proof *proof, const struct rf_search *search) {
    struct rf_proof_part *part = &proof->part;
    if (!proof->assists) return true;
    bool takes = rf_is_turn_of_proof(&proof->budget, search, rf_remaining(&part->estimate, &part->agenda));
    part->report.fits = proof->budget.fits;
    return takes;
}

static bool begin(void *self, struct rf_search *search) {
    struct proof *proof = self;
    struct rf_proof_part *part = &proof->part;
    if (part->state != RF_PROOF_GOING || (proof->assists && !rf_may_try_proof(search))) return false;
    if (proof->frame) rf_part_give_up(part, "an execution that was killed");
    do {
        rf_part_attend(part, !proof->assists);
        if (part->state != RF_PROOF_GOING || !part->agenda.top || !takes_turn(proof, search)) return false;
    } while (!prepare(proof));
    proof->runs_on = false;
    search->plan.points = part->points;
    search->plan.point_count = part->point_count;
    search->plan.is_exhaustive = search->plan.picks_always = true;
    search->plan.patience = search->plan.window = 0;
    search->plan.seed = search->plan.max_steps = search->plan.fair_after = 0;
    return true;
}

/* Threads that spin for ever are left to the scheduler, which proves that. So is the last execution, if a verdict
 * needs one that ends. */
static size_t pick(void *self, struct rf_search *search, struct rf_actor *const *ready, size_t n,
                   const struct rf_actor *running) {
    struct proof *proof = self;
    (void)running;
    size_t picked = rf_run_pick(&proof->run, ready, n);
    if (picked < n) return picked;
    bool is_needed = search->executions >= search->settings->runs && !search->step_limit.any_passed;
    if (proof->run.state != RF_RUN_SPINNING && !is_needed) rf_abandon();
    proof->runs_on = true;
    search->plan.fair_after = FAIR_AFTER;
    return 0;
}

static uint32_t answer(void *self, struct rf_search *search, const struct rf_question *question) {
    (void)search;
    return rf_run_answer(&((struct proof *)self)->run, question);
}

static void observe(void *self, struct rf_search *search, const struct rf_event *event) {
    (void)search;
    rf_run_observe(&((struct proof *)self)->run, event);
}

static void learn(void *self, uint64_t point) { rf_part_learn(&((struct proof *)self)->part, point); }

/* Null if the run's branches are all that comes of it. */
static const char *obstacle_in(struct rf_run *run, const struct rf_outcome *outcome) {
    if (outcome->ending == RF_ENDED_NORMALLY) rf_run_end(run);
    if (run->state == RF_RUN_UNCOVERED) return run->uncovered;
    if (outcome->obstacle) return outcome->obstacle;
    if (run->state == RF_RUN_SPINNING) return "a spin loop that ends by itself";
    return outcome->ending == RF_ENDED_ABANDONED && !outcome->dropped ? "an execution that was given up" : NULL;
}

static void replace_by_branches(struct proof *proof, struct rf_agenda_frame *frame) {
    struct rf_proof_part *part = &proof->part;
    struct rf_run *run = &proof->run;
    struct rf_brancher brancher = {
        &run->graph, run->values, &run->room, &proof->branching_room, proof->branches, .capacity = MOST_BRANCHES};
    rf_run_branch(run, &brancher);
    struct rf_proof_branch branch = *rf_first_branch(frame);
    rf_agenda_pop(&part->agenda, frame);
    if (brancher.count > MOST_BRANCHES)
        rf_part_give_up(part, "so many choices in one execution");
    else if (!rf_agenda_push(&part->agenda, &run->graph, run->waiting, proof->branches, brancher.count))
        rf_part_give_up(part, "more choices than --search-memory holds");
    else
        rf_note_branch_done(&part->estimate, branch, true, brancher.count ? part->agenda.top : NULL);
}

static void end(void *self, struct rf_search *search, const struct rf_outcome *outcome) {
    struct proof *proof = self;
    struct rf_proof_part *part = &proof->part;
    struct rf_agenda_frame *frame = proof->frame;
    proof->frame = NULL;
    proof->budget.executions++;
    proof->budget.work += rf_cost_of(search, outcome);
    if (outcome->ending == RF_ENDED_IN_FINDING) return rf_part_give_up(part, "an execution that fails");
    bool is_broken_off = outcome->ending == RF_ENDED_ABANDONED && !outcome->dropped && search->link->is_stopping();
    if (proof->run.state == RF_RUN_ASYMMETRIC) rf_part_learn(part, RF_DISTINCT_THREADS_POINT);
    if (part->report.learned.count || is_broken_off) return;
    const char *obstacle = obstacle_in(&proof->run, outcome);
    if (obstacle) return rf_part_give_up(part, obstacle);
    if (proof->runs_on) return;
    if (proof->assists && outcome->approximation) return rf_part_give_up(part, outcome->approximation);
    replace_by_branches(proof, frame);
    part->report.has_twins |= proof->run.has_twins;
    rf_part_count(part, outcome, proof->run.state != RF_RUN_GOING);
}

/* What is left may all be passed over. */
static void finish(void *self) {
    struct proof *proof = self;
    struct rf_proof_part *part = &proof->part;
    if (part->state != RF_PROOF_GOING || !part->round) return;
    if (!*part->report.obstacle) prepare(proof);
    rf_part_report(part, false);
}

const struct rf_strategy rf_proof_strategy = {.create = create,
                                              .begin = begin,
                                              .pick = pick,
                                              .answer = answer,
                                              .observe = observe,
                                              .learn = learn,
                                              .end = end,
                                              .finish = finish};
