/* credentials.c: user and group ids, which the kernel keeps for each thread and libc changes for all.
 *
 * Invariant: a kernel thread repeats every change before its next system call. libc's own way, a signal to each thread,
 * would have several run at once, so it is told that there are no others.
 */
#include "os/handlers.h"
#include "os/process/tasks.h"

#include <string.h>

static RF_PROCESS struct {
    struct change {
        long number, a[3];
        long kernel_thread; /* that made it; fibers share one */
    } *items;
    uint32_t count, capacity;
} changes;

long rf_sys_credentials(struct rf_system_call *call) {
    if (rf_has_started()) rf_cannot_rewind("the program changes its user or groups");
    long error = rf_pass(call);
    if (error || !rf_is_threaded()) return error;
    struct change change = {call->number, {call->a[0], call->a[1], call->a[2]}, rf_syscall(SYS_gettid)};
    size_t size = call->number == SYS_setgroups ? (unsigned)call->a[0] * sizeof(gid_t) : 0;
    if (size) change.a[1] = (long)memcpy(rf_alloc(size), (const void *)call->a[1], size);
    RF_RESERVE(changes.items, changes.count, changes.capacity);
    changes.items[changes.count++] = change;
    rf_task_of(call->self)->credentials_seen = changes.count;
    return 0;
}

void rf_update_credentials(struct rf_thread *self) {
    if (RF_LIKELY(!changes.count)) return;
    for (uint32_t *seen = &rf_task_of(self)->credentials_seen; *seen < changes.count; ++*seen) {
        const struct change *change = &changes.items[*seen];
        if (change->kernel_thread != rf_syscall(SYS_gettid))
            rf_syscall(change->number, change->a[0], change->a[1], change->a[2]);
    }
}
