/* lifeline.c: see lifeline.h. */
#include "base/lifeline.h"
#include "arch/machine.h"

#include <fcntl.h>
#include <signal.h>

struct rf_lifeline rf_lifeline_open(void) {
    struct rf_lifeline lifeline = RF_NO_LIFELINE;
    if (rf_syscall(SYS_pipe2, lifeline.ends, O_CLOEXEC)) return RF_NO_LIFELINE;
    for (int i = 0; i < 2; i++) {
        rf_syscall(SYS_fcntl, lifeline.ends[i], F_SETSIG, SIGKILL);
        rf_syscall(SYS_fcntl, lifeline.ends[i], F_SETFL, O_ASYNC);
    }
    return lifeline;
}

void rf_lifeline_tie(const struct rf_lifeline *lifeline, pid_t group) {
    for (int i = 0; i < 2; i++) rf_syscall(SYS_fcntl, lifeline->ends[i], F_SETOWN, -group);
}

void rf_lifeline_close(struct rf_lifeline *lifeline) {
    for (int i = 0; i < 2; i++)
        if (lifeline->ends[i] >= 0) rf_syscall(SYS_close, lifeline->ends[i]);
    *lifeline = RF_NO_LIFELINE;
}
