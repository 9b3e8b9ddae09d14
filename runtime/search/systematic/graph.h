/* graph.h: the scheduling graph of Kliber and Parizek, "Locating Concurrency Errors in Windows .NET Applications by
 * Fuzzing over Thread Schedules": a tree with a node for each choice.
 *
 * Invariant: an execution walks from the root through open nodes to one that did not exist, so none is repeated. A
 * node is done when its options are all tried and its children done; their memory is then used again.
 */
#ifndef RF_SEARCH_SYSTEMATIC_GRAPH_H
#define RF_SEARCH_SYSTEMATIC_GRAPH_H

#include "search/sampling.h"
#include "search/systematic/footprint.h"

struct rf_node {
    struct rf_node *parent, *child, *sibling; /* the youngest child, and the next elder sibling */
    uint32_t choice;                          /* that led here */
    bool done;
    bool asks; /* the step that led here has a question, so its footprint is whole only once this node is done */

    /* The options are threads, as masks by id, or else the numbers below `count`, tried from `offset` on. */
    uint64_t enabled, wanted, tried;
    uint32_t count, offset, tried_count;

    uint64_t sleepers; /* the elder siblings whose steps need not come first below this node */
    struct rf_footprint footprint;
};

struct rf_graph {
    struct rf_node *nodes, *spare;
    struct rf_node *at; /* where the execution is; nodes[0] is the root */
    size_t capacity, touched, live;
    bool random;
};

void rf_graph_init(struct rf_graph *graph, size_t bytes, bool random);
void rf_graph_clear(struct rf_graph *graph);

static inline bool rf_graph_is_full(const struct rf_graph *graph) { return graph->live == graph->capacity; }

static inline bool rf_node_has_untried(const struct rf_node *node) {
    return node->wanted & ~node->tried || node->tried_count < node->count;
}

/* The open child to go on with, or null if it is the turn of an untried option. */
struct rf_node *rf_graph_resume(const struct rf_graph *graph, struct rf_sampler *sampler);

/* Adds a child to the current node, and moves to it. The graph is not full. */
struct rf_node *rf_graph_branch(struct rf_graph *graph, uint32_t choice);

/* Marks the current node done, and every ancestor that this finishes, and moves to the root. */
void rf_graph_close(struct rf_graph *graph);

#endif
