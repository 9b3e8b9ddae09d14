/* arguments.c: the errors that Linux has for the arguments of the calls that rf models or ignores.
 *
 * Invariant: where the kernel would answer a pointer with EFAULT, no handler crashes on it. Of a structure, only the
 * first byte is tried.
 */
#include "os/handlers.h"
#include "os/snapshot.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/mempolicy.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/socket.h>

/* The kernel reads the set before it objects to the rest. */
bool rf_can_read(uintptr_t address, size_t size) {
    if (size && (address < RF_PAGE || address + size < address)) return false;
    for (uintptr_t page = rf_align_down(address, RF_PAGE); size && page < address + size; page += RF_PAGE)
        if (rf_syscall(SYS_rt_sigprocmask, -1, page, 0, sizeof(uint64_t)) == -EFAULT) return false;
    return true;
}

/* The kernel adds 0 to a word of each page. The snapshot's protection is not the program's, and is lifted first. */
static bool can_write(uintptr_t address, size_t size) {
    uint32_t nobody = 0;
    if (!rf_can_read(address, size)) return false;
    rf_touch_for_kernel((long)address, size);
    for (uintptr_t page = rf_align_down(address, RF_PAGE); size && page < address + size; page += RF_PAGE)
        if (rf_syscall(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
                       FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) == -EFAULT)
            return false;
    return true;
}

/* Most pointers lead to the stack or the heap, and are spared the system call. */
static bool is_plain_memory(const struct rf_system_call *call, uintptr_t address) {
    const struct rf_carrier_state *carrier = &call->self->carrier;
    return ((carrier->stack_low <= address && address < carrier->stack_high) || rf_in_zone(address, RF_ZONE_HEAP)) &&
           !rf_may_be_protected(address);
}

bool rf_is_good_pointer(const struct rf_system_call *call, long pointer, size_t size) {
    struct dl_find_object file;
    return is_plain_memory(call, (uintptr_t)pointer) ||
           (!rf_may_be_protected((uintptr_t)pointer) && !_dl_find_object((void *)pointer, &file)) ||
           rf_can_read((uintptr_t)pointer, size);
}

bool rf_is_good_output(const struct rf_system_call *call, long pointer, size_t size) {
    return is_plain_memory(call, (uintptr_t)pointer) || can_write((uintptr_t)pointer, size);
}

/* The pointers that handlers follow themselves, a bit for each argument. Those of the second kind may be null, and the
 * third says which of both are written through. */
#define AT(argument) (1 << (argument))
static const struct {
    uint8_t needed, optional, written;
} pointers[] = {
    [SYS_sendmsg] = {AT(1), 0, 0},
    [SYS_recvmsg] = {AT(1), 0, AT(1)},
    [SYS_recvmmsg] = {0, AT(4), 0},
    [SYS_sendfile] = {0, AT(2), AT(2)},
    [SYS_ppoll] = {0, AT(2) | AT(3), 0},
    [RF_SYS_select] = {0, AT(4), 0},
    [SYS_pselect6] = {0, AT(4) | AT(5), 0},
    [SYS_epoll_pwait] = {0, AT(4), 0},
    [SYS_epoll_pwait2] = {0, AT(3) | AT(4), 0},
    [SYS_mq_timedsend] = {0, AT(4), 0},
    [SYS_mq_timedreceive] = {0, AT(4), 0},
    [SYS_semtimedop] = {0, AT(3), 0},
    [SYS_newfstatat] = {0, AT(1), 0},
    [SYS_statx] = {0, AT(1), 0},
    [SYS_rt_sigaction] = {0, AT(1) | AT(2), AT(2)},
    [SYS_rt_sigprocmask] = {0, AT(1) | AT(2), AT(2)},
    [SYS_rt_sigpending] = {AT(0), 0, AT(0)},
    [SYS_rt_sigsuspend] = {AT(0), 0, 0},
    [SYS_rt_sigtimedwait] = {AT(0), AT(1) | AT(2), AT(1)},
    [SYS_rt_sigqueueinfo] = {AT(2), 0, 0},
    [SYS_rt_tgsigqueueinfo] = {AT(3), 0, 0},
    [SYS_sigaltstack] = {0, AT(0) | AT(1), AT(1)},
    [SYS_signalfd4] = {AT(1), 0, 0},
    [SYS_nanosleep] = {AT(0), 0, 0},
    [SYS_clock_nanosleep] = {AT(2), 0, 0},
    [SYS_clock_gettime] = {AT(1), 0, AT(1)},
    [SYS_gettimeofday] = {0, AT(0) | AT(1), AT(0) | AT(1)},
    [RF_SYS_time] = {0, AT(0), AT(0)},
    [SYS_getrusage] = {AT(1), 0, 0},
    [SYS_setitimer] = {0, AT(1) | AT(2), AT(2)},
    [SYS_getitimer] = {AT(1), 0, AT(1)},
    [SYS_timer_create] = {AT(2), AT(1), AT(2)},
    [SYS_timer_settime] = {0, AT(2) | AT(3), AT(3)},
    [SYS_timerfd_settime] = {AT(2), AT(3), AT(3)},
    [SYS_timer_gettime] = {AT(1), 0, AT(1)},
    [SYS_timerfd_gettime] = {AT(1), 0, AT(1)},
    [SYS_getcpu] = {0, AT(0) | AT(1), AT(0) | AT(1)},
    [SYS_sched_getaffinity] = {AT(2), 0, AT(2)},
    [SYS_sched_setaffinity] = {AT(2), 0, 0},
    [SYS_sched_getparam] = {0, AT(1), AT(1)},
    [SYS_sched_setparam] = {0, AT(1), 0},
    [SYS_sched_setscheduler] = {0, AT(2), 0},
    [SYS_sched_setattr] = {0, AT(1), 0},
};

/* A count above `most` gets another error, from the handler. */
static bool is_good_array(const struct rf_system_call *call, long pointer, size_t count, size_t each, size_t most) {
    return !count || count > most || rf_is_good_pointer(call, pointer, count * each);
}

/* Those whose use depends on another argument. */
static bool has_good_buffers(const struct rf_system_call *call) {
    enum { MOST_POLLED = 1 << 20, MOST_OPERATIONS = 500 };
    const long *a = call->a;
    switch (call->number) {
    case SYS_readv:
    case SYS_writev:
    case SYS_preadv:
    case SYS_pwritev:
    case SYS_preadv2:
    case SYS_pwritev2:
    case SYS_vmsplice: return is_good_array(call, a[1], (unsigned)a[2], sizeof(struct iovec), IOV_MAX);
    case SYS_sendmsg:
    case SYS_recvmsg: {
        const struct msghdr *message = (const struct msghdr *)a[1];
        return is_good_array(call, (long)message->msg_iov, message->msg_iovlen, sizeof(struct iovec), IOV_MAX);
    }
    case SYS_sendmmsg:
    case SYS_recvmmsg: return !(unsigned)a[2] || rf_is_good_output(call, a[1], sizeof(struct mmsghdr));
    case RF_SYS_poll:
    case SYS_ppoll:
        return !(unsigned)a[1] || (unsigned)a[1] > MOST_POLLED ||
               rf_is_good_output(call, a[0], (unsigned)a[1] * sizeof(struct pollfd));
    case RF_SYS_select:
    case SYS_pselect6:
        for (int set = 1; set <= 3 && (int)a[0] > 0; set++)
            if (a[set] && !rf_is_good_output(call, a[set], 1)) return false;
        return true;
    case SYS_semop:
    case SYS_semtimedop: return is_good_array(call, a[1], (unsigned)a[2], sizeof(struct sembuf), MOST_OPERATIONS);
    case SYS_bind:
    case SYS_connect: return is_good_array(call, a[1], (unsigned)a[2], 1, sizeof(struct sockaddr_storage));
    case SYS_getrandom: return !a[1] || rf_is_good_output(call, a[0], 1);
    case SYS_futex: return ((int)a[1] & FUTEX_CMD_MASK) != FUTEX_WAKE_OP || rf_is_good_output(call, a[4], 1);
    case SYS_epoll_ctl: return (int)a[1] == EPOLL_CTL_DEL || rf_is_good_pointer(call, a[3], 1);
    case SYS_fcntl:
        return ((int)a[1] != F_SETLK && (int)a[1] != F_SETLKW && (int)a[1] != F_OFD_SETLK &&
                (int)a[1] != F_OFD_SETLKW) ||
               rf_is_good_pointer(call, a[2], 1);
    case SYS_prctl:
        if (a[0] == PR_SET_NAME) return rf_is_good_pointer(call, a[1], 1);
        return (a[0] != PR_GET_NAME && a[0] != PR_GET_PDEATHSIG && a[0] != PR_GET_CHILD_SUBREAPER) ||
               rf_is_good_output(call, a[1], 1);
    default: return true;
    }
}

static bool has_good_pointers(const struct rf_system_call *call) {
    if ((size_t)call->number >= RF_COUNT(pointers)) return true;
    unsigned needed = pointers[call->number].needed;
    for (unsigned left = needed | pointers[call->number].optional; left; left &= left - 1) {
        int at = __builtin_ctz(left);
        if (!call->a[at] && !(needed & AT(at))) continue;
        if (!(pointers[call->number].written & AT(at) ? rf_is_good_output : rf_is_good_pointer)(call, call->a[at], 1))
            return false;
    }
    return true;
}

static long error_if_unmapped(const long *a, long error) {
    uintptr_t start = rf_align_down((uintptr_t)a[0], RF_PAGE), end = (uintptr_t)a[0] + (size_t)a[1];
    if (end < start) return -EINVAL;
    return rf_syscall(SYS_msync, start, end - start, MS_ASYNC) ? error : 0;
}

static bool is_memory_policy(long mode) {
    enum { MODES = 7 }; /* up to weighted interleaving */
    return ((unsigned)mode & ~(unsigned)MPOL_MODE_FLAGS) < MODES;
}

long rf_argument_error(const struct rf_system_call *call) {
    const long *a = call->a;
    switch (call->number) {
    case SYS_mlock:
    case SYS_munlock: return error_if_unmapped(a, -ENOMEM);
    case SYS_mlock2: return (int)a[2] & ~MLOCK_ONFAULT ? -EINVAL : error_if_unmapped(a, -ENOMEM);
    case SYS_mlockall:
        return (int)a[0] & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) || !(a[0] & (MCL_CURRENT | MCL_FUTURE)) ? -EINVAL
                                                                                                             : 0;
    case SYS_mbind: return a[0] % RF_PAGE || !is_memory_policy(a[2]) ? -EINVAL : error_if_unmapped(a, -EFAULT);
    case SYS_set_mempolicy: return is_memory_policy(a[0]) ? 0 : -EINVAL;
    default: return has_good_pointers(call) && has_good_buffers(call) ? 0 : -EFAULT;
    }
}
