/* lifeline.h: ends a process group when another process dies, however that happens.
 *
 * Invariant: one process alone holds the pipe. When its death closes one end, the kernel signals the owner of the
 * other. That reaches the children of a wrapper or of the program, which PR_SET_PDEATHSIG does not.
 */
#ifndef RF_BASE_LIFELINE_H
#define RF_BASE_LIFELINE_H

#include <sys/types.h>

struct rf_lifeline {
    int ends[2]; /* -1 when closed */
};
#define RF_NO_LIFELINE ((struct rf_lifeline){{-1, -1}})

/* Closed if there are no descriptors left; the other calls then do nothing. */
struct rf_lifeline rf_lifeline_open(void);

/* Names the group, in every copy of the lifeline. It is enough that a process of this id may lead one later. */
void rf_lifeline_tie(const struct rf_lifeline *lifeline, pid_t group);
void rf_lifeline_close(struct rf_lifeline *lifeline);

#endif
