/* execution.c: see execution.h. */
#include "sched/execution.h"
#include "model/history.h"
#include "model/seq_cst.h"
#include "sched/checks/checks.h"
#include "sched/choice.h"
#include "sched/exact/exact.h"
#include "sched/heap/leaks.h"
#include "sched/inject/inject.h"
#include "sched/library.h"
#include "sched/lifecycle.h"
#include "sched/long/coast.h"
#include "sched/objects/offstage.h"
#include "sched/progress/hangs.h"
#include "sched/progress/loops.h"
#include "sched/progress/spin.h"
#include "sched/races.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/storage.h"
#include "sched/tree/tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>

RF_WORKER struct rf_host rf_host;
RF_WORLD struct rf_world rf_world;
RF_PROCESS struct rf_process rf_process = {.chooser = &rf_world.chooser};
RF_PROCESS struct rf_fast_path rf_fast;

void rf_sched_init(const struct rf_host *host) {
    rf_host = *host;
    rf_process.observer = host->observer;
    rf_world.max_steps = host->settings->max_steps;
    rf_sites_init();
    rf_shadow_init();
    rf_locations_init();
    rf_epochs_begin(false);
    rf_seq_cst_init();
    rf_seq_cst_begin(RF_NO_LOG);
    rf_races_init();
    rf_code_init();
    rf_storage_init();
    rf_adopt_main_thread(NULL);
    if (host->settings->leaks) rf_leaks_init();
}

void rf_sched_attach(struct rf_tree *tree, struct rf_space *space) {
    rf_process.tree = tree;
    rf_process.space = space;
}

void rf_sched_join(const struct rf_host *host, struct rf_thread *thread) {
    rf_host = *host;
    if (!thread->space->has_root_code) rf_process.chooser = &rf_remote_chooser;
    rf_process.observer = rf_world.plan->lockset ? &rf_lockset_observer : rf_host.observer;
    rf_shadow_init();
    rf_locations_init();
    rf_seq_cst_init();
    rf_races_init();
    rf_code_init();
    rf_storage_init();
    rf_adopt_main_thread(thread);
    rf_enter_space(thread);
    rf_share_resources();
    rf_world.threaded = true;
    rf_prepare(thread, RF_OP_CALL, 0, 0, 0, RF_GLOBAL);
    thread->step.detail.kind = RF_PROGRAM_BEGINS;
    rf_host.space_began();
}

void rf_cannot_rewind(const char *cause) {
    rf_here()->cannot_rewind = true;
    if (rf_is_root()) rf_host.cannot_rewind(cause);
}

/* To so many more, unless that is 0. */
static void limit_steps(uint64_t steps) {
    uint64_t most = rf_settings()->max_steps + RF_MIN(rf_steps_excused(), UINT64_MAX - rf_settings()->max_steps);
    if (!rf_is_giving_up()) rf_world.max_steps = steps ? RF_MIN(most, rf_world.steps + steps) : most;
}

static void adopt(struct rf_chooser chooser, const struct rf_plan *plan) {
    rf_world.chooser = chooser;
    rf_world.plan = plan;
    rf_world.sequential = rf_settings()->model == RF_MODEL_SC || plan->sequential || plan->lockset;
    limit_steps(plan->max_steps);
    rf_choices_begin();
    rf_world.is_as_format_1 = rf_site_numbers.checks_unsanitized = rf_is_point(RF_FORMAT_1_POINT);
    rf_world.watches_pages = rf_is_point(RF_PROTECTION_POINT);
    rf_world.watches_unsafe_calls = rf_is_point(RF_UNSAFE_CALL_POINT);
    rf_world.watches_calls = plan->shows_calls || rf_is_point(RF_CALL_POINT);
}

void rf_begin(struct rf_chooser chooser, const struct rf_plan *plan) {
    struct rf_thread *self = rf_world.running;
    rf_world.started = true;
    rf_world.accesses = 0;
    rf_world.invites_signals = rf_injects(RF_INJECT_EINTR) || rf_injects(RF_INJECT_KILL);
    adopt(chooser, plan);
    if (plan->lockset) rf_process.observer = &rf_lockset_observer;
    rf_shadow_begin(rf_epochs_begin(plan->lockset));
    rf_view_init(&self->view, self->actor.id);
    rf_world.exact = rf_is_point(RF_EXACT_POINT);
    rf_histories_begin(rf_world.exact);
    rf_seq_cst_begin(rf_world.sequential ? RF_NO_LOG : rf_world.exact ? RF_LONG_LOG : RF_SHORT_LOG);
}

void rf_coast(const struct rf_stretch *stretch) {
    limit_steps(0);
    rf_begin_stretch(rf_record_stretch(stretch));
}

void rf_take_over(struct rf_chooser chooser, const struct rf_plan *plan) {
    rf_end_stretch();
    RF_EACH_LIVE_THREAD (thread) {
        thread->coast.earlier_steps += thread->actor.steps;
        thread->actor.steps = 0;
        memset(thread->actor.scratch, 0, sizeof thread->actor.scratch);
    }
    adopt(chooser, plan);
}

enum rf_branching rf_branch(struct rf_chooser (*create)(void *argument), void *argument) {
    rf_sites_forget_nearness();
    return rf_host.fibers ? rf_host.branch(create, argument) : RF_CANNOT_BRANCH;
}

static void learn(uint64_t point, enum rf_point_state state) {
    if (rf_world.plan->lockset || rf_table_put(&rf_world.points, point, state)) return;
    if (rf_process.chooser->learn) rf_process.chooser->learn(rf_process.chooser->state, point);
}

void rf_learn_point(uint64_t point) {
    if (rf_world.threaded) learn(point, RF_POINT_NOW);
}

void rf_learn_for_later(uint64_t point) {
    if (rf_world.started && !rf_table_get(&rf_world.points, point)) learn(point, RF_POINT_LATER);
}

void rf_expect_company(struct rf_thread *self) {
    if (rf_world.threaded) return;
    rf_checkpoint_early();
    if (!rf_want_point(RF_ALONE_POINT)) return;
    rf_start();
    rf_world.threaded = true;
    rf_refresh(self);
}

struct conclusion {
    enum rf_ending ending;
    struct rf_verdict verdict;
};

static _Noreturn void conclude(void *data) {
    const struct conclusion *conclusion = data;
    if (rf_has_tree()) {
        rf_bypass(true);
        rf_fast = (struct rf_fast_path){0};
        rf_epochs_account();
        if (*rf_family.tree->approximation) rf_approximation = rf_family.tree->approximation;
    }
    if (conclusion->ending == RF_ENDED_NORMALLY) rf_judge_checks(NULL);
    struct rf_outcome outcome = rf_choices_end(conclusion->ending, &conclusion->verdict);
    outcome.dropped = rf_world.dropped;
    outcome.inputs = rf_world.inputs;
    outcome.obstacle = rf_obstacle_to_graphs();
    outcome.cut = rf_world.cut;
    outcome.is_first_cut = rf_world.is_first_cut;
    outcome.looped = rf_gave_up_in_loop();
    /* Now, while the other processes can still be asked. */
    bool is_given_up =
        outcome.ending == RF_ENDED_ABANDONED && !outcome.dropped && (!outcome.cut || outcome.is_first_cut);
    if (is_given_up && !rf_is_apart()) outcome.place = rf_place_of_threads();
    rf_host.end(&outcome);
}

void rf_end(enum rf_ending ending, const struct rf_verdict *verdict) {
    struct rf_thread *self = rf_world.running;
    bool twice = rf_world.plan && !rf_fast.calls; /* closing the last step faulted, as the step itself had */
    rf_bypass(true);
    rf_fast = (struct rf_fast_path){0};
    rf_spin.idle = 0;
    if (ending != RF_ENDED_ABANDONED && !twice && rf_is_here(self)) {
        rf_settle(self);
        if (self->step.event.is_step && rf_world.recording) rf_done(self);
    }
    rf_fast.epoch = 0;
    rf_capturing = false;
    rf_end_stretch();
    rf_end_offstage();
    RF_OBSERVE(end, verdict);
    if (ending == RF_ENDED_IN_FINDING) rf_host.at_fault(true);
    struct conclusion conclusion = {ending, *verdict};
    rf_visit(rf_family.root, conclude, &conclusion, sizeof conclusion);
    __builtin_unreachable();
}

void rf_give_up(void) {
    if (rf_program_has_ended() && !rf_world.dropped && !rf_world.cut && !rf_is_giving_up()) rf_pass_without_orphans();
    rf_end(RF_ENDED_ABANDONED, &(struct rf_verdict){0});
}

void rf_abandon(void) {
    rf_world.dropped = true;
    rf_give_up();
}

void rf_cut(bool is_first) {
    rf_approximate("the horizon of a long execution");
    rf_world.cut = true;
    rf_world.is_first_cut = is_first;
    rf_give_up();
}

void rf_report_status(int status) {
    rf_fail(&(struct rf_fault){RF_FAULT_EXIT, .exit = status}, RF_EXIT_STATUS,
            (uint64_t)(WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status)));
}

void rf_exit(struct rf_thread *self, int status) {
    self->actor.exit_status = (uint8_t)status;
    if (rf_is_exact() && rf_settings()->outcomes)
        rf_step_at_output(self, RF_OP_EXIT, rf_call_site(self));
    else
        rf_simple_step(self, RF_OP_EXIT, rf_call_site(self));
    if (rf_watches_heap()) rf_check_heap_at_exit(self, status & 0xff);
    status = W_EXITCODE(self->member->number ? status & 0xff : rf_judge_exit_status(status & 0xff), 0);
    if (self->member->number || (!status && rf_family.scheduled_count > 1)) rf_end_process(self, status);
    if (status) rf_report_status(status);
    if (rf_has_tree()) rf_judge_deaths(NULL);
    rf_end(RF_ENDED_NORMALLY, &(struct rf_verdict){0});
}

void rf_out_of_steps(void) {
    if (rf_world.max_steps >= rf_settings()->max_steps && rf_spin.idle > RF_MAX(rf_world.steps / 2, 1 << 25))
        rf_report_hang(RF_NO_PROGRESS);
    rf_give_up();
}

void rf_refuse(const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    rf_bypass(true);
    rf_fast = (struct rf_fast_path){0};
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    rf_host.refuse(message);
}

uint32_t rf_actor_count(void) { return rf_world.all.count; }
const struct rf_actor *rf_actor_at(uint32_t id) { return &rf_world.all.threads[id]->actor; }
bool rf_actor_has_ended(const struct rf_actor *actor) { return ((const struct rf_thread *)actor)->life.ended; }
