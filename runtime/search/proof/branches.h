/* branches.h: the graphs that come of one that has been run.
 *
 * An execution adds each step in the default way: it reads the last write, goes last, and answers 0. Every other way is
 * a branch, and so is each *revisit*, in which an earlier read gets the step's write.
 *
 * Invariant: a revisit removes only steps that are as the default would make them again. So exactly one graph leads to
 * each other, and nothing needs to remember what has been explored.
 */
#ifndef RF_SEARCH_PROOF_BRANCHES_H
#define RF_SEARCH_PROOF_BRANCHES_H

#include "search/proof/graph.h"

/* What one execution showed of a vertex. Values may be addresses, so they hold for that execution alone. */
struct rf_vertex_values {
    uint64_t written, expected;
    uint32_t answers; /* that its question has */
    uint8_t barred_by;
    bool may_write; /* it would, given another source */
    bool compares, tries, is_weak;
};

struct rf_branching_room {
    uint16_t ranks[RF_MOST_VERTICES];
    uint16_t shared_from[RF_MOST_VERTICES]; /* how many steps from this one on have a location that others use too */
    struct rf_location_use {
        uint32_t thread;     /* the only one that uses it, or 0 */
        uint32_t mark, top;  /* under that mark: the highest rank among a write's causes */
        uint16_t first_read; /* or 0 */
    } uses[RF_MOST_VERTICES];
};

struct rf_brancher {
    const struct rf_execution_graph *graph;
    const struct rf_vertex_values *values;
    struct rf_graph_room *room;
    struct rf_branching_room *own;
    struct rf_proof_branch *branches;
    size_t count, capacity; /* the first goes on counting when the second is reached */
};

/* Before the others. */
void rf_survey_graph(struct rf_brancher *brancher);

/* For a vertex that was added in the default way, or that lies beyond the graph since it is still waiting. */
void rf_branch_at_new(struct rf_brancher *brancher, uint32_t vertex);

/* For the last vertex of a graph that a branch made. */
void rf_branch_at_given(struct rf_brancher *brancher, uint32_t vertex);

#endif
