/* lab.h: runs experiments on the program: probes of a failing schedule, and searches under other memory orders.
 *
 * Invariant: an experiment reports nothing and leaves the campaign as it was. One that cannot be run to its end gives
 * no result, and never a pass.
 */
#ifndef RF_SUPERVISOR_EXPLAIN_LAB_H
#define RF_SUPERVISOR_EXPLAIN_LAB_H

#include "supervisor/campaign.h"
#include "supervisor/explain/operations.h"

struct rf_lab {
    struct rf_campaign *campaign;
    struct rf_pool pool;
    struct rf_report_view sources;
    struct rf_operations operations;
    enum rf_isolation isolation;
    uint64_t deadline, seed, executions;
    const char *trouble; /* why the latest experiment gave no result */

    /* For the next experiments. */
    const struct rf_strengths *strengths; /* null for the orders as written */
    bool all_seq_cst;
    uint64_t *ignored; /* signatures, beside those that the campaign has settled */
    uint32_t ignored_count;
    const struct rf_schedule *lead; /* unless null, searches start from its points and pairs */
    /* Unless null, gets the channel of each search that passes, and the operation of each of its uses. */
    void (*passed)(struct rf_lab *lab, struct rf_channel *channel, const uint32_t *numbers);

    struct rf_child prober;
    struct rf_arena room; /* for the schedule that it is given */
    uint32_t known_uses;
    const char *error_before;
};

void rf_lab_open(struct rf_lab *lab, struct rf_campaign *campaign, uint64_t deadline);
void rf_lab_close(struct rf_lab *lab);

static inline bool rf_lab_has_time(const struct rf_lab *lab) {
    return rf_console_clock() < lab->deadline && !rf_console_interrupts();
}

bool rf_lab_ignores(const struct rf_lab *lab, const struct rf_verdict *verdict);

/* False if there is no reply. `failure`, unless null, gets the schedule of one if `reply->failed`. */
bool rf_lab_probe(struct rf_lab *lab, struct rf_probe_request request, const struct rf_condition *conditions,
                  struct rf_probe_reply *reply, struct rf_schedule *failure);

enum rf_result { RF_NO_RESULT, RF_FAILED, RF_PASSED, RF_PROVED };

/* Follows the schedule once. If that ends in its fault, or in any if `takes_any`, it becomes what was run. */
enum rf_result rf_lab_follow(struct rf_lab *lab, struct rf_schedule *schedule, bool takes_any);

/* trial.c. A fresh search of so many executions, or until then. Adds those that ended to `passed`. */
enum rf_result rf_lab_search(struct rf_lab *lab, enum rf_strategy_kind strategy, uint64_t runs, uint64_t until,
                             struct rf_schedule *failure, uint64_t *passed);

/* For trial.c. */
bool rf_lab_open_child(struct rf_lab *lab, struct rf_child *child, enum rf_job job);

#endif
