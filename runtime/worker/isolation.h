/* isolation.h: the two means of undoing an execution: going back to a checkpoint, and running it in a child.
 *
 * Invariant: the program cannot tell them apart. Which is used, and where, is for loop.c to say.
 */
#ifndef RF_WORKER_ISOLATION_H
#define RF_WORKER_ISOLATION_H

#include "base/util.h"

void rf_isolation_init(void);

/* Snapshots the process, and returns as setjmp does: now, and after each rf_restore. Null, or why it cannot be done. */
const char *rf_checkpoint(void);
_Noreturn void rf_restore(void);

enum rf_spawned { RF_SPAWN_FAILED, RF_IN_CHILD, RF_CHILD_ENDED };
/* Forks. The parent returns once the child and all that it left running are gone, with its wait status. */
enum rf_spawned rf_spawn(int *status);
bool rf_is_spawned(void);

/* Forks in the middle of an execution on fibers. The child can then take a checkpoint of its own. */
enum rf_spawned rf_spawn_branch(int *status);
bool rf_is_branch(void);

/* In a child, before the program starts a process of its own. */
void rf_lead_process_group(void);

#endif
