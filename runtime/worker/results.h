/* results.h: what the supervisor is told of each execution.
 *
 * Invariant: a finding is sent once for each signature, and only after the execution's descriptors are closed.
 */
#ifndef RF_WORKER_RESULTS_H
#define RF_WORKER_RESULTS_H

#include "sched/chooser.h"

void rf_results_init(void);
void rf_results_begin(void); /* of each execution */

/* In a new branch, whose executions are as old as the one that it left; and in that one afterwards, given the
 * heartbeat from before. */
void rf_results_branch(void);
void rf_results_resume(uint64_t heartbeat);

/* Whether this execution has taken much more time than any that ended. */
bool rf_is_far_longer(void);

/* In a process that has just begun, and in one that is at fault. */
void rf_offer_to_debugger(void);
void rf_show_fault(bool is_final);

/* Before the chooser hears of the execution's end, and after. */
void rf_check_first_execution(const struct rf_outcome *outcome);
void rf_send_results(const struct rf_outcome *outcome);

/* Has this execution's schedule sent when it ends, finding or not. */
void rf_request_save(void);

bool rf_is_ignored(uint64_t signature);

#endif
