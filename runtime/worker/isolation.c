/* isolation.c: see isolation.h. */
#include "worker/isolation.h"

#include "base/lifeline.h"
#include "os/os.h"
#include "os/snapshot.h"
#include "sched/carrier.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { OWN_STACK = 256 << 10 };

static RF_WORKER struct isolation {
    void *program_stack;
    const char *obstacle;
    uintptr_t own_stack_top; /* the program's stack is part of the snapshot */
    /* A child that leads a group has left the worker's, so the worker holds this for it. The program never sees it. */
    struct rf_lifeline lifeline;
    bool is_spawned;
} *state;

void rf_isolation_init(void) {
    state = rf_worker_alloc(sizeof *state);
    state->own_stack_top = (uintptr_t)rf_worker_alloc(OWN_STACK) + OWN_STACK;
    state->lifeline = RF_NO_LIFELINE;
}

static void take_snapshot(void *unused) {
    state->obstacle = rf_snapshot_take((uintptr_t)state->program_stack);
    rf_switch_stack(&unused, state->program_stack);
}

static void restore_snapshot(void *unused) {
    rf_snapshot_restore();
    rf_switch_stack(&unused, state->program_stack);
}

const char *rf_checkpoint(void) {
    rf_switch_stack(&state->program_stack, rf_prepare_stack(state->own_stack_top, take_snapshot, NULL));
    return state->obstacle;
}

void rf_restore(void) {
    void *unused;
    rf_carrier_return_to_main();
    rf_switch_stack(&unused, rf_prepare_stack(state->own_stack_top, restore_snapshot, NULL));
    __builtin_unreachable();
}

enum rf_spawned rf_spawn(int *status) {
    if (state->lifeline.ends[0] < 0) state->lifeline = rf_lifeline_open();
    long parent = rf_syscall(SYS_getpid);
    pid_t child = _Fork();
    if (child < 0) return RF_SPAWN_FAILED;
    if (child) {
        while (rf_syscall(SYS_wait4, child, status, 0, 0) == -EINTR) continue;
        rf_syscall(SYS_kill, -child, SIGKILL);
        return RF_CHILD_ENDED;
    }
    rf_lifeline_tie(&state->lifeline, (pid_t)rf_syscall(SYS_getpid));
    rf_lifeline_close(&state->lifeline);
    rf_syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (rf_syscall(SYS_getppid) != parent) rf_syscall(SYS_exit_group, 2);
    state->is_spawned = true;
    rf_os_after_fork();
    return RF_IN_CHILD;
}

bool rf_is_spawned(void) { return state->is_spawned; }

void rf_lead_process_group(void) {
    if (state->is_spawned) rf_syscall(SYS_setpgid, 0, 0);
}
