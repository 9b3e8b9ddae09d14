/* supervisor.h: campaigns and replays, for the rf command and for programs that test themselves.
 *
 * Invariant: each function returns an enum rf_status, having said why on standard error, and leaves no process,
 * descriptor, mapping or signal handler behind. One runs at a time in a process.
 */
#ifndef RF_SUPERVISOR_SUPERVISOR_H
#define RF_SUPERVISOR_SUPERVISOR_H

#include "supervisor/command.h"
#include "supervisor/options/options.h"

/* With --from, and in a replay, a command whose argv is null stands for the schedule's own. */
int rf_supervise_campaign(const struct rf_options *options, const struct rf_command *command);
int rf_supervise_orders(const struct rf_options *options, const struct rf_command *command);
int rf_supervise_replay(const struct rf_options *options, const char *schedule, const struct rf_command *command);

#endif
