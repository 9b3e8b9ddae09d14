/* branching.c: whether a copy of the process can go on from the middle of an execution.
 *
 * Invariant: a branch and the execution that waits for it share all that lies in the kernel. So one is made only while
 * nothing there can change by itself, and it is cut before any call that would change or consume something that it has
 * not made. In a child process, writes to files and to what it has inherited are feigned instead (sched/tree/apart.c).
 */
#include "memory/sharing.h"
#include "os/handlers.h"
#include "os/io/descriptors.h"
#include "sched/tree/tree.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

static RF_PROCESS struct {
    uint32_t calls_under_way; /* that reach beyond the process */
    bool is_entangled, is_branch;
    uintptr_t process_began, branch_began; /* the world's top then, below which older conduits lie */
} branching;

static RF_WORLD bool has_older_sockets; /* so an address may be another's */

static bool is_among(rf_handler *handler, rf_handler *const *handlers) {
    while (*handlers && *handlers != handler) handlers++;
    return *handlers;
}

static bool stays_inside(const struct rf_system_call *call, rf_handler *handler) {
    static rf_handler *const modelled[] = {
        rf_sys_futex,        rf_sys_yield,       rf_sys_sleep,      rf_sys_clock_gettime, rf_sys_getrusage,
        rf_sys_times,        rf_sys_sigprocmask, rf_sys_sigaction,  rf_sys_sigaltstack,   rf_sys_munmap,
        rf_sys_mremap,       rf_sys_brk,         rf_sys_membarrier, rf_sys_change_pages,  rf_sys_exit,
        rf_sys_getcpu,       rf_sys_getrandom,   rf_sys_affinity,   rf_sys_scheduling,    rf_sys_alarm,
        rf_sys_clock_getres, rf_sys_getpid,      rf_sys_gettid,     rf_sys_time_of_day,   NULL};
    if (is_among(handler, modelled)) return true;
    if (handler == rf_sys_mmap) return call->a[3] & MAP_ANONYMOUS && !(call->a[3] & MAP_SHARED);

    bool asks = call->number == SYS_fstat || call->number == SYS_newfstatat || call->number == SYS_ioctl;
    return (asks || handler == rf_sys_send) && (int)call->a[0] >= 0 && rf_descriptor(call->a[0]).kind == RF_FD_OUTPUT;
}

static bool makes_conduit(const struct rf_system_call *call, rf_handler *handler) {
    static rf_handler *const making[] = {rf_sys_create_pair, rf_sys_signalfd, rf_sys_timerfd_create, rf_sys_socket,
                                         NULL};
    return is_among(handler, making) || call->number == SYS_eventfd2 || call->number == SYS_epoll_create1 ||
           call->number == RF_SYS_epoll_create;
}

static bool is_made_since(long fd, uintptr_t top) {
    uintptr_t conduit = (uintptr_t)rf_descriptor(fd).conduit;
    return rf_in_zone(conduit, RF_ZONE_EXECUTION) && conduit >= top;
}

bool rf_feigns_writing(long fd) { return rf_is_apart() && !is_made_since(fd, branching.process_began); }

/* Whether undoing the branch's descriptors undoes the call. */
static bool is_branchs_own(const struct rf_system_call *call, rf_handler *handler) {
    static rf_handler *const always[] = {rf_sys_poll,
                                         rf_sys_select,
                                         rf_sys_close,
                                         rf_sys_dup,
                                         rf_sys_kill,
                                         rf_sys_prctl,
                                         rf_sys_sigpending,
                                         rf_sys_sigsuspend,
                                         rf_sys_sigtimedwait,
                                         rf_sys_setitimer,
                                         rf_sys_timer_create,
                                         rf_sys_timer_delete,
                                         NULL};
    static rf_handler *const on_descriptor[] = {rf_sys_receive,    rf_sys_send,      rf_sys_on_file,  rf_sys_fcntl,
                                                rf_sys_epoll_wait, rf_sys_epoll_ctl, rf_sys_accept,   rf_sys_listen,
                                                rf_sys_bind,       rf_sys_connect,   rf_sys_messages, NULL};
    if (is_among(handler, always) || call->number == SYS_timer_settime) return true;
    if (makes_conduit(call, handler)) return handler != rf_sys_socket || !has_older_sockets;
    if (call->number == SYS_openat) return (call->a[2] & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY;
    if (handler == rf_sys_bind && rf_socket_option(call->a[0], SOL_SOCKET, SO_DOMAIN) == AF_UNIX) return false;
    if (handler == rf_sys_send && rf_feigns_writing(call->a[0])) return true;
    bool reads = handler == rf_sys_receive || call->number == SYS_lseek || call->number == SYS_getdents64;
    if (reads && rf_descriptor(call->a[0]).kind <= RF_FD_FILE) return true;
    if (call->number == SYS_fcntl && (call->a[1] == F_GETFD || call->a[1] == F_GETFL)) return true;
    return (is_among(handler, on_descriptor) || call->number == SYS_setsockopt ||
            call->number == SYS_timerfd_settime) &&
           is_made_since(call->a[0], branching.branch_began);
}

/* What these make may be changed by a timer, a signal or another process, with no call of the program's. */
static bool entangles(rf_handler *handler) {
    static rf_handler *const making[] = {rf_sys_signalfd, rf_sys_timerfd_create, rf_sys_clone,
                                         rf_sys_ipc_get,  rf_sys_socket,         NULL};
    return !handler || is_among(handler, making);
}

bool rf_reach_out(const struct rf_system_call *call, rf_handler *handler, bool only_looks) {
    if (stays_inside(call, handler)) return false;
    if (makes_conduit(call, handler)) rf_before_undertaking(call->self);
    if (branching.is_branch && !(rf_is_apart() && (only_looks || is_branchs_own(call, handler)))) rf_cut(false);
    branching.is_entangled |= entangles(handler);
    has_older_sockets |= handler == rf_sys_socket && !branching.is_branch;
    branching.calls_under_way++;
    return true;
}

void rf_come_back(void) { branching.calls_under_way--; }

void rf_branching_begin_process(uint32_t calls_under_way) {
    branching = (__typeof__(branching)){calls_under_way, .process_began = rf_alloc_top()};
}

bool rf_os_can_branch(void) {
    if (branching.calls_under_way || branching.is_entangled) return false;
    return rf_is_root() ? !rf_sharing.count && !rf_world_is_shared() : rf_can_go_apart();
}

void rf_os_enter_branch(void) {
    branching.is_branch = true;
    branching.branch_began = rf_alloc_top();
    rf_keep_mappings();
    rf_keep_descriptors();
}

void rf_os_undo_branch(void) {
    rf_undo_descriptors();
    rf_undo_mappings();
}
