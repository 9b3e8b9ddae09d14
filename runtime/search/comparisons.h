/* comparisons.h: how near the two sides of each of the program's comparisons have come (rf_module.nearness).
 *
 * Invariant: only comparisons that have run are listed, so an execution costs nothing for the others. One runs for the
 * first time along with a new edge.
 */
#ifndef RF_SEARCH_COMPARISONS_H
#define RF_SEARCH_COMPARISONS_H

#include "program/sites.h"
#include "search/counter_map.h"

#define RF_SIDES_EQUAL UINT64_MAX

struct rf_comparison {
    uint64_t best;     /* its nearness */
    uint64_t seen;     /* at the latest look ... */
    uint32_t seen_by;  /* ... and the first of this execution's looks that saw it */
    uint64_t tried_at; /* the execution in which `solve` last took it up */
    uint32_t index;
    uint16_t module;
    bool varies;    /* between executions */
    bool is_wanted; /* no execution that had the best has been kept for it */
};

struct rf_comparisons {
    struct rf_counter_map listed;
    struct rf_comparison *list;
    uint32_t count, capacity;
};

void rf_comparisons_init(struct rf_comparisons *comparisons, size_t bytes);

/* In the running execution so far; 0 if it has not run. */
static inline uint64_t rf_nearness_of(const struct rf_comparison *comparison) {
    const struct rf_module *module =
        comparison->module < rf_sites.module_count ? rf_sites.modules[comparison->module] : NULL;
    return module && comparison->index < module->comparison_count ? module->nearness[comparison->index] : 0;
}

/* Adds those that this execution was the first to run. */
void rf_comparisons_list(struct rf_comparisons *comparisons);

/* Now and then during an execution, to learn how much of it each comparison needs. `moment` is not 0. */
void rf_comparisons_look(struct rf_comparisons *comparisons, uint32_t moment, bool is_first);

/* After an execution and its last look: a comparison for which it is worth keeping, or null. That is one whose sides it
 * has brought nearer than others do, or has made equal. */
struct rf_comparison *rf_comparisons_update(struct rf_comparisons *comparisons, uint64_t *rng);

#endif
