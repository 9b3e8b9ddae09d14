/* branching.c: whether a copy of the process can go on from the middle of an execution.
 *
 * Invariant: a branch and the execution that waits for it share all that lies in the kernel. So one is made only while
 * nothing there can change by itself, and it is cut before any call that would change or consume something there.
 */
#include "memory/sharing.h"
#include "os/handlers.h"
#include "os/io/descriptors.h"

#include <sys/mman.h>

static RF_PROCESS struct {
    uint32_t calls_under_way; /* that reach beyond the process */
    bool is_entangled, is_branch;
} branching;

static bool is_among(rf_handler *handler, rf_handler *const *handlers) {
    while (*handlers && *handlers != handler) handlers++;
    return *handlers;
}

static bool stays_inside(const struct rf_system_call *call, rf_handler *handler) {
    static rf_handler *const modelled[] = {
        rf_sys_futex,        rf_sys_yield,        rf_sys_sleep,       rf_sys_clock_gettime,
        rf_sys_getrusage,    rf_sys_times,        rf_sys_sigprocmask, rf_sys_sigaction,
        rf_sys_sigaltstack,  rf_sys_munmap,       rf_sys_mremap,      rf_sys_brk,
        rf_sys_membarrier,   rf_sys_change_pages, rf_sys_exit,        rf_sys_getcpu,
        rf_sys_getrandom,    rf_sys_affinity,     rf_sys_scheduling,  rf_sys_alarm,
        rf_sys_clock_getres, rf_sys_getpid,       rf_sys_gettid,      NULL};
    if (is_among(handler, modelled)) return true;
    if (handler == rf_sys_mmap) return call->a[3] & MAP_ANONYMOUS && !(call->a[3] & MAP_SHARED);

    bool asks = call->number == SYS_fstat || call->number == SYS_newfstatat || call->number == SYS_ioctl;
    return (asks || handler == rf_sys_send) && (int)call->a[0] >= 0 && rf_descriptor(call->a[0]).kind == RF_FD_OUTPUT;
}

/* What these make may be changed by a timer, a signal or another process, with no call of the program's. */
static bool entangles(rf_handler *handler) {
    static rf_handler *const making[] = {rf_sys_signalfd, rf_sys_timerfd_create, rf_sys_clone,
                                         rf_sys_ipc_get,  rf_sys_socket,         NULL};
    return !handler || is_among(handler, making);
}

bool rf_reach_out(const struct rf_system_call *call, rf_handler *handler) {
    if (stays_inside(call, handler)) return false;
    if (branching.is_branch) rf_cut(false);
    branching.is_entangled |= entangles(handler);
    branching.calls_under_way++;
    return true;
}

void rf_come_back(void) { branching.calls_under_way--; }

bool rf_os_can_branch(void) {
    return !branching.calls_under_way && !branching.is_entangled && !rf_sharing.count && !rf_world_is_shared();
}

void rf_os_enter_branch(void) {
    branching.is_branch = true;
    rf_keep_mappings();
}

void rf_os_undo_branch(void) { rf_undo_mappings(); }
