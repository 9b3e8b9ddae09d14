/* advice.h: what the files of `rf orders` share.
 *
 * Invariant: the advice is what the last search passed under. Each step below it has a schedule that has failed in a
 * fresh process, or the advice is not called proved.
 */
#ifndef RF_SUPERVISOR_EXPLAIN_ADVICE_H
#define RF_SUPERVISOR_EXPLAIN_ADVICE_H

#include "supervisor/explain/synthesis.h"

struct rf_adviser {
    struct rf_lab lab; /* first, so that one converts to the other */
    struct rf_synthesis synthesis;
    uint64_t settle_by;                   /* from then on a candidate gets a short search only */
    struct rf_order_relations *relations; /* by operation, under the candidate */
    struct rf_advice *compiled;
    uint32_t compiled_count;
    const char *bound; /* why the last search was no proof */
};

/* buffering.c. Sets a flag for each operation whose weakening lets load buffering in. */
void rf_take_relations(struct rf_adviser *adviser, const struct rf_order_table *table, const uint32_t *numbers);
void rf_flag_load_buffering(const struct rf_adviser *adviser, bool *flags);

/* weaker.c. False if a failure did not show again. */
bool rf_show_weaker(struct rf_adviser *adviser, uint32_t operation, struct rf_advice *advice);

#endif
