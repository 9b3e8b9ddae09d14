/* procfs.h: what /proc says of this process's real descendants. */
#ifndef RF_OS_PROCESS_PROCFS_H
#define RF_OS_PROCESS_PROCFS_H

#include "base/util.h"

struct rf_survey {
    uint32_t count;
    uint64_t ticks; /* of processor time, with that of the children that they have waited for */
    bool running;
    bool may_go_on; /* not each is known to wait without a limit, for a pipe or for a child; only if that was asked */
};

/* A process for which `leaves_out` is true is passed over, with all below it. */
struct rf_survey rf_survey_descendants(bool (*leaves_out)(int real_pid), bool for_deadlock);

int rf_real_parent(int real_pid); /* 0 if it is gone */

#endif
