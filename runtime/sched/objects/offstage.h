/* offstage.h: the tail of an execution, in which the runtime runs the program for its own ends.
 *
 * Invariant: no chooser and no observer sees it, and the schedule holds none of it. It is a function of the execution
 * before it, so a replay repeats it, and any fault in it is a finding as usual. The execution never comes back on
 * stage.
 */
#ifndef RF_SCHED_OBJECTS_OFFSTAGE_H
#define RF_SCHED_OBJECTS_OFFSTAGE_H

#include "sched/world.h"

/* From now on memory is sequentially consistent and threads take turns. It may be called again. */
void rf_go_offstage(void);
bool rf_is_offstage(void);

/* For the end of the execution: the observer may look again; and all is as the chooser last saw it. */
void rf_show_offstage(void);
void rf_end_offstage(void);

#endif
