/* limits.c: setrlimit and prlimit.
 *
 * Invariant: a change is undone only if it raises a soft limit of the root's. Anyone may lower that again, and it takes
 * nothing from the runtime meanwhile. Any other change that succeeds ends rewinding.
 */
#include "os/process/family.h"
#include "sched/execution.h"
#include "sched/progress/spin.h"

#include <sys/resource.h>

static RF_PROCESS struct {
    uint32_t raised; /* a bit for each resource */
    struct rlimit before[RLIM_NLIMITS];
} limits;

long rf_sys_limits(struct rf_system_call *call) {
    bool by_id = call->number == SYS_prlimit64;
    long pid = by_id ? (int)call->a[0] : 0, resource = (unsigned)call->a[by_id];
    struct rlimit before = {0}, after = {0};
    if (!call->a[1 + by_id]) rf_hidden_state_used(call->self);
    if (!call->a[1 + by_id] || !rf_has_started() || resource >= RLIM_NLIMITS) return rf_pass(call);

    rf_syscall(SYS_prlimit64, pid, resource, 0, &before);
    long result = rf_pass(call);
    rf_syscall(SYS_prlimit64, pid, resource, 0, &after);
    if (after.rlim_cur == before.rlim_cur && after.rlim_max == before.rlim_max) return result;

    if (!rf_is_root() || (pid && pid != rf_syscall(SYS_getpid)) || after.rlim_max != before.rlim_max ||
        after.rlim_cur < before.rlim_cur) {
        rf_cannot_rewind("the program lowers a resource limit, or changes a hard one");
    } else if (!(limits.raised >> resource & 1)) {
        limits.raised |= 1U << resource;
        limits.before[resource] = before;
    }
    return result;
}

bool rf_has_raised_limits(void) { return limits.raised; }

void rf_undo_limits(void) {
    for (uint32_t left = limits.raised; left; left &= left - 1)
        rf_syscall(SYS_prlimit64, 0, __builtin_ctz(left), &limits.before[__builtin_ctz(left)], 0);
}
