/* deaths.c: which ends of processes are findings.
 *
 * A child that aborts or crashes may be doing what its parent expects, as in a death test. So its fault is only noted.
 * It is the finding if nobody asks how the child ended, or if the program then exits with an error, unless the same
 * death has been part of an execution that passed. A death test's child dies in every execution, so an assertion that
 * ends a child which elsewhere exits is the finding too.
 *
 * Invariant: an execution passes only once the program has ended, and every death in it has been seen.
 */
#include "memory/race.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/progress/hangs.h"
#include "sched/races.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <sys/wait.h>

/* How long the processes that the program leaves behind may go on. */
enum { ORPHAN_SECONDS = 10, ORPHAN_STEPS = 1 << 21 };

enum { MOST_CHILDREN = 4096 }; /* later ones are judged by their parents alone */

/* How each child, by its number, has ended in the worker's executions that passed. */
static RF_WORKER struct fate {
    uint64_t assertion; /* its signature */
    bool exited;
} *fates;

void rf_deaths_init(void) { fates = rf_keep(MOST_CHILDREN * sizeof *fates); }

/* In the root. A replay has no other executions to go by, and is told by the fault that it looks for. */
static void blame_or_note_fates(void *blamed) {
    RF_EACH_MEMBER (member) {
        if (!member->death.by_assert || rf_is_passed(member->death.verdict.signature)) continue;
        if (member->number >= MOST_CHILDREN) {
            rf_approximate("the assertions of so many children");
            continue;
        }
        if (!fates[member->number].exited && !rf_world.plan->only_race) continue;
        *(const struct rf_member **)blamed = member;
        return;
    }
    RF_EACH_MEMBER (member) {
        if (member->number >= MOST_CHILDREN) break;
        struct fate *fate = &fates[member->number];
        if (member->death.by_assert) fate->assertion = member->death.verdict.signature;
        fate->exited |= member->state >= RF_MEMBER_ZOMBIE && WIFEXITED(member->status);
        /* A new point has the search go over the executions in which it failed again. */
        if (fate->exited && fate->assertion) rf_learn_for_later(rf_mix(fate->assertion) | 1);
    }
}

static void learn_if_avoidable(void *sent, uintptr_t address, uint64_t cell) {
    (void)address;
    uint32_t epoch = rf_cell_epoch(cell), owner = rf_epoch_owner(epoch);
    if (rf_cell_class(cell) == RF_PLAIN_WRITE && rf_is_here(rf_thread_at(owner)) && !rf_knows(sent, owner, epoch))
        rf_learn_for_later(rf_site_of_cell(cell)->id);
}

/* It could have died before any store that the signal did not wait for, and those to shared memory outlive it. */
void rf_note_killing(const struct rf_stamp *sent) {
    rf_each_shared_access(0, UINTPTR_MAX, learn_if_avoidable, (void *)sent);
}

void rf_die(struct rf_thread *self, const struct rf_fault *fault, struct rf_verdict verdict, int signal) {
    self->member->death.verdict = verdict;
    if (fault) {
        self->member->death.by_assert = fault->type == RF_FAULT_ASSERTION;
        RF_OBSERVE(death, fault);
        rf_host.at_fault(false);
    }
    rf_bypass(false);
    rf_settle(self);
    if (self->step.event.is_step) rf_done(self);
    rf_break_off_wait(self);
    /* They go first, since this may be running on a signal stack that fibers share. */
    rf_end_siblings(self);
    self->run.signalled = false;
    self->cancel.disabled = true;
    rf_simple_step(self, RF_OP_EXIT, rf_call_site(self));
    rf_end_process(self, signal);
}

bool rf_has_died_unexpectedly(const struct rf_member *member) {
    return member->death.verdict.kind && !rf_is_point(member->death.verdict.signature);
}

bool rf_has_unexpected_death(void) {
    RF_EACH_MEMBER (member)
        if (rf_has_died_unexpectedly(member)) return true;
    return false;
}

void rf_judge_deaths(const struct rf_fault *fault) {
    const struct rf_member *blamed = NULL;
    RF_EACH_MEMBER (member) {
        const struct rf_death *death = &member->death;
        if (!death->verdict.kind) continue;
        bool is_passed = rf_is_passed(death->verdict.signature);
        if (!death->is_seen && !is_passed) {
            blamed = member;
            break;
        }
        /* One that is known explains the status too, which is then no second finding. */
        if (fault && fault->type == RF_FAULT_EXIT && (!is_passed || !blamed) && rf_has_died_unexpectedly(member))
            blamed = member;
    }
    if (!blamed && !fault) rf_visit(rf_family.root, blame_or_note_fates, &blamed, sizeof(void *));
    if (blamed) rf_fail_as(&(struct rf_fault){RF_FAULT_DEATH, .death = {blamed, fault}}, &blamed->death.verdict);
    RF_EACH_MEMBER (member)
        if (!fault && member->death.verdict.kind) rf_learn_for_later(member->death.verdict.signature);
}

bool rf_program_has_ended(void) { return rf_family.program->state >= RF_MEMBER_ZOMBIE; }

static _Noreturn void pass(void) {
    rf_judge_deaths(NULL);
    rf_end(RF_ENDED_NORMALLY, &(struct rf_verdict){0});
}

void rf_pass_without_orphans(void) {
    rf_look_for_cycle();
    if (rf_ready_count() || rf_time.first) rf_approximate("processes that outlive the program");
    pass();
}

static void orphans_are_late(struct rf_timer *timer) {
    (void)timer;
    rf_pass_without_orphans();
}

static void limit_orphans(void *unused) {
    (void)unused;
    struct rf_timer *timer = rf_alloc(sizeof *timer);
    timer->fire = orphans_are_late;
    rf_timer_set(timer, rf_deadline_in((uint64_t)ORPHAN_SECONDS * RF_SECOND));
    timer->is_guard = true;
    rf_world.max_steps = RF_MIN(rf_world.max_steps, rf_world.steps + ORPHAN_STEPS);
}

void rf_end_if_over(void) {
    static RF_WORLD bool is_limited;
    if (!rf_program_has_ended()) return;
    if (rf_family.program->status) rf_report_status(rf_family.program->status);
    if (!rf_family.scheduled_count) pass();
    if (!is_limited) rf_visit(rf_family.root, limit_orphans, NULL, 0);
    is_limited = true;
}
