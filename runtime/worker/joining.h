/* joining.h: a program that an execution has started comes under that execution's scheduler.
 *
 * Invariant: it touches nothing shared but the door until the root has given it the turn, and it runs none of its own
 * code before its first step.
 */
#ifndef RF_WORKER_JOINING_H
#define RF_WORKER_JOINING_H

#include "sched/world.h"

/* Before any constructor. It does nothing unless an execution has started the program; see rf_attach_as_descendant. */
void rf_join_execution(bool may_search);

/* In the root. */
void rf_adopt_newcomer(struct rf_thread *thread);

#endif
