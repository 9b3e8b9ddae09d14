/* handoff.c: passing the turn between spaces. The world's variables go with it; its memory is mapped in all.
 *
 * Invariant: a space without the turn has one thread in `serve`, and touches nothing shared but its own futex.
 */
#include "arch/machine.h"
#include "model/seq_cst.h"
#include "sched/execution.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/wait.h>

extern const char rf_text_begin[] __attribute__((weak)), rf_text_end[] __attribute__((weak));

size_t rf_runtime_size(void) { return (size_t)(rf_text_end - rf_text_begin); }

static size_t world_size(void) { return (size_t)(rf_world_end - rf_world_begin); }

void rf_plant_tree(void) {
    struct rf_tree *tree = rf_family.tree = rf_alloc(sizeof *tree + world_size());
    tree->holder = rf_family.root;
    tree->root_pid = rf_family.root->real_pid = rf_family.program->real_pid = (int)rf_syscall(SYS_getpid);
    tree->runtime_size = rf_runtime_size();
    rf_process.tree = tree;
    rf_seq_cst_share();
}

static void send(struct rf_space *to, struct rf_turn_note note) {
    if (rf_process.is_apart) rf_cut(false);
    struct rf_tree *tree = rf_process.tree;
    if (rf_approximation && !*tree->approximation)
        strncat(tree->approximation, rf_approximation, sizeof tree->approximation - 1);
    memcpy(tree->world, rf_world_begin, world_size());
    tree->note = note;
    tree->holder = to;
    __atomic_store_n(&to->turn, 1, __ATOMIC_RELEASE);
    rf_syscall(SYS_futex, &to->turn, FUTEX_WAKE, 1);
}

/* A space that ends passes the turn on first, so one that is dead with the turn was killed. */
static void check_holder(void) {
    const struct rf_space *holder = __atomic_load_n(&rf_process.tree->holder, __ATOMIC_ACQUIRE);
    siginfo_t end = {0};
    if (holder == rf_here() || !holder->real_pid) return;
    long error = rf_syscall(SYS_waitid, P_PID, holder->real_pid, &end, WEXITED | WNOHANG | WNOWAIT | __WALL, 0);
    if ((error || end.si_pid) && holder == __atomic_load_n(&rf_process.tree->holder, __ATOMIC_ACQUIRE))
        rf_refuse_lost_space(end.si_status);
}

void rf_refuse_lost_space(int signal) {
    rf_refuse("a process of the program was killed where rf could not follow (signal %d), as by a program that was not "
              "built with rf or for want of memory; build that program with rf-cc, or free some memory",
              signal);
}

static struct rf_turn_note receive(void) {
    const struct timespec patience = {.tv_nsec = RF_SECOND / 4};
    uint32_t *turn = &rf_here()->turn;
    while (!__atomic_exchange_n(turn, 0, __ATOMIC_ACQUIRE))
        if (rf_syscall(SYS_futex, turn, FUTEX_WAIT, 0, rf_is_root() ? &patience : NULL) == -ETIMEDOUT) check_holder();
    memcpy(rf_world_begin, rf_process.tree->world, world_size());
    return rf_process.tree->note;
}

/* Returns at the end of a visit that this space has made, or when its thread is to run. */
static void serve(void) {
    for (;;) {
        struct rf_turn_note note = receive();
        if (note.kind == RF_RUN || note.kind == RF_RETURN) return;
        if (note.kind == RF_CALL) {
            int saved = errno;
            ((rf_errand *)((const char *)rf_visit + note.errand))(note.data);
            errno = saved;
            send(note.from, (struct rf_turn_note){.kind = RF_RETURN});
            continue;
        }
        rf_world.running = rf_next_after(rf_world.running);
        if (rf_is_here(rf_world.running)) return;
        send(rf_world.running->space, (struct rf_turn_note){.kind = RF_RUN});
    }
}

struct rf_thread *rf_await_turn(void) {
    serve();
    return rf_world.running;
}

struct rf_thread *rf_pass_turn(struct rf_thread *next) {
    if (rf_process.is_apart) rf_cut(false);
    rf_world.running = next;
    send(next->space, (struct rf_turn_note){.kind = RF_RUN});
    return rf_await_turn();
}

void rf_leave_to_root(void) {
    if (!rf_is_root()) return send(rf_family.root, (struct rf_turn_note){.kind = RF_GO_ON});
    rf_pass_turn(rf_next_after(rf_world.running));
    __builtin_unreachable();
}

void rf_visit(struct rf_space *space, rf_errand *errand, void *data, size_t size) {
    if (space == rf_here()) return errand(data);
    void *copy = size ? memcpy(rf_borrow(size), data, size) : data;
    send(space, (struct rf_turn_note){RF_CALL, (const char *)errand - (const char *)rf_visit, copy, rf_here()});
    serve();
    if (size) {
        memcpy(data, copy, size);
        rf_give_back(copy, size);
    }
    if (rf_fast.calls && rf_is_here(rf_world.running)) rf_refresh(rf_world.running);
}

void rf_visit_all(rf_errand *errand, void *data, size_t size) {
    for (struct rf_space *space = rf_family.root; space; space = space->next) rf_visit(space, errand, data, size);
}

static void publish_sites(void *unused) {
    (void)unused;
    rf_sites_publish();
}

void rf_before_new_code(void) {
    if (rf_has_tree() && !rf_site_numbers.published) rf_visit(rf_family.root, publish_sites, NULL, 0);
}
