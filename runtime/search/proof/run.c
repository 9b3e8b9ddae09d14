/* run.c: picks the threads of a run; see run.h. Any order of adding steps leads to the same graphs in the end. */
#include "search/proof/run.h"

#include <string.h>

bool rf_run_begin(struct rf_run *run) {
    const struct rf_execution_graph *graph = &run->graph;
    if (rf_is_futile(graph, &run->room)) return false;
    run->given_steps = rf_order_graph(graph, run->sequential, run->order, &run->room);
    if (run->given_steps == RF_NONE) return false;
    rf_rank_writes(graph, run->ranks);
    memset(run->is_bound, 0, graph->count);
    memset(run->objects, 0, run->object_count * sizeof *run->objects);
    run->values[graph->count - 1].answers = 0;
    run->threads[0] = (struct rf_run_thread){0};
    run->state = RF_RUN_GOING;
    run->given = graph->count;
    run->waiting = run->steps = run->current = run->object_count = run->joined = 0;
    run->actor = NULL;
    run->in_step = run->any_idle = run->has_twins = false;
    return true;
}

static uint32_t *waiting_site(struct rf_run *run, const struct rf_actor *actor) {
    return &run->waiting_sites[actor->op.place % RF_WAITING_SITES];
}

/* A branch adds one vertex, or a write and the read that it revisits. */
static uint32_t first_changed(const struct rf_run *run) {
    return run->given - (run->graph.at[run->given - 1].flags & RF_VERTEX_REVISITED ? 2 : 1);
}

static void close_step(struct rf_run *run) {
    struct rf_vertex *vertex = &run->graph.at[run->current];
    uint32_t idle_steps = run->actor->idle_steps;
    if (run->in_step) return rf_run_cannot_cover(run, "a step that is taken again");
    if (run->current < first_changed(run)) { /* it stays as it was first seen */
        run->any_idle |= vertex->idle_steps;
    } else if (idle_steps) {
        vertex->idle_steps = idle_steps;
        run->any_idle = true;
        *waiting_site(run, run->actor) = run->actor->op.place >> 32;
        if (rf_is_futile(&run->graph, &run->room)) rf_run_stop(run, RF_RUN_BLOCKED);
    }
}

static size_t find_given(struct rf_run *run, struct rf_actor *const *ready, size_t n) {
    uint32_t thread = run->graph.at[run->order[run->steps]].thread;
    for (size_t i = 0; i < n; i++)
        if (rf_thread_key(ready[i]->name) == thread) return i;
    rf_run_cannot_cover(run, RF_UNREPEATABLE);
    return n;
}

static bool is_idle(const struct rf_run *run, const struct rf_actor *actor) {
    const struct rf_vertex *last = &run->graph.at[run->threads[actor->id].last];
    return last->idle_steps && last->thread == rf_thread_key(actor->name);
}

static void expect_twin_waits(struct rf_run *run, const struct rf_actor *actor) {
    const struct rf_actor *twin = rf_actor_at(actor->twin);
    if (rf_actor_has_ended(twin) || is_idle(run, twin) || twin->op.event != actor->op.event ||
        twin->op.address != actor->op.address)
        rf_run_stop(run, RF_RUN_ASYMMETRIC);
}

/* No thread can go on but by ending the process. One that waits for an object might have had it earlier. */
static void list_waiting(struct rf_run *run, const struct rf_actor *exiting) {
    for (uint32_t id = 0; id < rf_actor_count(); id++) {
        const struct rf_actor *actor = rf_actor_at(id);
        if (actor == exiting || rf_actor_has_ended(actor) || is_idle(run, actor)) continue;
        if (rf_twin_step(run, actor) == RF_NONE)
            expect_twin_waits(run, actor);
        else if (exiting && actor->op.kind == RF_OP_EXIT && actor->exit_status != exiting->exit_status)
            rf_run_cannot_cover(run, "two threads that exit with different statuses");
        else
            rf_add_waiting_step(run, actor);
    }
}

/* The end of the process comes last, and a step at which threads tend to spin comes late. */
static size_t choose_new(struct rf_run *run, struct rf_actor *const *ready, size_t n) {
    enum { LATE = 2 * RF_MOST_PROOF_THREADS, LAST = 2 * LATE, NEVER = 2 * LAST };
    size_t best = n;
    uint32_t least = NEVER;
    for (size_t i = 0; i < n && least; i++) {
        const struct rf_actor *actor = ready[i];
        uint32_t rank = actor->id + 1;
        if (run->actor && actor->id == run->actor->id) rank = 0;
        if (actor->op.kind == RF_OP_EXIT) rank += LAST;
        if (*waiting_site(run, actor) == (uint32_t)(actor->op.place >> 32)) rank += LATE;
        if (rank >= least || (run->any_idle && is_idle(run, actor)) || rf_twin_step(run, actor) == RF_NONE) continue;
        least = rank;
        best = i;
    }
    if (least < LAST) return best;
    for (size_t i = 0; i < n; i++)
        if (!is_idle(run, ready[i]) && rf_twin_step(run, ready[i]) == RF_NONE && ready[i]->op.kind != RF_OP_EXIT)
            rf_run_stop(run, RF_RUN_ASYMMETRIC);
    if (run->any_idle && !rf_idle_threads_are_current(&run->graph, &run->room)) {
        list_waiting(run, NULL);
        rf_run_stop(run, RF_RUN_BLOCKED);
    } else if (best == n) {
        rf_run_stop(run, RF_RUN_SPINNING);
    }
    return best;
}

size_t rf_run_pick(struct rf_run *run, struct rf_actor *const *ready, size_t n) {
    if (run->actor && run->state == RF_RUN_GOING) close_step(run);
    if (run->state != RF_RUN_GOING) return n;
    bool is_given = run->steps < run->given_steps;
    size_t picked = is_given ? find_given(run, ready, n) : choose_new(run, ready, n);
    if (run->state != RF_RUN_GOING) return n;
    const char *obstacle = rf_obstacle_in(run, &ready[picked]->op);
    if (run->graph.count + rf_actor_count() + 2 > RF_MOST_VERTICES) obstacle = "so many steps";
    if (obstacle) {
        rf_run_cannot_cover(run, obstacle);
        return n;
    }
    run->actor = ready[picked];
    run->current = is_given ? run->order[run->steps] : 0;
    run->steps++;
    run->answers = 0;
    run->in_step = true;
    return picked;
}

void rf_run_end(struct rf_run *run) {
    if (run->state != RF_RUN_GOING) return;
    if (run->steps < run->given_steps) rf_run_cannot_cover(run, RF_UNREPEATABLE);
    if (!run->actor || run->actor->op.kind != RF_OP_EXIT)
        rf_run_cannot_cover(run, "such an end of the process");
    else if (run->current >= run->given)
        list_waiting(run, run->actor);
}

void rf_run_branch(const struct rf_run *run, struct rf_brancher *brancher) {
    rf_survey_graph(brancher);
    rf_branch_at_given(brancher, run->given - 1);
    for (uint32_t v = run->given; v < run->graph.count + run->waiting; v++) rf_branch_at_new(brancher, v);
}
