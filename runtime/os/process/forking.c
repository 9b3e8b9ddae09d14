/* forking.c: fork, vfork and clone of a process.
 *
 * Invariant: every child is a real copy, even where it would borrow its parent's memory until an exec. What such a
 * child writes to the calling thread's stack is copied back, which is how posix_spawn learns of an error.
 */
#include "os/io/descriptors.h"
#include "os/process/family.h"
#include "os/process/tasks.h"
#include "os/signals/signals.h"
#include "os/snapshot.h"
#include "sched/execution.h"
#include "sched/resource.h"

#include <errno.h>
#include <sched.h>

struct rf_vfork {
    struct rf_queue parent;
    bool is_over;
    uint8_t *stack; /* in both processes */
    size_t size;
    uint8_t *before, *after;
};

struct rf_kin *rf_kin_of(struct rf_member *member) {
    if (!member->kin) member->kin = rf_alloc(sizeof *member->kin);
    return member->kin;
}

void rf_open_tree(void) {
    if (rf_has_tree()) return;
    /* The snapshot would not see what another process writes. */
    rf_touch_for_kernel((long)RF_ZONE(RF_ZONE_EXECUTION), rf_alloc_top() - RF_ZONE(RF_ZONE_EXECUTION));
    rf_save_all_descriptors();
    rf_plant_tree();
    rf_share_resources();
    rf_stay_on_this_processor();
    rf_os.before_first_child();
    rf_os.share_tree(rf_family.tree);
}

/* Not by memcpy, which a sanitizer would stop at the first gap between two locals. */
static uint8_t *copy_of_stack(const struct rf_vfork *vfork) {
    uint8_t *copy = rf_alloc(vfork->size);
    for (size_t i = 0; i < vfork->size; i++) copy[i] = ((const volatile uint8_t *)vfork->stack)[i];
    return copy;
}

static struct rf_vfork *begin_vfork(const struct rf_system_call *call) {
    enum { MOST_COPIED = 64 << 10 };
    struct rf_vfork *vfork = rf_alloc(sizeof *vfork);
    uintptr_t stack = call->trap ? rf_interrupted_stack(call->trap) : 0;
    if (!stack || stack < call->self->carrier.stack_low || stack >= call->self->carrier.stack_high) return vfork;
    vfork->stack = (uint8_t *)stack;
    vfork->size = RF_MIN(call->self->carrier.stack_high - stack, (size_t)MOST_COPIED);
    vfork->before = copy_of_stack(vfork);
    return vfork;
}

static void release_vfork_parent(struct rf_member *member) {
    struct rf_vfork *vfork = rf_kin_of(member)->vfork;
    if (!vfork) return;
    member->kin->vfork = NULL;
    if (vfork->size) vfork->after = copy_of_stack(vfork);
    vfork->is_over = true;
    rf_recheck(&vfork->parent);
}

static bool is_released(const struct rf_thread *parent) {
    return ((const struct rf_vfork *)parent->run.wait->subject)->is_over;
}

static void await_vfork(struct rf_thread *self, struct rf_vfork *vfork, struct rf_member *child) {
    rf_prepare(self, RF_OP_IO, rf_call_site(self), 0, 0, RF_GLOBAL);
    self->step.detail = (struct rf_detail){RF_ON_PROCESS, .target = child->number};
    rf_await(self, &(struct rf_wait){
                       .queue = &vfork->parent, .is_over = is_released, .subject = vfork, .deadline = RF_NEVER});
    rf_acquire(&self->view, &child->past);
    rf_done(self);
    for (size_t i = 0; i < vfork->size; i++)
        if (vfork->after[i] != vfork->before[i]) vfork->stack[i] = vfork->after[i];
}

static void become_child(struct rf_system_call *call, struct rf_thread *child, struct rf_clone asked) {
    child->space->real_pid = (int)rf_syscall(SYS_getpid);
    rf_become_child(call->self = child);
    rf_os_after_fork();
    rf_signals_after_fork();
    rf_timers_after_fork();
    rf_branching_begin_process(1);
    rf_close_holds();
    rf_kernel_waiters = (struct rf_queue){0};
    if (asked.stack) rf_trapped_set_stack(call->trap, asked.stack);
}

/* Returns as clone does, but not the child's id. */
static long copy_process(struct rf_space *space, struct rf_clone asked) {
    enum { PASSED = CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID };
    switch (rf_fork_by_spare(space)) {
    case RF_SPARE_ORDERED: return 1;
    case RF_IN_SPARE:
        if (asked.flags & CLONE_CHILD_SETTID) *asked.child_tid = (int)rf_syscall(SYS_getpid);
        return 0;
    case RF_NO_SPARE: break;
    }
    unsigned long flags = (asked.flags & PASSED) | SIGCHLD | CLONE_PARENT_SETTID | (rf_is_root() ? 0 : CLONE_PARENT);
    return rf_clone((struct rf_clone){flags, 0, &space->real_pid, asked.child_tid});
}

static long fork_scheduled(struct rf_system_call *call, struct rf_clone asked) {
    struct rf_thread *self = call->self;
    /* A child copies all that other threads are in the middle of, the locks that they hold included. */
    if (self->member->live_count > 1) rf_learn_for_later(RF_UNLOCK_POINT);
    if (rf_live_count() > 1) rf_simple_step(self, RF_OP_CALL, rf_call_site(self));
    rf_open_tree();
    struct rf_vfork *vfork = asked.flags & CLONE_VFORK ? begin_vfork(call) : NULL;
    struct rf_thread *child = rf_fork_thread(self);
    struct rf_member *member = child->member;
    rf_kin_of(member)->exit_signal = (int)(asked.flags & CSIGNAL);
    member->kin->vfork = vfork;

    /* The child is born with the turn. */
    rf_family.tree->holder = child->space;
    long real = copy_process(child->space, asked);
    if (real < 0)
        rf_refuse("the system has no room for another process (%s); raise `ulimit -u`, or free some memory",
                  strerrordesc_np((int)-real));
    if (!real) {
        become_child(call, child, asked);
        rf_add_real_child(child->space->real_pid);
        return 0;
    }
    rf_resume(self, rf_await_turn());
    if (asked.flags & CLONE_PARENT_SETTID) *asked.parent_tid = member->pid;
    if (vfork) await_vfork(self, vfork, member);
    return member->pid;
}

long rf_sys_clone(struct rf_system_call *call) {
    enum { KNOWN = CSIGNAL | CLONE_VM | CLONE_VFORK | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | CLONE_PARENT_SETTID };
    struct rf_clone asked = rf_clone_arguments(call->a);
    if (asked.flags & CLONE_VM && !(asked.flags & CLONE_VFORK))
        rf_refuse("the program starts a thread without pthread_create, by clone or inside libc (POSIX AIO, "
                  "mq_notify, getaddrinfo_a), and rf cannot schedule that");
    if (asked.stack && !call->trap)
        rf_refuse("the program gives a new stack to syscall(SYS_clone); call clone() instead");
    rf_start();
    if (!rf_schedules_children()) return rf_clone_unscheduled(call, asked.flags & CLONE_VM && asked.stack);
    if (asked.flags & CLONE_PIDFD) return -EINVAL; /* as in a kernel that has none */
    if (asked.flags & ~(unsigned long)KNOWN)
        rf_refuse("the program clones a process with the flags %#lx, which rf cannot follow; use fork",
                  asked.flags & ~(unsigned long)KNOWN);
    return fork_scheduled(call, asked);
}

void rf_space_ending(struct rf_thread *self) {
    rf_note_use(self, rf_resource(RF_KERNEL, 0), RF_CHANGES);
    rf_close_all_descriptors(self);
    if (!rf_is_root()) rf_unmap_shared();
    rf_note_unlocking();
    rf_kernel_changed();
    release_vfork_parent(self->member);
}
