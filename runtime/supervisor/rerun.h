/* rerun.h: running a known schedule again in a new worker, to shrink it or to report it.
 *
 * Invariant: every report comes from such a replay, in a fresh process on kernel threads; never from the search.
 */
#ifndef RF_SUPERVISOR_RERUN_H
#define RF_SUPERVISOR_RERUN_H

#include "supervisor/child.h"

enum { RF_RERUN_SLOT = 0 }; /* the search has the others */

struct rf_rerun {
    struct rf_pool pool;
    struct rf_child child; /* whose channel holds the report */
    struct rf_schedule schedule;
    struct rf_report_view view;
    const char *trouble; /* why the replay did not reach an end */
};

/* Opens a channel for a replay. */
bool rf_rerun_open(struct rf_task *task, struct rf_child *child, const struct rf_schedule *schedule);

/* Gives up after `patience`. Must be closed either way. */
bool rf_rerun_replay(struct rf_task *task, struct rf_rerun *rerun, const struct rf_schedule *schedule,
                     uint64_t patience);
void rf_rerun_close(struct rf_rerun *rerun);

/* False if shrinking gave nothing. */
bool rf_rerun_shrink(struct rf_task *task, enum rf_isolation isolation, const struct rf_schedule *schedule,
                     struct rf_pool *pool, struct rf_schedule *shrunk);

/* Tries a hurried schedule under an honest clock. False if that gave neither a finding nor an end. */
bool rf_rerun_unhurry(struct rf_task *task, enum rf_isolation isolation, const struct rf_schedule *schedule,
                      uint64_t patience, struct rf_pool *pool, struct rf_schedule *honest);

/* Shows the replay as the options ask. Returns its entry in the summary, or null if it has no finding. */
struct rf_summary_finding *rf_rerun_present(struct rf_task *task, struct rf_rerun *rerun, const char *path,
                                            const char *replay_command);

#endif
