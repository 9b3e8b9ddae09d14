/* outsiders.c: the root's real children, and those of their descendants that run programs not built with rf.
 *
 * Invariant: before the next step, whatever the program has set going outside has come to rest: it has ended, sleeps,
 * or has started an instrumented program that has joined. So a short helper takes no virtual time, and acts at the same
 * point of every execution. One that computes for long is left to run beside the threads.
 */
#include "os/process/family.h"
#include "os/process/procfs.h"
#include "sched/execution.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/wait.h>

static RF_WORLD struct {
    int *children; /* that have not been reaped, so that their ids are still theirs */
    uint32_t count, capacity;
    bool has_strays; /* they count as one member outside */
    bool is_busy;
} real;

void rf_add_real_child(int real_pid) {
    RF_RESERVE(real.children, real.count, real.capacity);
    real.children[real.count++] = real_pid;
}

static void forget_child(long real_pid) {
    for (uint32_t i = real.count; i-- > 0;)
        if (real.children[i] == real_pid) real.children[i] = real.children[--real.count];
}

static struct rf_member *outside_member(long real_pid) {
    RF_EACH_MEMBER (member)
        if (member->state == RF_MEMBER_OUTSIDE && member->real_pid == real_pid) return member;
    return NULL;
}

static bool is_scheduled(int real_pid) {
    RF_EACH_MEMBER (member)
        if (member->state == RF_MEMBER_SCHEDULED &&
            (member->real_pid == real_pid || rf_kin_of(member)->stand_in == real_pid))
            return true;
    return false;
}

static void reap(void) {
    int status = 0;
    for (long pid; (pid = rf_syscall(SYS_wait4, -1, &status, WNOHANG | __WALL, 0)) > 0;) {
        forget_child(pid);
        struct rf_member *member = outside_member(pid);
        if (member) {
            rf_stamp_join(&member->past, &rf_family.outside);
            rf_end_member(member, status);
        } else if (is_scheduled((int)pid)) {
            rf_refuse_lost_space(WTERMSIG(status));
        }
    }
}

/* The member outside that a real process descends from; the program, if there is no telling. */
static struct rf_member *ancestor_of(int real_pid) {
    while (real_pid > 1 && !outside_member(real_pid)) real_pid = rf_real_parent(real_pid);
    return real_pid > 1 ? outside_member(real_pid) : rf_family.program;
}

static void admit(void) {
    struct rf_tree *tree = rf_family.tree;
    int pid = (int)__atomic_load_n(&tree->knocking, __ATOMIC_ACQUIRE);
    if (!pid) return;
    struct rf_member *member = outside_member(pid), *ancestor = member;
    if (!member) {
        ancestor = ancestor_of(tree->stand_in);
        member = rf_new_member(NULL);
        member->group = ancestor->group;
        member->session = ancestor->session;
        member->has_stand_in = tree->stand_in;
        rf_stamp_copy(&member->past, &ancestor->past);
        *rf_kin_of(member) =
            (struct rf_kin){.stand_in = tree->stand_in,
                            .foster_pid = tree->stand_in ? rf_visible_pid(rf_real_parent(tree->stand_in)) : 0};
        rf_add_real_child(pid);
    }
    struct rf_thread *thread = rf_first_thread(member, rf_new_space(pid), ancestor->leader);
    tree->newcomer = thread;
    __atomic_store_n(&tree->admitted, 1, __ATOMIC_RELEASE);
    rf_syscall(SYS_futex, &tree->admitted, FUTEX_WAKE, INT32_MAX);
    rf_os.adopt(thread);
    tree->admitted = 0;
    tree->knocking = 0;
    __atomic_store_n(&tree->door, 0, __ATOMIC_RELEASE);
}

/* A child that is no member outside is a space, or was one and is on its way out. */
static bool is_ours(int real_pid) {
    for (uint32_t i = 0; i < real.count; i++)
        if (real.children[i] == real_pid && !outside_member(real_pid)) return true;
    return is_scheduled(real_pid) || rf_is_spare(real_pid);
}

static struct rf_survey look(bool for_deadlock) {
    admit();
    reap();
    struct rf_survey survey = rf_survey_descendants(is_ours, for_deadlock);
    rf_family.outside_count += (survey.count > 0) - real.has_strays;
    real.has_strays = survey.count;
    return survey;
}

/* One process may wake another just as it goes to sleep, so rest must be seen twice. */
static void settle(void *waits) {
    enum { SHORTEST = 50 * RF_MICROSECOND, LONGEST = RF_MILLISECOND, MOST_TICKS = 10, MOST_PAUSES = 4000 };
    uint64_t pause = SHORTEST, first_ticks = 0;
    for (int rests = 0, pauses = 0; rests < 2;) {
        struct rf_survey survey = look(false);
        if (!pauses) first_ticks = survey.ticks;
        rests = survey.running || rf_family.tree->knocking ? 0 : rests + 1;
        if (rests) continue;
        if (!*(bool *)waits || real.is_busy || survey.ticks > first_ticks + MOST_TICKS || ++pauses > MOST_PAUSES) {
            real.is_busy |= *(bool *)waits;
            return;
        }
        rf_syscall(SYS_futex, &rf_family.tree->knocking, FUTEX_WAIT, 0, &(struct timespec){.tv_nsec = (long)pause});
        pause = RF_MIN(pause + pause / 2, (uint64_t)LONGEST);
        rf_os.tick(false);
    }
    real.is_busy = false;
}

void rf_glance_outside(void) { rf_visit(rf_family.root, settle, &(bool){false}, sizeof(bool)); }

void rf_settle_outside(void) {
    do {
        rf_calm_outside();
        rf_visit(rf_family.root, settle, &(bool){true}, sizeof(bool));
        rf_visit_all(rf_look_again_here, NULL, 0);
    } while (rf_outside_is_stirred());
}

static void look_for_deadlock(void *is_stuck) { *(bool *)is_stuck = !look(true).may_go_on; }

bool rf_outsiders_are_stuck(void) {
    bool is_stuck = false;
    rf_visit(rf_family.root, look_for_deadlock, &is_stuck, sizeof is_stuck);
    return is_stuck;
}

void rf_reap(int real_pid) {
    while (rf_syscall(SYS_wait4, real_pid, 0, __WALL, 0) == -EINTR) continue;
}

static bool take_child(int real_pid) {
    if (!rf_is_spare(real_pid)) rf_add_real_child(real_pid);
    return true;
}

/* The children of those that die come to the root in their turn. */
void rf_end_real_children(void) {
    bool had_outsiders = rf_family.outside_count;
    do {
        for (uint32_t i = 0; i < real.count; i++) rf_syscall(SYS_kill, real.children[i], SIGKILL);
        for (; real.count; real.count--) rf_reap(real.children[real.count - 1]);
        if (had_outsiders) rf_survey_descendants(take_child, false);
    } while (real.count);
}
