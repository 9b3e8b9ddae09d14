/* tracing.c: see tracing.h. */
#include "arch/tracing.h"
#include "arch/machine.h"

#include <sys/ptrace.h>

enum { RED_ZONE = 128, SYSCALL_LENGTH = 2 };

static void set(pid_t tid, const struct user_regs_struct *registers) {
    rf_syscall(SYS_ptrace, PTRACE_SETREGS, tid, 0, registers);
}

bool rf_read_stopped_call(pid_t tid, struct rf_stopped_call *call, long *number, long arguments[6], uintptr_t *stack) {
    const struct user_regs_struct *r = &call->registers;
    if (rf_syscall(SYS_ptrace, PTRACE_GETREGS, tid, 0, r)) return false;
    const unsigned long long given[] = {r->rdi, r->rsi, r->rdx, r->r10, r->r8, r->r9};
    for (int i = 0; i < 6; i++) arguments[i] = (long)given[i];
    *number = (long)r->orig_rax;
    *stack = r->rsp - RED_ZONE;
    return true;
}

void rf_replace_stopped_call(pid_t tid, const struct rf_stopped_call *call, long number, const long arguments[6]) {
    struct user_regs_struct r = call->registers;
    unsigned long long *given[] = {&r.rdi, &r.rsi, &r.rdx, &r.r10, &r.r8, &r.r9};
    for (int i = 0; i < 6; i++) *given[i] = (unsigned long)arguments[i];
    r.orig_rax = (unsigned long)number;
    set(tid, &r);
}

void rf_skip_stopped_call(pid_t tid, const struct rf_stopped_call *call, long result) {
    struct user_regs_struct r = call->registers;
    r.orig_rax = -1ULL;
    r.rax = (unsigned long)result;
    set(tid, &r);
}

long rf_stopped_result(pid_t tid) {
    long result = 0;
    rf_syscall(SYS_ptrace, PTRACE_PEEKUSER, tid, offsetof(struct user_regs_struct, rax), &result);
    return result;
}

void rf_return_from_stopped_call(pid_t tid, const struct rf_stopped_call *call, long result) {
    struct user_regs_struct r = call->registers;
    r.rax = (unsigned long)result;
    set(tid, &r);
}

void rf_repeat_stopped_call(pid_t tid, const struct rf_stopped_call *call) {
    struct user_regs_struct r = call->registers;
    r.rax = r.orig_rax;
    r.rip -= SYSCALL_LENGTH;
    set(tid, &r);
}
