/* hangs.c: see hangs.h. */
#include "sched/hangs.h"
#include "sched/execution.h"
#include "sched/scheduler.h"
#include "sched/spin.h"

enum { LOOK_EVERY = 4096, LONGEST_CYCLE = 64, SLEEPY_STEP = 5 * RF_MICROSECOND, MOST_SLEEPY_STEPS = 20000000 };

static RF_WORLD struct {
    uint64_t next_cycle_check;
    struct {
        uint64_t steps, slept;
    } overdue_since;
} watch = {.next_cycle_check = RF_FIRST_LOOK};

const struct rf_thread *rf_holder_of(uintptr_t address) {
    for (uint32_t id = 0; id < rf_world.all.count; id++) {
        const struct rf_actor *actor = &rf_thread_at(id)->actor;
        for (uint32_t i = 0; i < actor->held_count; i++)
            if (actor->held[i].address == address) return rf_thread_at(id);
    }
    return NULL;
}

/* The one thread that could end this one's wait, or null. A library may use a mutex as a semaphore. */
static const struct rf_thread *awaited_by(const struct rf_thread *thread) {
    const struct rf_wait *wait = thread->run.wait;
    if (!wait || thread->run.ready_at != RF_NONE || wait->deadline != RF_NEVER || thread->cancel.async) return NULL;
    if (thread->actor.op.kind == RF_OP_JOIN) return wait->subject;
    if (thread->actor.op.kind != RF_OP_LOCK || rf_called_by_library(thread)) return NULL;
    return rf_holder_of(thread->actor.op.address);
}

static bool is_in_cycle(const struct rf_thread *thread) {
    const struct rf_thread *other = thread;
    for (int i = 0; i < LONGEST_CYCLE && (other = awaited_by(other)); i++)
        if (other == thread) return true;
    return false;
}

static bool is_blocked_at_fault(const struct rf_thread *thread) { return thread->actor.op.kind != RF_OP_JOIN; }

bool rf_is_spinning(const struct rf_thread *thread) { return thread->run.ready_at != RF_NONE || rf_is_looping(thread); }

static bool is_left_behind(const struct rf_thread *thread) {
    return thread->run.last_step < rf_world.steps / 2 && is_blocked_at_fault(thread);
}

/* A hash of the distinct sites at which those live threads stand, or all for null. */
static uint64_t sites_of(bool (*counts)(const struct rf_thread *)) {
    struct rf_table seen = {0};
    uint64_t sites = 0;
    RF_EACH_LIVE_THREAD (thread) {
        if (counts && !counts(thread)) continue;
        /* A loop can be stopped at any of its steps. */
        const struct rf_call *outermost = &thread->calls.root[thread->calls.top > thread->calls.root];
        uint64_t site = rf_site(rf_is_spinning(thread) ? outermost->function : thread->actor.op.site)->id;
        if (!rf_table_put(&seen, site, true)) sites += rf_mix(site);
    }
    return seen.count || !counts ? sites : sites_of(NULL);
}

void rf_report_hang(enum rf_hang how) {
    static const struct {
        enum rf_finding_kind kind;
        bool (*is_at_fault)(const struct rf_thread *);
    } hangs[RF_HANG_COUNT] = {
        [RF_ALL_BLOCKED] = {RF_DEADLOCK, is_blocked_at_fault}, [RF_LOCK_CYCLE] = {RF_DEADLOCK, is_in_cycle},
        [RF_PROVED_SPINNING] = {RF_LIVELOCK, rf_is_spinning},  [RF_NO_PROGRESS] = {RF_TIMEOUT, rf_is_spinning},
        [RF_OVERDUE] = {RF_TIMEOUT, is_left_behind},
    };
    struct rf_fault fault = {RF_FAULT_HANG, .hang = {how, hangs[how].is_at_fault}};
    if (how == RF_OVERDUE)
        rf_fail_as(&fault, &(struct rf_verdict){.kind = RF_TIMEOUT, .signature = RF_OVERDUE_SIGNATURE});
    rf_fail(&fault, hangs[how].kind, sites_of(hangs[how].is_at_fault));
}

void rf_report_stall(uintptr_t pc) { rf_fail(&(struct rf_fault){RF_FAULT_STALL, .stall = pc}, RF_TIMEOUT, 0); }

static void look_for_cycle(void) {
    RF_EACH_LIVE_THREAD (thread)
        if (thread->actor.held_count && is_in_cycle(thread)) rf_report_hang(RF_LOCK_CYCLE);
}

/* Then the others may be rightly waiting for it. */
static bool some_thread_sleeps_long(void) {
    for (const struct rf_timer *timer = rf_time.first; timer; timer = timer->later)
        if (timer->sleeper && timer->sleeper->run.last_step + LOOK_EVERY < rf_world.steps) return true;
    return false;
}

static void look_for_delay(void) {
    const struct rf_plan *plan = rf_world.plan;
    uint64_t slept = rf_time.now - RF_MIN(rf_time.now, rf_world.steps * rf_step_duration());
    if (!plan->overdue_after || slept / rf_world.steps < SLEEPY_STEP) return;
    /* Steps that sleep are cheap for the time that they cover, so the verdict is worth waiting for. */
    if (rf_world.max_steps)
        rf_world.max_steps = RF_MAX(rf_world.max_steps, RF_MIN(rf_settings()->max_steps, MOST_SLEEPY_STEPS));
    if (!watch.overdue_since.steps || some_thread_sleeps_long()) {
        watch.overdue_since.steps = rf_world.steps;
        watch.overdue_since.slept = slept;
    }
    if (rf_world.steps - watch.overdue_since.steps < plan->overdue_after ||
        slept < watch.overdue_since.slept + (uint64_t)RF_OVERDUE_MINUTES * 60 * RF_SECOND)
        return;
    if (plan->overdue_is_hang) rf_report_hang(RF_OVERDUE);
    rf_abandon();
}

uint64_t rf_look_for_hang(void) {
    if (rf_world.steps >= watch.next_cycle_check) {
        watch.next_cycle_check *= 2;
        look_for_cycle();
    }
    if (rf_world.steps >= LOOK_EVERY) look_for_delay();
    return RF_MIN(watch.next_cycle_check, rf_align_down(rf_world.steps, LOOK_EVERY) + LOOK_EVERY);
}
