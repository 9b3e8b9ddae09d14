/* isolation.c: see isolation.h. */
#include "worker/isolation.h"

#include "arch/tcb.h"
#include "base/lifeline.h"
#include "os/os.h"
#include "os/snapshot.h"
#include "protocol/channel.h"
#include "sched/carrier.h"
#include "sched/tree/tree.h"
#include "worker/link.h"
#include "worker/worker.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OWN_STACK = 256 << 10 };

static RF_WORKER struct isolation {
    void *program_stack, *thread_pointer;
    const char *obstacle;
    uintptr_t own_stack_top; /* the program's stack is part of the snapshot */
    /* A child that leads a group has left the worker's, so the worker holds this for it. The program never sees it. */
    struct rf_lifeline lifeline;
    bool is_spawned, is_branch;
} *state;

void rf_isolation_init(void) {
    state = rf_worker_alloc(sizeof *state);
    state->own_stack_top = (uintptr_t)rf_worker_alloc(OWN_STACK) + OWN_STACK;
    state->lifeline = RF_NO_LIFELINE;
}

static void take_snapshot(void *unused) {
    const struct rf_thread *main = rf_running()->member->leader;
    void *main_stack = rf_running() == main ? state->program_stack : main->carrier.stack_pointer;
    state->thread_pointer = rf_thread_pointer();
    state->obstacle = rf_snapshot_take((uintptr_t)main_stack, state->is_branch);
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
    rf_set_thread_pointer(state->thread_pointer); /* an execution may end on any fiber */
    rf_switch_stack(&unused, rf_prepare_stack(state->own_stack_top, restore_snapshot, NULL));
    __builtin_unreachable();
}

static void await_child(long child, int *status) {
    *status = 0; /* so that the kernel finds it writable */
    while (rf_syscall(SYS_wait4, child, status, __WALL, 0) == -EINTR) continue;
}

static void die_with(long parent) {
    rf_syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (rf_syscall(SYS_getppid) != parent) rf_syscall(SYS_exit_group, 2);
}

/* libc's fork would take the running fiber for the only thread. The child sends no signal when it ends, which the
 * program would take for one of its own. */
enum rf_spawned rf_spawn_branch(int *status) {
    long parent = rf_syscall(SYS_getpid), child = rf_syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (child < 0) return RF_SPAWN_FAILED;
    if (child) {
        await_child(child, status);
        return RF_CHILD_ENDED;
    }
    die_with(parent);
    state->is_branch = true;
    rf_os_after_fork();
    rf_os_enter_branch();
    if (!rf_is_root()) {
        if (!rf_copy_world(RF_CHANNEL_FD, rf_world_offset())) rf_syscall(SYS_exit_group, 1);
        rf_go_apart();
    }
    return RF_IN_CHILD;
}

bool rf_is_branch(void) { return state->is_branch; }

enum rf_spawned rf_spawn(int *status) {
    if (state->lifeline.ends[0] < 0) state->lifeline = rf_lifeline_open();
    long parent = rf_syscall(SYS_getpid);
    int tid = rf_tcb_tid();
    pid_t child = _Fork();
    if (child < 0) return RF_SPAWN_FAILED;
    if (child) {
        await_child(child, status);
        rf_syscall(SYS_kill, -child, SIGKILL);
        return RF_CHILD_ENDED;
    }
    /* libc's recursive locks name their owner by it, and the program may be inside dlopen. */
    if (rf_channel->settings.isolation == RF_ISOLATION_FORK) rf_tcb_set_tid(rf_thread_pointer(), tid);
    rf_lifeline_tie(&state->lifeline, (pid_t)rf_syscall(SYS_getpid));
    rf_lifeline_close(&state->lifeline);
    die_with(parent);
    state->is_spawned = true;
    rf_os_after_fork();
    return RF_IN_CHILD;
}

bool rf_is_spawned(void) { return state->is_spawned; }

void rf_lead_process_group(void) {
    if (state->is_spawned) rf_syscall(SYS_setpgid, 0, 0);
}
