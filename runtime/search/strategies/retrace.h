/* retrace.h: goes back along an execution that showed a race, and this time stalls threads at the racing accesses.
 *
 * Invariant: nothing that led to the second access happened after the first, so the way to it stays open while a
 * thread waits at the first. A race that took long to reach thus need not be reached a second time by luck.
 */
#ifndef RF_SEARCH_STRATEGIES_RETRACE_H
#define RF_SEARCH_STRATEGIES_RETRACE_H

#include "search/strategy.h"

/* Has an rf_retrace_strategy try the first `steps` of a schedule so many times, unless it is too long. The
 * sites must be scheduling points by then. */
void rf_retrace_offer(const struct rf_strategy *strategy, const struct rf_schedule *schedule, uint64_t steps,
                      const uint64_t *site_ids, uint32_t site_count, uint32_t tries);

#endif
