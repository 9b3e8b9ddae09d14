/* graph.c: see graph.h.
 *
 * Invariant: a node that is done has no children.
 */
#include "search/systematic/graph.h"

#include "base/arena.h"

void rf_graph_init(struct rf_graph *graph, size_t bytes, bool random) {
    graph->capacity = bytes / sizeof *graph->nodes + 1;
    graph->nodes = rf_keep(graph->capacity * sizeof *graph->nodes);
    graph->random = random;
    rf_graph_clear(graph);
}

void rf_graph_clear(struct rf_graph *graph) {
    graph->nodes[0] = (struct rf_node){0};
    graph->at = graph->nodes;
    graph->spare = NULL;
    graph->touched = graph->live = 1;
}

/* Depth first needs little memory, so a random traversal falls back on it. */
struct rf_node *rf_graph_resume(const struct rf_graph *graph, struct rf_sampler *sampler) {
    bool random = graph->random && graph->live < graph->capacity / 2;
    const struct rf_node *node = graph->at;
    uint64_t seen = __builtin_popcountll(node->wanted & ~node->tried) + (uint64_t)(node->count - node->tried_count);
    struct rf_node *chosen = NULL;
    for (struct rf_node *child = node->child; child; child = child->sibling) {
        if (child->done) continue;
        if (!random) return child;
        if (rf_one_in(sampler, ++seen)) chosen = child;
    }
    return chosen;
}

struct rf_node *rf_graph_branch(struct rf_graph *graph, uint32_t choice) {
    struct rf_node *node = graph->spare ? graph->spare : &graph->nodes[graph->touched++];
    if (graph->spare) graph->spare = node->sibling;
    graph->live++;
    *node = (struct rf_node){.parent = graph->at, .sibling = graph->at->child, .choice = choice};
    return graph->at = graph->at->child = node;
}

/* Frees the children that are done, or with `all` the whole subtree. */
static void prune(struct rf_graph *graph, struct rf_node *node, bool all) {
    for (struct rf_node **link = &node->child, *child; (child = *link);) {
        if (!all && !child->done) {
            link = &child->sibling;
        } else if (child->child) { /* hoists a grandchild, to need no recursion */
            *link = child->child;
            child->child = (*link)->sibling;
            (*link)->sibling = child;
        } else {
            *link = child->sibling;
            child->sibling = graph->spare;
            graph->spare = child;
            graph->live--;
        }
    }
}

static bool is_open(const struct rf_node *node) {
    for (const struct rf_node *child = node->child; child; child = child->sibling)
        if (!child->done) return true;
    return rf_node_has_untried(node);
}

void rf_graph_close(struct rf_graph *graph) {
    struct rf_node *node = graph->at;
    do {
        prune(graph, node, true);
        node->done = true;
        node = node->parent;
    } while (node && !is_open(node));
    /* Only among threads do siblings need each other's footprints. */
    if (node && !node->enabled) prune(graph, node, false);
    graph->at = graph->nodes;
}
