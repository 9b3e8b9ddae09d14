/* loop.c: see loop.h. */
#include "worker/loop.h"

#include "os/files/overlay.h"
#include "os/snapshot.h"
#include "sched/execution.h"
#include "sched/tree/tree.h"
#include "worker/isolation.h"
#include "worker/link.h"
#include "worker/results.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_STEPS_IN_VAIN = 200000000, NO_CHECKPOINT = 3 };

/* Shared with the children. */
static RF_WORKER struct loop {
    struct rf_chooser chooser;
    const struct rf_plan *plan;
    bool fibers, concluded;
    bool cannot_branch;
} *loop;

static enum rf_isolation isolation(void) { return rf_channel->settings.isolation; }

static bool is_in_vain(void) {
    return (rf_channel->threads_in_child && rf_channel->most_threads == 1) ||
           (!rf_channel->finished && rf_channel->cut_short > 1 && rf_channel->steps >= MOST_STEPS_IN_VAIN);
}

static bool is_done(void) {
    bool searching = rf_channel->job == RF_JOB_SEARCH;
    return rf_channel->stop || (searching && (rf_channel->executions >= rf_channel->settings.runs || is_in_vain()));
}

/* Exits if the job is done, or the branch's part of it. */
static void plan_next(void) {
    bool done = is_done();
    if (done && loop->chooser.finish) loop->chooser.finish(loop->chooser.state);
    if (done || !(loop->plan = loop->chooser.begin(loop->chooser.state))) {
        if (rf_is_branch()) rf_syscall(SYS_exit_group, 0);
        rf_worker_finish();
    }
    loop->concluded = false;
    rf_results_begin();
    rf_count(&rf_channel->executions, 1);
}

static void undo_outside(const struct rf_outcome *outcome) {
    if (rf_has_started() && rf_channel->job != RF_JOB_REPLAY) rf_os_undo();
    if (outcome->ending == RF_ENDED_IN_FINDING) rf_overlay_check_room();
    bool searches = rf_channel->job == RF_JOB_SEARCH || rf_channel->job == RF_JOB_TRIALS;
    const char *notice = rf_overlay_end(searches && outcome->ending == RF_ENDED_NORMALLY);
    if (notice) rf_worker_notify(notice);
}

static void conclude(const struct rf_outcome *outcome) {
    if (!rf_channel->finished && rf_channel->job == RF_JOB_SEARCH && !outcome->is_apart)
        rf_check_first_execution(outcome);
    if (loop->chooser.end) loop->chooser.end(loop->chooser.state, outcome);
    /* After the search has read the edges of loaded libraries, which this unmaps; but before a finding is confirmed,
     * since that may need the execution's ports and file locks while this process waits. */
    if (rf_is_branch())
        rf_os_undo_branch();
    else
        undo_outside(outcome);
    if (outcome->is_apart)
        rf_send_results(
            &(struct rf_outcome){RF_ENDED_ABANDONED, outcome->steps, .cut = true, .schedule = outcome->schedule});
    else
        rf_send_results(outcome);
    loop->concluded = true;
}

/* Returns in each child. */
static void spawn_executions(void) {
    for (;;) {
        plan_next();
        if (isolation() == RF_ISOLATION_FRESH) rf_syscall(SYS_lseek, 0, 0, SEEK_SET);
        int status = 0;
        enum rf_spawned spawned = rf_spawn(&status);
        if (spawned == RF_IN_CHILD) break;
        if (spawned == RF_SPAWN_FAILED) rf_worker_refuse("fork failed; raise `ulimit -u`, or free some memory");
        if (rf_channel->leaving) rf_syscall(SYS_exit_group, 0);
        if (!loop->concluded && WIFSIGNALED(status))
            rf_worker_leave(RF_MESSAGE_DESCEND, "an execution was killed by signal %d", WTERMSIG(status));
        if (!loop->concluded) rf_worker_leave(RF_MESSAGE_DESCEND, "an execution ended in a way that rf cannot see");
    }
    if (!loop->fibers) rf_stay_on_this_processor();
}

static void cannot_rewind(const char *cause) {
    if (rf_is_branch()) rf_cut(false);
    if (isolation() == RF_ISOLATION_REWIND) rf_worker_leave(RF_MESSAGE_DESCEND, "%s", cause);
}

static void start(void) {
    int saved = errno;
    rf_bypass(true);
    if (isolation() == RF_ISOLATION_FORK) {
        spawn_executions();
    } else if (isolation() == RF_ISOLATION_REWIND) {
        const char *obstacle = rf_checkpoint();
        if (obstacle) cannot_rewind(obstacle);
        plan_next();
    }
    rf_bypass(false);
    errno = saved;
    rf_begin(loop->chooser, loop->plan);
}

static void run_branch(struct rf_chooser (*create)(void *argument), void *argument) {
    struct rf_chooser chooser = create(argument);
    loop = rf_keep(sizeof *loop);
    *loop = (struct loop){chooser, .fibers = true};
    rf_results_branch();
    if (rf_checkpoint()) rf_syscall(SYS_exit_group, NO_CHECKPOINT);
    plan_next();
    rf_take_over(chooser, loop->plan);
}

/* A program that is listed by its outputs has written some already. */
static enum rf_branching branch(struct rf_chooser (*create)(void *argument), void *argument) {
    if (loop->cannot_branch || rf_channel->settings.outcomes || !rf_os_can_branch()) return RF_CANNOT_BRANCH;
    if (is_done()) return RF_BRANCHED;
    int status;
    uint64_t beats = rf_channel->heartbeat;
    bool bypassed = rf_bypass(true);
    enum rf_spawned spawned = rf_spawn_branch(&status);
    if (spawned == RF_IN_CHILD) run_branch(create, argument);
    rf_bypass(bypassed);
    if (spawned == RF_IN_CHILD) return RF_IN_BRANCH;
    if (rf_channel->leaving) rf_syscall(SYS_exit_group, 0);
    rf_results_resume(beats);
    if (spawned == RF_CHILD_ENDED && WIFSIGNALED(status) && rf_is_root())
        rf_worker_leave(RF_MESSAGE_DESCEND, "an execution was killed by signal %d", WTERMSIG(status));
    loop->cannot_branch = spawned == RF_SPAWN_FAILED || status;
    return loop->cannot_branch ? RF_CANNOT_BRANCH : RF_BRANCHED;
}

/* With no choice to make, one execution is all there are. */
static _Noreturn void end_without_start(const struct rf_outcome *outcome) {
    if (isolation() != RF_ISOLATION_FRESH) plan_next();
    conclude(outcome);
    struct rf_coverage *coverage = &rf_channel->coverage;
    coverage->exhausted = outcome->ending != RF_ENDED_ABANDONED;
    coverage->complete = coverage->exhausted && !outcome->approximation;
    if (outcome->approximation) strncat(coverage->bound, outcome->approximation, sizeof coverage->bound - 1);
    rf_worker_finish();
}

__attribute__((noreturn)) static void end(const struct rf_outcome *outcome) {
    if (!rf_has_started()) end_without_start(outcome);
    conclude(outcome);
    if (rf_is_spawned() && !rf_is_branch()) rf_syscall(SYS_exit_group, 0);
    rf_restore();
}

uint64_t rf_loop_overhead(uint64_t steps) {
    enum { REWIND = 6000, PAGE = 200, FORK = 1000000, KERNEL_SWITCH = 1000 };
    if (isolation() == RF_ISOLATION_REWIND || rf_is_branch()) return REWIND + PAGE * rf_snapshot_dirty_pages();
    return FORK + (loop->fibers ? 0 : KERNEL_SWITCH * steps);
}

bool rf_loop_uses_fibers(void) { return loop->fibers; }

void rf_loop_provide(struct rf_host *host) {
    host->start = start;
    host->end = end;
    host->at_fault = rf_show_fault;
    host->space_began = rf_offer_to_debugger;
    host->cannot_rewind = cannot_rewind;
    host->branch = branch;
}

void rf_loop_join(bool fibers) {
    loop = rf_worker_alloc(sizeof *loop);
    loop->fibers = fibers;
    rf_isolation_init();
}

void rf_loop_begin(struct rf_chooser chooser, bool fibers) {
    loop = rf_keep(sizeof *loop);
    *loop = (struct loop){chooser, .fibers = fibers};
    rf_isolation_init();
    if (isolation() != RF_ISOLATION_FRESH) return;
    rf_bypass(true);
    if (rf_channel->job == RF_JOB_REPLAY) { /* its process is fresh already, and a debugger is watching this one */
        plan_next();
        rf_stay_on_this_processor();
    } else {
        spawn_executions();
    }
    rf_bypass(false);
}
