/* tracing.h: the system call at which another process has stopped for its tracer. */
#ifndef RF_ARCH_TRACING_H
#define RF_ARCH_TRACING_H

#include <linux/audit.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

enum { RF_AUDIT_ARCH = AUDIT_ARCH_X86_64 };

struct rf_stopped_call {
    struct user_regs_struct registers;
};

/* At its start. `stack` gets the address below which the caller has nothing in use. */
bool rf_read_stopped_call(pid_t tid, struct rf_stopped_call *call, long *number, long arguments[6], uintptr_t *stack);
void rf_replace_stopped_call(pid_t tid, const struct rf_stopped_call *call, long number, const long arguments[6]);
void rf_skip_stopped_call(pid_t tid, const struct rf_stopped_call *call, long result);

/* At its end. The last two give the caller its own arguments back. */
long rf_stopped_result(pid_t tid);
void rf_return_from_stopped_call(pid_t tid, const struct rf_stopped_call *call, long result);
void rf_repeat_stopped_call(pid_t tid, const struct rf_stopped_call *call);

#endif
