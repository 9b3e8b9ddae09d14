/* spares.c: forks that copy no address space.
 *
 * A spare is a copy of the root that outlasts executions, and shares its descriptors and its current directory. For a
 * fork it lends its memory to a new process, which goes back to the snapshot and takes on what the root has changed
 * since. The kernel gives that one its own copy of the descriptors, as in any fork.
 *
 * Invariant: a spare's child has the memory that a real fork would give it. Where that is in doubt the fork is real,
 * and a spare whose child did what a rewind cannot undo is never used again.
 */
#include "os/process/family.h"
#include "os/snapshot.h"
#include "sched/carrier.h"

#include <linux/futex.h>
#include <sched.h>

#include <sys/prctl.h>
#include <sys/wait.h>

enum { MOST_SPARES = 16, OWN_STACK = 64 << 10, FEW_LOSSES = 8 };

static const enum rf_zone growing_zones[] = {RF_ZONE_HEAP, RF_ZONE_HEAP_MAP, RF_ZONE_PROCESS};

/* Shared with the spares. */
struct order {
    uint32_t bells[MOST_SPARES]; /* futexes */
    struct rf_space *child;
    void *stack_pointer;
    uintptr_t zone_ends[RF_COUNT(growing_zones)];
    size_t size;
    struct change {
        uintptr_t address;
        size_t size;
    } changes[]; /* each is followed by its bytes */
};

static RF_WORKER struct spares {
    struct order *order; /* null until the first fork */
    uintptr_t own_stack_top, shadow_top;
    int pids[MOST_SPARES];
    uint32_t chosen;
    uint64_t uses, losses;
    bool is_ordered, is_spare;
} *spares;

static RF_PROCESS struct rf_space *guests[MOST_SPARES]; /* the latest child of each */

void rf_spares_init(void) { spares = rf_worker_alloc(sizeof *spares); }

bool rf_has_spares(void) { return spares->order && !spares->is_spare; }

bool rf_is_spare(int real_pid) {
    for (uint32_t i = 0; i < MOST_SPARES; i++)
        if (spares->pids[i] == real_pid) return true;
    return false;
}

static struct change *change_at(size_t offset) { return (struct change *)((char *)spares->order->changes + offset); }
static size_t room_for(size_t size) { return sizeof(struct change) + rf_align_up(size, sizeof(struct change)); }

static bool add_change(uintptr_t address, size_t size) {
    struct order *order = spares->order;
    if (size > RF_SPARES_MEMORY || sizeof *order + order->size + room_for(size) > RF_SPARES_MEMORY) return false;
    struct change *change = change_at(order->size);
    *change = (struct change){address, size};
    memcpy(change + 1, (const void *)address, size);
    order->size += room_for(size);
    return true;
}

/* An empty change stands between the variables that list the program's mappings and what those hold. */
static bool take_on_changes(void) {
    for (size_t i = 0; i < RF_COUNT(growing_zones); i++)
        if (!rf_zone_extend(growing_zones[i], spares->order->zone_ends[i])) return false;
    for (size_t at = 0; at < spares->order->size; at += room_for(change_at(at)->size)) {
        const struct change *change = change_at(at);
        if (!change->size && !rf_redo_mappings()) return false;
        rf_touch_for_kernel((long)change->address, change->size);
        memcpy((void *)change->address, change + 1, change->size);
    }
    return true;
}

/* In the child, whose descriptors are its own. */
static void resume_fork(void) {
    void *unused;
    spares->order->child->real_pid = (int)rf_syscall(SYS_getpid);
    rf_undo_mappings();
    rf_snapshot_restore();
    rf_shadow_free_from(spares->shadow_top);
    if (!take_on_changes()) rf_syscall(SYS_exit_group, 0);
    rf_switch_stack(&unused, spares->order->stack_pointer);
}

static _Noreturn void serve(long root) {
    uint32_t *bell = &spares->order->bells[spares->chosen];
    spares->shadow_top = rf_shadow_top();
    spares->is_spare = true;
    rf_syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    rf_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){~((uint64_t)1 << (SIGSEGV - 1))}, 0, sizeof(uint64_t));
    rf_snapshot_leave_world();
    for (bool works = rf_syscall(SYS_getppid) == root; works;) {
        while (!__atomic_exchange_n(bell, 0, __ATOMIC_ACQUIRE)) rf_syscall(SYS_futex, bell, FUTEX_WAIT, 0, 0);
        works = rf_clone_into(CLONE_VM | CLONE_VFORK | CLONE_PARENT, spares->own_stack_top - OWN_STACK / 2,
                              resume_fork) > 0;
    }
    for (;;) rf_syscall(SYS_exit_group, 0);
}

static bool has_spare(void) {
    int *pid = &spares->pids[spares->chosen];
    if (*pid) return true;
    spares->order->bells[spares->chosen] = 0;
    long root = rf_syscall(SYS_getpid), real = rf_clone((struct rf_clone){.flags = CLONE_FILES | CLONE_FS | SIGCHLD});
    if (!real) serve(root);
    *pid = (int)RF_MAX(real, 0);
    return real > 0;
}

/* Off the program's stack, which is among the changes. */
static void place_order(void *unused) {
    struct order *order = spares->order;
    order->size = 0;
    for (size_t i = 0; i < RF_COUNT(growing_zones); i++) order->zone_ends[i] = rf_zone_end(growing_zones[i]);
    spares->is_ordered = rf_each_change((uintptr_t)order->stack_pointer, add_change) &&
                         add_change((uintptr_t)order, 0) && rf_each_private_mapping(add_change) && has_spare();
    rf_switch_stack(&unused, order->stack_pointer);
}

static bool is_living(const struct rf_space *space) {
    const struct rf_space *living = rf_family.root;
    while (living && living != space) living = living->next;
    return living;
}

static void retire_if_unfit(uint32_t number) {
    int pid = spares->pids[number];
    if (!pid) return;
    bool is_dead = rf_syscall(SYS_wait4, pid, 0, WNOHANG | __WALL, 0);
    if (!is_dead && !(guests[number] && guests[number]->cannot_rewind)) return;
    if (!is_dead) {
        rf_syscall(SYS_kill, pid, SIGKILL);
        rf_reap(pid);
    }
    guests[number] = NULL;
    spares->pids[number] = 0;
    spares->losses++;
}

void rf_review_spares(void) {
    for (uint32_t i = 0; i < MOST_SPARES; i++)
        if (guests[i]) retire_if_unfit(i);
}

enum rf_spare_fork rf_fork_by_spare(struct rf_space *child) {
    if (!rf_is_root() || !rf_has_snapshot() || rf_stacks_top() != RF_ZONE(RF_ZONE_STACKS) || rf_has_raised_limits() ||
        spares->losses > FEW_LOSSES + spares->uses / 4)
        return RF_NO_SPARE;
    if (!spares->order) {
        spares->order = rf_keep(RF_SPARES_MEMORY);
        spares->own_stack_top = (uintptr_t)rf_worker_alloc(OWN_STACK) + OWN_STACK;
    }
    uint32_t number = 0;
    while (number < MOST_SPARES && is_living(guests[number])) number++;
    if (number == MOST_SPARES) return RF_NO_SPARE;
    retire_if_unfit(spares->chosen = number);
    rf_switch_stack(&spares->order->stack_pointer, rf_prepare_stack(spares->own_stack_top, place_order, NULL));
    if (spares->is_spare) return RF_IN_SPARE;
    if (!spares->is_ordered) return RF_NO_SPARE;

    spares->uses++;
    guests[number] = child;
    spares->order->child = child;
    child->real_pid = spares->pids[number]; /* until the child knows its own, so that a death is noticed */
    rf_bring_to_this_processor(child->real_pid);
    __atomic_store_n(&spares->order->bells[number], 1, __ATOMIC_RELEASE);
    rf_syscall(SYS_futex, &spares->order->bells[number], FUTEX_WAKE, 1);
    return RF_SPARE_ORDERED;
}
