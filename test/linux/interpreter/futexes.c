/* futexes.c: the futex operations, on two words, and membarrier. */
#include "script.h"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int words[2];

static long futex(long operation, long value, long timeout_or_count, long last) {
    enum { FIRST, SECOND, MISALIGNED } which = ONE_OF(FIRST, FIRST, FIRST, FIRST, FIRST, SECOND, SECOND, MISALIGNED);
    char *word = which == MISALIGNED ? (char *)words + 1 : (char *)&words[which];
    operation |= ONE_OF(1, 1, 1, 1, 1, 1, 1, 0) * FUTEX_PRIVATE_FLAG;
    return or_errno(syscall(SYS_futex, word, operation, value, timeout_or_count, &words[ONE_OF(1, 1, 1, 0)], last));
}

static long some_value(void) { return ONE_OF(0, 0, 0, 0, 0, 1); }
static long some_bits(void) { return ONE_OF(1, 2, 3, FUTEX_BITSET_MATCH_ANY, 0); }
static long some_clock_flag(void) { return ONE_OF(0, 0, 0, 0, 0, FUTEX_CLOCK_REALTIME); }

static long wait_for(void) {
    struct timespec span;
    return futex(FUTEX_WAIT | some_clock_flag(), some_value(), (long)some_span_or_none(&span), 0);
}

static long wait_until(void) {
    struct timespec time;
    const struct timespec *deadline = some_deadline(some_clock_flag() ? CLOCK_REALTIME : CLOCK_MONOTONIC, &time);
    return futex(FUTEX_WAIT_BITSET | some_clock_flag(), some_value(), (long)deadline, some_bits());
}

static long wake(void) {
    return futex(ONE_OF(FUTEX_WAKE, FUTEX_WAKE_BITSET) | some_clock_flag(), ONE_OF(0, 1, 1, 2, INT_MAX, -1), 0,
                 some_bits());
}

static long requeue(void) {
    return futex(ONE_OF(FUTEX_REQUEUE, FUTEX_CMP_REQUEUE), ONE_OF(0, 0, 0, 1, 1, -1), ONE_OF(0, 1, 1, INT_MAX, -1),
                 some_value());
}

static long wake_and_operate(void) {
    long operation = ONE_OF(FUTEX_OP_SET, FUTEX_OP_ADD, FUTEX_OP_ANDN, FUTEX_OP_XOR | FUTEX_OP_OPARG_SHIFT, 6);
    long code = FUTEX_OP(operation, ONE_OF(0, 0, 1), ONE_OF(FUTEX_OP_CMP_EQ, FUTEX_OP_CMP_GT, 7), 0);
    long result = futex(FUTEX_WAKE_OP, ONE_OF(0, 1, 2), ONE_OF(0, 1, INT_MAX), code);
    note(words[0]);
    note(words[1]);
    return result;
}

static long store(void) { return words[ONE_OF(0, 1)] = (int)some_value(); }

static long unknown_operation(void) { return futex(ONE_OF(FUTEX_FD, 20), 0, 0, 0); }

static long fence_all(void) {
    long command = ONE_OF(MEMBARRIER_CMD_PRIVATE_EXPEDITED, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED,
                          MEMBARRIER_CMD_GLOBAL_EXPEDITED, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 3);
    return or_errno(syscall(SYS_membarrier, command, ONE_OF(0, 0, 0, 2), 0));
}

const struct family futex_calls = {NULL, (const struct call[]){CALL(wait_for, 6),
                                                               CALL(wait_until, 5),
                                                               CALL(wake, 6),
                                                               CALL(requeue, 5),
                                                               CALL(wake_and_operate, 2),
                                                               CALL(store, 1),
                                                               CALL(unknown_operation, 1),
                                                               CALL(fence_all, 2),
                                                               COMPANY_CALL(interrupt, 2),
                                                               {0}}};
