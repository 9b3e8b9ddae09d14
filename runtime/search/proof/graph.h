/* graph.h: an execution graph, after Kokologiannakis, Marmanis, Gladstein and Vafeiadis, "Truly Stateless, Optimal
 * Dynamic Partial Order Reduction". It stands for all executions with the same reads-from and modification order.
 *
 * A vertex is a step, with whatever follows it up to the next. A synchronization object or a resource is a location
 * whose operations run in modification order.
 *
 * Invariant: vertices lie in the order in which they were added, each after all that it depends on. A graph holds no
 * address and no value, so it means the same in every execution and every process.
 */
#ifndef RF_SEARCH_PROOF_GRAPH_H
#define RF_SEARCH_PROOF_GRAPH_H

#include "protocol/finding.h"

enum { RF_MOST_VERTICES = 20000 };

enum rf_vertex_flag {
    RF_VERTEX_INITIAL = 1, /* no step, but a location and its first value */
    RF_VERTEX_READS = 2,
    RF_VERTEX_WRITES = 4,
    RF_VERTEX_UPDATES = RF_VERTEX_READS | RF_VERTEX_WRITES,
    RF_VERTEX_ATOMIC = 8,
    RF_VERTEX_NEWEST = 16,  /* it must run before any write that follows its source */
    RF_VERTEX_CHANGES = 32, /* what it writes may differ from what was there */
    RF_VERTEX_SPURIOUS = 64,
    RF_VERTEX_FENCED = 128,   /* a seq_cst fence comes just before it */
    RF_VERTEX_ACQUIRES = 256, /* its enabler happens before it */
    RF_VERTEX_EXITS = 512,

    /* How it came to be as it is: */
    RF_VERTEX_PINNED = 2048,    /* by a choice other than the default, so no revisit may remove it */
    RF_VERTEX_REVISITED = 4096, /* its source came after it, and now lies just before it */
    RF_VERTEX_OPEN = 8192,      /* ... and it has not run since, so it is unknown whether it writes */
};

/* Vertices refer to others by index, and 0 is none. */
struct rf_vertex {
    uint32_t thread;  /* see rf_thread_key */
    uint32_t answer;  /* to its question, if it has one */
    uint32_t evicted; /* the thread whose operation on the object it has revisited, which must now come later */
    uint16_t check;   /* a hash of what it does */
    uint16_t flags;
    uint16_t previous; /* in its thread, or the step that created that */
    uint16_t enabler;  /* the step that ended what it waited for */
    uint16_t twin;     /* the same step of an identical thread, which has seen the same so far and goes first */
    uint16_t location, source;
    uint16_t floor; /* the oldest write that happens-before lets it read or follow */
    uint16_t later; /* the next write in modification order */
    uint8_t order, failure_order;
    uint8_t bars;       /* see rf_facts */
    uint8_t idle_steps; /* see rf_actor; its thread then takes no more */
};

struct rf_execution_graph {
    struct rf_vertex *at;
    uint32_t count; /* with the unused first */
    uint32_t reuse; /* the answer to RF_ASK_REUSE */
};

static inline uint32_t rf_thread_key(uint64_t name) { return (uint32_t)(name ^ name >> 32) | 1; }
static inline bool rf_is_update(const struct rf_vertex *v) {
    return (v->flags & RF_VERTEX_UPDATES) == RF_VERTEX_UPDATES;
}

/* The write that stands for a vertex in modification order: itself, or the one that it reads. */
static inline uint32_t rf_position_of(const struct rf_vertex *at, uint32_t v) {
    return at[v].flags & RF_VERTEX_WRITES ? v : at[v].source;
}

/* Marks what a vertex directly depends on. */
static inline void rf_mark_causes(const struct rf_vertex *v, uint32_t *marks, uint32_t mark) {
    marks[v->previous] = marks[v->enabler] = marks[v->twin] = marks[v->source] = marks[v->location] = marks[v->floor] =
        mark;
}

/* How to get from a graph to another: keep what came before a vertex, and add that vertex in another way. */
struct rf_proof_branch {
    uint16_t vertex;
    uint16_t after;      /* the write that it is to read or follow */
    uint16_t enabler;    /* that it then has */
    uint16_t revisited;  /* unless 0, the read that is to read from it; all since then that it does not need goes */
    uint16_t open_steps; /* how many steps on shared locations it does not keep */
    enum rf_branch_kind { RF_BRANCH_READS, RF_BRANCH_WRITES, RF_BRANCH_FAILS_SPURIOUSLY, RF_BRANCH_NEXT_ANSWER } kind;
};

/* Memory to work in, with an element for each vertex. */
struct rf_graph_room {
    uint32_t marks[RF_MOST_VERTICES], mark; /* a new mark unmarks all */
    uint16_t numbers[4][RF_MOST_VERTICES];
    uint8_t bits[3][RF_MOST_VERTICES];
};
uint32_t rf_new_mark(struct rf_graph_room *room);

/* The branch's vertex may lie beyond the parent's count, as a step that was never taken. */
void rf_derive_graph(struct rf_execution_graph *child, const struct rf_execution_graph *parent,
                     const struct rf_proof_branch *branch, struct rf_graph_room *room);

/* Numbers each location's writes in modification order, by twos. */
void rf_rank_writes(const struct rf_execution_graph *graph, uint16_t *ranks);

/* order.c. Lists the steps in an order in which they can run, with few stale reads, and returns their number. Returns
 * RF_NONE if the memory model forbids the graph, though not for every such graph: the model has the last word. */
uint32_t rf_order_graph(const struct rf_execution_graph *graph, bool sequential, uint16_t *order,
                        struct rf_graph_room *room);

/* waiting.c. Whether some thread has gone idle on a write that is out of date, in this graph and in all that come of
 * it; and whether every idle thread has seen all there is to see. */
bool rf_is_futile(const struct rf_execution_graph *graph, struct rf_graph_room *room);
bool rf_idle_threads_are_current(const struct rf_execution_graph *graph, struct rf_graph_room *room);

#endif
