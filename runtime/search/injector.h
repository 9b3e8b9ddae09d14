/* injector.h: which calls fail, under --faults.
 *
 * Invariant: in every other execution, a way of failing that has not been tried at a place is taken at once. So each
 * is tried within about twice as many executions as there are. The others draw about one place each.
 */
#ifndef RF_SEARCH_INJECTOR_H
#define RF_SEARCH_INJECTOR_H

#include "sched/chooser.h"
#include "search/counter_map.h"

struct rf_injector {
    struct rf_counter_map *tries; /* by place; null if nothing is remembered */
    uint64_t executions;
    uint32_t places, untried; /* that have been reached with no fault before, and their answers still to try */

    /* Of this execution: */
    uint64_t seed;
    uint32_t injected, asked;
};

static inline void rf_injector_begin(struct rf_injector *injector, uint64_t seed) {
    injector->executions++;
    injector->seed = seed;
    injector->injected = injector->asked = 0;
}

uint32_t rf_injector_answer(struct rf_injector *injector, const struct rf_question *question);

#endif
