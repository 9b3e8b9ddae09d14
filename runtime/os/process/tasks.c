/* tasks.c: the calls by which a thread waits, yields, ends, or asks who and where it is. */
#include "memory/sharing.h"
#include "model/history.h"
#include "os/handlers.h"
#include "sched/access.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sync/waits.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static RF_WORKER cpu_set_t processors;
static RF_WORKER long processors_size;

void rf_tasks_init(void) { processors_size = rf_syscall(SYS_sched_getaffinity, 0, sizeof processors, &processors); }

/* Handing a futex to another processor takes many times as long, and only one thread runs anyway. */
void rf_stay_on_this_processor(void) {
    unsigned processor = 0;
    cpu_set_t one;
    CPU_ZERO(&one);
    if (rf_syscall(SYS_getcpu, &processor, 0, 0)) return;
    CPU_SET(processor, &one);
    rf_syscall(SYS_sched_setaffinity, 0, sizeof one, &one);
}

void rf_use_all_processors(void) { rf_syscall(SYS_sched_setaffinity, 0, sizeof processors, &processors); }

long rf_kernel_tid(const struct rf_thread *thread) {
    return thread->actor.id ? rf_virtual_tid(thread) : rf_syscall(SYS_getpid);
}

struct rf_thread *rf_thread_with_tid(struct rf_thread *self, int tid) {
    uint32_t id = (uint32_t)tid - RF_FIRST_TID;
    if (id < rf_thread_count()) return rf_thread_at(id);
    if (tid == rf_syscall(SYS_getpid)) return rf_thread_at(0);
    return tid == rf_syscall(SYS_gettid) ? self : NULL;
}

long rf_sys_gettid(struct rf_system_call *call) { return rf_kernel_tid(call->self); }

/* Threads take the allowed processors in turn. */
long rf_sys_getcpu(struct rf_system_call *call) {
    unsigned processor = 0, skip = call->self->actor.id % (unsigned)RF_MAX(CPU_COUNT(&processors), 1);
    while (processor < CPU_SETSIZE && (!CPU_ISSET(processor, &processors) || skip--)) processor++;
    if (call->a[0]) *(unsigned *)call->a[0] = processor % CPU_SETSIZE;
    if (call->a[1]) *(unsigned *)call->a[1] = 0;
    return 0;
}

long rf_sys_affinity(struct rf_system_call *call) {
    if (call->number == SYS_sched_setaffinity) return 0;
    if (processors_size < 0 || call->a[1] < processors_size) return -EINVAL;
    memcpy((void *)call->a[2], &processors, (size_t)processors_size);
    return processors_size;
}

/* rf is the scheduler: a change of policy or priority succeeds and does nothing. */
long rf_sys_scheduling(struct rf_system_call *call) {
    switch (call->number) {
    case SYS_getpriority: return rf_syscall(SYS_getpriority, PRIO_PROCESS, 0);
    case SYS_sched_getparam:
    case SYS_sched_getscheduler:
    case SYS_sched_getattr:
    case SYS_sched_rr_get_interval: call->a[0] = 0; return rf_pass(call);
    default: return 0;
    }
}

long rf_sys_prctl(struct rf_system_call *call) {
    char *name = call->self->life.name;
    switch (call->a[0]) {
    case PR_SET_NAME:
        memset(name, 0, sizeof call->self->life.name);
        memcpy(name, (const char *)call->a[1], strnlen((const char *)call->a[1], sizeof call->self->life.name - 1));
        return 0;
    case PR_GET_NAME: memcpy((void *)call->a[1], name, sizeof call->self->life.name); return 0;
    case PR_SET_VMA:
    case PR_SET_TIMERSLACK:
    case PR_SET_PDEATHSIG: return 0;
    case PR_SET_SYSCALL_USER_DISPATCH:
    case PR_SET_SECCOMP: rf_refuse("the program filters its own system calls, which would stop rf's; turn that off");
    default:
        if (rf_has_started()) rf_cannot_rewind("the program calls prctl");
        return rf_pass(call);
    }
}

long rf_sys_yield(struct rf_system_call *call) {
    rf_yield(call->self, rf_call_site(call->self));
    return 0;
}

long rf_sys_exit(struct rf_system_call *call) {
    if (call->number == SYS_exit && rf_live_count() > 1)
        rf_refuse("the program ends a thread by a raw exit system call; use pthread_exit");
    rf_exit(call->self, (int)call->a[0]);
}

/* Every thread passes a full barrier at some moment of the call, and now is one. */
long rf_sys_membarrier(struct rf_system_call *call) {
    enum { BARRIERS = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED | MEMBARRIER_CMD_PRIVATE_EXPEDITED };
    enum { REGISTRATIONS = MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED | MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED };
    struct rf_thread *self = call->self;
    int command = (int)call->a[0];
    if (command == MEMBARRIER_CMD_QUERY) return BARRIERS | REGISTRATIONS;
    if (!(command & BARRIERS)) return command & REGISTRATIONS ? 0 : -EINVAL;
    rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
    struct rf_stamp all = {0};
    for (uint32_t id = 0; id < rf_thread_count(); id++) {
        struct rf_thread *thread = rf_thread_at(id);
        rf_stamp_join(&all, &thread->life.at_end);
        if (!thread->life.ended) rf_release(&thread->view, &all);
    }
    RF_EACH_LIVE_THREAD (thread) rf_acquire(&thread->view, &all);
    rf_stamp_clear(&all);
    rf_refresh(self);
    return 0;
}

static long futex_wait(struct rf_system_call *call, bool by_bits) {
    const struct timespec *time = (const struct timespec *)call->a[3];
    uint32_t bits = by_bits ? (uint32_t)call->a[5] : FUTEX_BITSET_MATCH_ANY;
    if (!bits || (time && !rf_is_valid_timeout(time))) return -EINVAL;
    clockid_t clock = call->a[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    uint64_t deadline = !time ? RF_NEVER : by_bits ? rf_deadline_at(clock, time) : rf_deadline_in(rf_nanoseconds(time));
    return -rf_futex_wait(call->self, (uint32_t *)call->a[0], (uint32_t)call->a[2], bits, deadline);
}

static long futex_wake(struct rf_system_call *call, long word, long most, uint32_t bits) {
    int count = RF_MAX((int)most, 1);
    long woken = rf_futex_wake(call->self, (uint32_t *)word, count, bits, !call->trap);
    if (rf_is_shared((void *)word))
        woken += RF_MAX(rf_syscall(SYS_futex, word, FUTEX_WAKE_BITSET, count, 0, 0, bits), 0);
    return woken;
}

/* The kernel's update of the second word. Returns what that held. */
static int32_t operate(struct rf_thread *self, int32_t *word, unsigned operation, int32_t operand) {
    if (rf_is_threaded())
        rf_atomic_begin(self, (uintptr_t)word, sizeof *word, NULL, RF_ATOMIC_HOW(RF_ATOMIC_RMW, RF_SEQ_CST, RF_SEQ_CST),
                        rf_call_site(self));
    int32_t old = operation == FUTEX_OP_SET    ? __atomic_exchange_n(word, operand, __ATOMIC_SEQ_CST)
                  : operation == FUTEX_OP_ADD  ? __atomic_fetch_add(word, operand, __ATOMIC_SEQ_CST)
                  : operation == FUTEX_OP_OR   ? __atomic_fetch_or(word, operand, __ATOMIC_SEQ_CST)
                  : operation == FUTEX_OP_ANDN ? __atomic_fetch_and(word, ~operand, __ATOMIC_SEQ_CST)
                                               : __atomic_fetch_xor(word, operand, __ATOMIC_SEQ_CST);
    if (rf_is_threaded()) rf_atomic_end(self);
    return old;
}

/* From the top, the last argument holds a shift flag, the operation (3 bits), the comparison (4), and the signed
 * operand of each (12). */
static long futex_wake_op(struct rf_system_call *call) {
    uint32_t code = (uint32_t)call->a[5], operation = code >> 28 & 7, comparison = code >> 24 & 15;
    int32_t operand = (int32_t)(code << 8) >> 20, bound = (int32_t)(code << 20) >> 20;
    if (call->a[4] % (long)sizeof(uint32_t)) return -EINVAL;
    if ((unsigned long)call->a[4] < RF_PAGE) return -EFAULT;
    if (operation > FUTEX_OP_XOR || comparison > FUTEX_OP_CMP_GE) return -ENOSYS;
    if (code >> 28 & FUTEX_OP_OPARG_SHIFT) operand = (int32_t)(1U << (operand & 31));
    int32_t old = operate(call->self, (int32_t *)call->a[4], operation, operand);
    const bool holds[] = {
        [FUTEX_OP_CMP_EQ] = (old == bound), [FUTEX_OP_CMP_NE] = (old != bound), [FUTEX_OP_CMP_LT] = (old < bound),
        [FUTEX_OP_CMP_LE] = (old <= bound), [FUTEX_OP_CMP_GT] = (old > bound),  [FUTEX_OP_CMP_GE] = (old >= bound),
    };
    long woken = futex_wake(call, call->a[0], call->a[2], FUTEX_BITSET_MATCH_ANY);
    return holds[comparison] ? woken + futex_wake(call, call->a[4], call->a[3], FUTEX_BITSET_MATCH_ANY) : woken;
}

long rf_sys_futex(struct rf_system_call *call) {
    if (call->a[0] % (long)sizeof(uint32_t)) return -EINVAL;
    if ((unsigned long)call->a[0] < RF_PAGE) return -EFAULT;
    int operation = (int)call->a[1] & FUTEX_CMD_MASK;
    switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET: return futex_wait(call, operation == FUTEX_WAIT_BITSET);
    case FUTEX_WAKE: return futex_wake(call, call->a[0], call->a[2], FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET: return futex_wake(call, call->a[0], call->a[2], (uint32_t)call->a[5]);
    case FUTEX_WAKE_OP: return futex_wake_op(call);
    case FUTEX_CMP_REQUEUE:
        if (*(const uint32_t *)call->a[0] != (uint32_t)call->a[5]) return -EAGAIN;
        /* fall through */
    case FUTEX_REQUEUE: /* a futex's waiter must expect to wake for no reason, so those to be moved may as well */
        return futex_wake(call, call->a[0], RF_MIN((long)(int)call->a[2] + (int)call->a[3], INT_MAX),
                          FUTEX_BITSET_MATCH_ANY);
    case FUTEX_UNLOCK_PI: /* of a free word, as glibc asks whether mutexes can inherit priority */
        if (!*(const uint32_t *)call->a[0]) return -EPERM;
        /* fall through */
    default: rf_refuse("the program uses futex operation %d; rf models all but those that inherit priority", operation);
    }
}
