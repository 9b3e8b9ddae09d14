/* hangs.c: see hangs.h. */
#include "sched/progress/hangs.h"
#include "sched/execution.h"
#include "sched/objects/lanes.h"
#include "sched/progress/loops.h"
#include "sched/progress/spin.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

enum { LOOK_EVERY = 4096, LONGEST_CYCLE = 64, SLEEPY_STEP = 5 * RF_MICROSECOND, MOST_SLEEPY_STEPS = 20000000 };

static RF_WORLD struct {
    uint64_t next_cycle_check, next_look;
    struct {
        uint64_t steps, slept;
    } overdue_since;
} watch = {.next_cycle_check = RF_FIRST_LOOK, .next_look = LOOK_EVERY};

const struct rf_thread *rf_holder_of(uintptr_t address) {
    for (uint32_t id = 0; id < rf_world.all.count; id++) {
        const struct rf_actor *actor = &rf_thread_at(id)->actor;
        for (uint32_t i = 0; i < actor->held_count; i++)
            if (actor->held[i].address == address) return rf_thread_at(id);
    }
    return NULL;
}

/* What a thread's frames say, which lie in its own space. */
struct standing {
    const struct rf_thread *thread;
    uint32_t outermost; /* function */
    bool in_library;
};

static void read_frames(void *data) {
    struct standing *standing = data;
    const struct rf_calls *calls = &standing->thread->calls;
    standing->outermost = calls->root[calls->top > calls->root].function;
    standing->in_library = rf_called_by_library(standing->thread);
}

static struct standing standing_of(const struct rf_thread *thread) {
    struct standing standing = {.thread = thread};
    rf_visit(thread->space, read_frames, &standing, sizeof standing);
    return standing;
}

/* The one thread that could end this one's wait, or null. A library may use a mutex as a semaphore. */
static const struct rf_thread *awaited_by(const struct rf_thread *thread) {
    const struct rf_wait *wait = thread->run.wait;
    if (!wait || rf_is_ready(thread) || wait->deadline != RF_NEVER || thread->cancel.async) return NULL;
    if (thread->actor.op.kind == RF_OP_JOIN) return wait->subject;
    if (thread->actor.op.kind != RF_OP_LOCK || standing_of(thread).in_library) return NULL;
    return rf_holder_of(thread->actor.op.address);
}

static bool is_in_cycle(const struct rf_thread *thread) {
    const struct rf_thread *other = thread;
    for (int i = 0; i < LONGEST_CYCLE && (other = awaited_by(other)); i++)
        if (other == thread) return true;
    return false;
}

static bool is_blocked_at_fault(const struct rf_thread *thread) { return thread->actor.op.kind != RF_OP_JOIN; }

bool rf_is_spinning(const struct rf_thread *thread) { return rf_is_ready(thread) || rf_is_looping(thread); }

static bool is_left_behind(const struct rf_thread *thread) {
    return thread->run.last_step < rf_world.steps / 2 && is_blocked_at_fault(thread);
}

static bool has_run_lately(const struct rf_thread *thread) {
    return thread->run.last_step + LOOK_EVERY >= rf_world.steps;
}

/* A hash of the distinct sites at which those live threads stand, or all for null. */
static uint64_t sites_of(bool (*counts)(const struct rf_thread *), bool (*loops)(const struct rf_thread *)) {
    struct rf_table seen = {0};
    uint64_t sites = 0;
    RF_EACH_LIVE_THREAD (thread) {
        if (counts && !counts(thread)) continue;
        /* A loop can be stopped at any of its steps. */

        uint64_t site = rf_site(loops(thread) ? standing_of(thread).outermost : thread->actor.op.site)->id;
        if (!rf_table_put(&seen, site, true)) sites += rf_mix(site);
    }
    return seen.count || !counts ? sites : sites_of(NULL, loops);
}

uint64_t rf_place_of_threads(void) { return sites_of(NULL, has_run_lately); }

/* The same of their calling contexts, since all locks may be taken inside one wrapper. */
static uint64_t contexts_of(bool (*counts)(const struct rf_thread *)) {
    struct rf_table seen = {0};
    uint64_t contexts = 0;
    RF_EACH_LIVE_THREAD (thread)
        if (counts(thread) && !rf_table_put(&seen, thread->actor.context | 1, true))
            contexts += rf_mix(thread->actor.context);
    return contexts | 1;
}

void rf_report_hang(enum rf_hang how) {
    static const struct {
        enum rf_finding_kind kind;
        bool (*is_at_fault)(const struct rf_thread *);
        uint64_t signature; /* by which a replay knows to look for it; or 0 */
    } hangs[RF_HANG_COUNT] = {
        [RF_ALL_BLOCKED] = {RF_DEADLOCK, is_blocked_at_fault, 0},
        [RF_LOCK_CYCLE] = {RF_DEADLOCK, is_in_cycle, 0},
        [RF_PROVED_SPINNING] = {RF_LIVELOCK, rf_is_spinning, 0},
        [RF_NO_PROGRESS] = {RF_TIMEOUT, rf_is_spinning, 0},
        [RF_OVERDUE] = {RF_TIMEOUT, is_left_behind, RF_OVERDUE_SIGNATURE},
        [RF_ENDLESS_LOOP] = {RF_TIMEOUT, has_run_lately, RF_ENDLESS_SIGNATURE},
    };
    if (how != RF_LOCK_CYCLE && rf_program_has_ended()) rf_pass_without_orphans();
    struct rf_fault fault = {RF_FAULT_HANG, .hang = {how, hangs[how].is_at_fault}};
    struct rf_verdict verdict = {.kind = hangs[how].kind, .signature = hangs[how].signature};
    if (!verdict.signature)
        verdict.signature = rf_signature(verdict.kind, sites_of(hangs[how].is_at_fault, rf_is_spinning));
    if (verdict.kind == RF_DEADLOCK) verdict.context = contexts_of(hangs[how].is_at_fault);
    rf_fail_as(&fault, &verdict);
}

void rf_time_out(bool stepping, uintptr_t pc) {
    if (!stepping) rf_fail(&(struct rf_fault){RF_FAULT_STALL, .stall = pc}, RF_TIMEOUT, 0);
    if (!rf_world.plan->following) rf_report_hang(RF_NO_PROGRESS);
}

void rf_look_for_cycle(void) {
    if (rf_awaits_calls()) return; /* a call may be meant to block */
    RF_EACH_LIVE_THREAD (thread)
        if (thread->actor.held_count && is_in_cycle(thread)) rf_report_hang(RF_LOCK_CYCLE);
}

bool rf_some_thread_sleeps_long(void) {
    for (const struct rf_timer *timer = rf_time.first; timer; timer = timer->later)
        if (timer->sleeper && !has_run_lately(timer->sleeper)) return true;
    return false;
}

static void look_for_delay(void) {
    const struct rf_plan *plan = rf_world.plan;
    uint64_t slept = rf_time.now - RF_MIN(rf_time.now, rf_world.steps * rf_step_duration() + rf_time.hurried);
    if (!plan->overdue_after || slept / rf_world.steps < SLEEPY_STEP) return;
    /* Steps that sleep are cheap for the time that they cover, so the verdict is worth waiting for. */
    if (rf_world.max_steps)
        rf_world.max_steps = RF_MAX(rf_world.max_steps, RF_MIN(rf_settings()->max_steps, MOST_SLEEPY_STEPS));
    if (!watch.overdue_since.steps || rf_some_thread_sleeps_long()) {
        watch.overdue_since.steps = rf_world.steps;
        watch.overdue_since.slept = slept;
    }
    if (rf_world.steps - watch.overdue_since.steps < plan->overdue_after ||
        slept < watch.overdue_since.slept + (uint64_t)RF_OVERDUE_MINUTES * 60 * RF_SECOND)
        return;
    if (plan->overdue_is_hang) rf_report_hang(RF_OVERDUE);
    rf_give_up();
}

/* Threads may be busy until a process outside has finished, which is no reason to give them up. */
static void give_outside_time(void) {
    if (rf_ready_count() == rf_live_count() ||
        !rf_host.await_outside(rf_time.first ? rf_time.first->deadline : RF_NEVER))
        return;
    if (rf_world.max_steps && rf_world.max_steps < rf_settings()->max_steps) rf_world.max_steps += LOOK_EVERY;
    rf_loop_watch = NULL;
}

uint64_t rf_look_for_hang(void) {
    if (rf_world.steps >= watch.next_cycle_check) {
        watch.next_cycle_check *= 2;
        rf_look_for_cycle();
        /* A loop of plain accesses takes few steps. */
        if (rf_world.running->actor.op.kind == RF_OP_YIELD) rf_watch_loops();
    }
    if (rf_world.steps >= watch.next_look) {
        watch.next_look = rf_align_down(rf_world.steps, LOOK_EVERY) + LOOK_EVERY;
        look_for_delay();
        rf_watch_loops();
        if (rf_family.outside_count) give_outside_time();
    }
    if (rf_loop_watch) rf_watch_step();
    return rf_loop_watch ? rf_world.steps + 1 : RF_MIN(watch.next_cycle_check, watch.next_look);
}
