/* reversal.h: finds the other orders of an execution that matter, by the source sets of Abdulla, Aronis, Jonsson and
 * Sagonas, "Optimal Dynamic Partial Order Reduction".
 *
 * Invariant: for every two steps that race, the node before the first comes to want a thread that begins an execution
 * in which the second goes first. A step that can block races with every earlier step that it depends on, since the
 * latest may be the very one that let it through.
 */
#ifndef RF_SEARCH_SYSTEMATIC_REVERSAL_H
#define RF_SEARCH_SYSTEMATIC_REVERSAL_H

#include "search/systematic/graph.h"

enum { RF_MASK_THREADS = 64 };

struct rf_logged_step {
    struct rf_footprint footprint;
    struct rf_node *node; /* at which its thread was picked; null if there was no other */
    uint16_t previous;    /* of the same thread */
    uint8_t thread;
    bool may_block;
};

/* Steps are numbered from 1. */
struct rf_step_log {
    struct rf_logged_step *steps;
    uint16_t *clocks; /* for each step, the latest step of each thread that happens before it */
    uint32_t count, capacity, threads;
    uint16_t created_by[RF_MASK_THREADS], latest[RF_MASK_THREADS];
};

void rf_step_log_init(struct rf_step_log *log, size_t bytes);
void rf_step_log_clear(struct rf_step_log *log);

/* The log has room, and the thread's id fits a mask. `node` goes with a step. */
void rf_step_log_add(struct rf_step_log *log, const struct rf_event *event, struct rf_node *node);

/* At the end of an execution. Covers the steps from `first` on, and the next step of each thread in `unfinished`. */
void rf_reverse_races(struct rf_step_log *log, uint32_t first, uint64_t unfinished);

#endif
