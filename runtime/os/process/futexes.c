/* futexes.c: the futex and membarrier calls, whose arguments are checked in the order that Linux does. */
#include "memory/sharing.h"
#include "model/history.h"
#include "os/handlers.h"
#include "sched/access.h"
#include "sched/execution.h"
#include "sched/resource.h"
#include "sync/waits.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>

/* Every thread passes a full barrier at some moment of the call, and now is one. */
long rf_sys_membarrier(struct rf_system_call *call) {
    enum { PRIVATE = MEMBARRIER_CMD_PRIVATE_EXPEDITED | MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE };
    enum { BARRIERS = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED | PRIVATE };
    /* The command that registers for a barrier is the next bit. */
    enum { REGISTRATIONS = (MEMBARRIER_CMD_GLOBAL_EXPEDITED | PRIVATE) << 1 };
    static RF_PROCESS int registered;
    struct rf_thread *self = call->self;
    int command = (int)call->a[0];
    if ((int)call->a[1] || command & (command - 1) || command & ~(BARRIERS | REGISTRATIONS)) return -EINVAL;
    if (command == MEMBARRIER_CMD_QUERY) return BARRIERS | REGISTRATIONS;
    if (command & (REGISTRATIONS | PRIVATE))
        rf_use(self, rf_resource(RF_KERNEL, 0), command & PRIVATE ? RF_LOOKS : RF_CHANGES);
    if (command & REGISTRATIONS) {
        registered |= command >> 1;
        return 0;
    }
    if (command & PRIVATE & ~registered) return -EPERM;
    rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
    rf_approximate("when each thread passes a membarrier");
    struct rf_stamp all = {0};
    for (uint32_t id = 0; id < rf_thread_count(); id++) {
        struct rf_thread *thread = rf_thread_at(id);
        if (command & PRIVATE && !rf_is_here(thread)) continue;
        if (thread != self && !rf_knows(&self->view.now, id, thread->view.now.epoch)) rf_loosen_sequel(thread);
        rf_stamp_join(&all, &thread->life.at_end);
        if (!thread->life.ended) rf_release(&thread->view, &all);
    }
    RF_EACH_LIVE_THREAD (thread)
        if (!(command & PRIVATE) || rf_is_here(thread)) rf_acquire(&thread->view, &all);
    rf_stamp_clear(&all);
    rf_refresh(self);
    return 0;
}

static struct rf_futex futex_at(const struct rf_system_call *call, long word) {
    return (struct rf_futex){(uint32_t *)word, call->a[1] & FUTEX_PRIVATE_FLAG};
}

static long check_word(long word) {
    return word % (long)sizeof(uint32_t) ? -EINVAL : (unsigned long)word < RF_PAGE ? -EFAULT : 0;
}

static long futex_wait(struct rf_system_call *call, bool by_bits) {
    const struct timespec *time = (const struct timespec *)call->a[3];
    uint32_t bits = by_bits ? (uint32_t)call->a[5] : FUTEX_BITSET_MATCH_ANY;
    clockid_t clock = call->a[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    uint64_t deadline = !time ? RF_NEVER : by_bits ? rf_deadline_at(clock, time) : rf_deadline_in(rf_nanoseconds(time));
    return bits ? -rf_futex_wait(call->self, futex_at(call, call->a[0]), (uint32_t)call->a[2], bits, deadline)
                : -EINVAL;
}

/* Waiters in another process are all woken rather than moved, which they must expect. */
static long wake_or_move(struct rf_system_call *call, long word, struct rf_futex_waking waking) {
    struct rf_futex futex = futex_at(call, word);
    waking.as_step = !call->trap;
    long count = rf_futex_wake(call->self, futex, &waking), most = (long)waking.most + waking.most_moved;
    if (count < 0 || !most || futex.is_private || !rf_is_exposed(futex.word)) return count;
    return count + RF_MAX(rf_syscall(SYS_futex, word, FUTEX_WAKE_BITSET, RF_MIN(most, INT_MAX), 0, 0, waking.bits), 0);
}

static long futex_wake(struct rf_system_call *call, long word, long most, uint32_t bits) {
    return bits ? wake_or_move(call, word, (struct rf_futex_waking){.most = RF_MAX((int)most, 1), .bits = bits})
                : -EINVAL;
}

static long futex_requeue(struct rf_system_call *call, bool compares) {
    uint32_t expected = (uint32_t)call->a[5];
    struct rf_futex_waking waking = {.most = (int)call->a[2],
                                     .bits = FUTEX_BITSET_MATCH_ANY,
                                     .expected = compares ? &expected : NULL,
                                     .target = (uint32_t *)call->a[4],
                                     .most_moved = (int)call->a[3]};
    long error = waking.most < 0 || waking.most_moved < 0 ? -EINVAL : check_word(call->a[4]);
    return error ? error : wake_or_move(call, call->a[0], waking);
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
    long error = check_word(call->a[4]);
    if (error || operation > FUTEX_OP_XOR) return error ? error : -ENOSYS;
    if (code >> 28 & FUTEX_OP_OPARG_SHIFT) operand = (int32_t)(1U << (operand & 31));
    int32_t old = operate(call->self, (int32_t *)call->a[4], operation, operand);
    if (comparison > FUTEX_OP_CMP_GE) return -ENOSYS;
    const bool holds[] = {
        [FUTEX_OP_CMP_EQ] = (old == bound), [FUTEX_OP_CMP_NE] = (old != bound), [FUTEX_OP_CMP_LT] = (old < bound),
        [FUTEX_OP_CMP_LE] = (old <= bound), [FUTEX_OP_CMP_GT] = (old > bound),  [FUTEX_OP_CMP_GE] = (old >= bound),
    };
    long woken = futex_wake(call, call->a[0], call->a[2], FUTEX_BITSET_MATCH_ANY);
    return holds[comparison] ? woken + futex_wake(call, call->a[4], call->a[3], FUTEX_BITSET_MATCH_ANY) : woken;
}

long rf_sys_futex(struct rf_system_call *call) {
    enum { LAST_OPERATION = 13 };
    int operation = (int)call->a[1] & FUTEX_CMD_MASK;
    const struct timespec *time = (const struct timespec *)call->a[3];
    if ((operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) && time && !rf_is_valid_timeout(time))
        return -EINVAL;
    bool has_clock =
        operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAIT_REQUEUE_PI || operation == LAST_OPERATION;
    if ((unsigned)operation > LAST_OPERATION || operation == FUTEX_FD ||
        (call->a[1] & FUTEX_CLOCK_REALTIME && !has_clock))
        return -ENOSYS;
    long error = check_word(call->a[0]);
    if (error) return error;
    switch (operation) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET: return futex_wait(call, operation == FUTEX_WAIT_BITSET);
    case FUTEX_WAKE: return futex_wake(call, call->a[0], call->a[2], FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET: return futex_wake(call, call->a[0], call->a[2], (uint32_t)call->a[5]);
    case FUTEX_WAKE_OP: return futex_wake_op(call);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE: return futex_requeue(call, operation == FUTEX_CMP_REQUEUE);
    case FUTEX_UNLOCK_PI: /* of a free word, as glibc asks whether mutexes can inherit priority */
        if (!*(const uint32_t *)call->a[0]) return -EPERM;
        /* fall through */
    default: rf_refuse("the program uses futex operation %d; rf models all but those that inherit priority", operation);
    }
}
