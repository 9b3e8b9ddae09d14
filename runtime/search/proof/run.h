/* run.h: one execution of a proof. It runs the steps of a graph, and then adds to it until no thread can go on.
 *
 * Invariant: each step is compared with its vertex, and each operation is of a kind that a graph is known to cover.
 * Anything else ends the run as RF_RUN_UNCOVERED.
 */
#ifndef RF_SEARCH_PROOF_RUN_H
#define RF_SEARCH_PROOF_RUN_H

#include "sched/chooser.h"
#include "search/proof/branches.h"

enum { RF_MOST_PROOF_THREADS = 1024, RF_MOST_NUMBERS = 1 << 17, RF_WAITING_SITES = 256 };

enum rf_run_phase {
    RF_RUN_GOING,
    RF_RUN_REFUSED,    /* by the memory model */
    RF_RUN_BLOCKED,    /* a thread is idle, and another graph has it see more */
    RF_RUN_SPINNING,   /* all are idle or wait, and there is nothing more to see */
    RF_RUN_ASYMMETRIC, /* twins have not done the same */
    RF_RUN_UNCOVERED,
};

struct rf_run {
    struct rf_execution_graph graph;
    struct rf_graph_room room;
    bool sequential;
    enum rf_run_phase state;
    const char *uncovered; /* what it was */

    uint32_t given;   /* the count of the graph as it came */
    uint32_t waiting; /* steps that lie beyond the graph, since they were never taken */
    uint32_t steps, given_steps;
    uint32_t current;             /* the vertex of the latest step, or 0 while a new one has yet to be seen */
    const struct rf_actor *actor; /* that took it */
    uint32_t answers;             /* of its question */
    bool in_step, any_idle, has_twins;
    uint32_t joined;                  /* threads */
    uint16_t order[RF_MOST_VERTICES]; /* of the steps */
    uint16_t ranks[RF_MOST_VERTICES]; /* of the given writes */
    struct rf_vertex_values values[RF_MOST_VERTICES];
    bool is_bound[RF_MOST_VERTICES]; /* a given location, to an object */

    struct rf_run_thread {
        uint16_t last, first;
        uint16_t mirror; /* its twin's vertex for `last`, or 0 before its first step */
        bool fenced;
        bool is_like_twin; /* all of its steps have only looked, and have seen what the twin's did */
    } threads[RF_MOST_PROOF_THREADS];
    uint16_t next_in_thread[RF_MOST_VERTICES];
    uint16_t of_operation[RF_MOST_NUMBERS];
    struct rf_run_object {
        uint16_t location, last_write;
        uint16_t released_in; /* the latest step in which it was changed by an operation that is no step */
        uint8_t uses;
    } objects[RF_MOST_NUMBERS];
    uint32_t object_count;
    uint32_t waiting_sites[RF_WAITING_SITES]; /* at which threads have gone idle, in any run */
};

/* Prepares to run `graph`; false if it is inconsistent or futile. */
bool rf_run_begin(struct rf_run *run);

/* The chooser's hooks. The first returns n once the state is no longer RF_RUN_GOING. */
size_t rf_run_pick(struct rf_run *run, struct rf_actor *const *ready, size_t n);
uint32_t rf_run_answer(struct rf_run *run, const struct rf_question *question);
void rf_run_observe(struct rf_run *run, const struct rf_event *event);

/* After the process has ended. */
void rf_run_end(struct rf_run *run);

/* Lists the branches of a run that went to its end, was refused or was blocked. */
void rf_run_branch(const struct rf_run *run, struct rf_brancher *brancher);

/* For run.c and steps.c. */
static inline void rf_run_stop(struct rf_run *run, enum rf_run_phase state) {
    if (run->state == RF_RUN_GOING) run->state = state;
}
static inline void rf_run_cannot_cover(struct rf_run *run, const char *what) {
    if (run->state == RF_RUN_GOING) run->uncovered = what;
    rf_run_stop(run, RF_RUN_UNCOVERED);
}
#define RF_UNREPEATABLE "a program that does not repeat itself"

/* The step that the thread's next one must come after for the sake of symmetry; 0 if there is none, and RF_NONE if it
 * has yet to be taken. */
static inline uint32_t rf_twin_step(const struct rf_run *run, const struct rf_actor *actor) {
    const struct rf_run_thread *thread = &run->threads[actor->id];
    if (!thread->is_like_twin) return 0;
    uint32_t step = thread->mirror ? run->next_in_thread[thread->mirror] : run->threads[actor->twin].first;
    return step ? step : RF_NONE;
}

/* steps.c. Null if a graph covers a step, and else what it is. */
const char *rf_obstacle_in(const struct rf_run *run, const struct rf_op *op);

/* Puts the step that a thread waits for beyond the graph. */
void rf_add_waiting_step(struct rf_run *run, const struct rf_actor *actor);

#endif
