/* deaths.c: which ends of processes are findings.
 *
 * A child that aborts or crashes may be doing what its parent expects, as in a death test. So its fault is only noted.
 * It is the finding if nobody asks how the child ended, or if the program then exits with an error, unless the same
 * death has been part of an execution that passed.
 *
 * Invariant: an execution passes only once the program has ended, and every death in it has been seen.
 */
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/hangs.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

/* How long the processes that the program leaves behind may go on. */
enum { ORPHAN_SECONDS = 10, ORPHAN_STEPS = 1 << 21 };

void rf_die(struct rf_thread *self, const struct rf_fault *fault, struct rf_verdict verdict, int signal) {
    self->member->death.verdict = verdict;
    if (fault) {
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

void rf_judge_deaths(const struct rf_fault *fault) {
    const struct rf_member *blamed = NULL;
    RF_EACH_MEMBER(member) {
        const struct rf_death *death = &member->death;
        if (!death->verdict.kind) continue;
        bool is_passed = rf_is_passed(death->verdict.signature);
        if (!death->is_seen && !is_passed) {
            blamed = member;
            break;
        }
        if (fault && fault->type == RF_FAULT_EXIT && !is_passed && !rf_is_point(death->verdict.signature))
            blamed = member;
    }
    if (blamed) rf_fail_as(&(struct rf_fault){RF_FAULT_DEATH, .death = {blamed, fault}}, &blamed->death.verdict);
    RF_EACH_MEMBER(member)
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
