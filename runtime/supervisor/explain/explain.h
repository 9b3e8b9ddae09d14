/* explain.h: why a finding happens and what repairs it, by experiment.
 *
 * Invariant: all this shares the time that --shrink gives, and a finding is reported whatever comes of it.
 */
#ifndef RF_SUPERVISOR_EXPLAIN_EXPLAIN_H
#define RF_SUPERVISOR_EXPLAIN_EXPLAIN_H

#include "supervisor/explain/lab.h"

/* Of a confirmed finding, into its view. */
void rf_explain(struct rf_campaign *campaign, struct rf_rerun *rerun, uint64_t deadline);

/* Tries the cause in the schedule of --from, and says what came of it. True if `failure` has a schedule that failed. */
bool rf_try_cause_again(struct rf_campaign *campaign, struct rf_schedule *failure);

/* Their results lie in the view's pool. */
void rf_find_cause(struct rf_lab *lab, struct rf_report_view *view, const struct rf_schedule *schedule);
void rf_find_repair(struct rf_lab *lab, struct rf_report_view *view, const struct rf_schedule *schedule);

#endif
