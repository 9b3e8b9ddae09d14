/* hangs.c: see hangs.h. */
#include "sched/progress/hangs.h"
#include "program/images.h"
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

static void look_for_canceller(void *found) { *(bool *)found = &__rf_may_cancel || rf_is_imported("pthread_cancel"); }

/* A join is a cancellation point, so a thread that runs on may yet break a cycle that has one. */
static bool may_be_broken(const struct rf_thread *in_cycle) {
    const struct rf_thread *thread = in_cycle;
    bool may_be_cancelled = false;
    if (!rf_ready_count() && !rf_time.first) return false;
    do {
        if (thread->actor.op.kind == RF_OP_JOIN && !thread->cancel.disabled)
            rf_visit(thread->space, look_for_canceller, &may_be_cancelled, sizeof may_be_cancelled);
    } while (!may_be_cancelled && (thread = awaited_by(thread)) != in_cycle);
    return may_be_cancelled;
}

static bool is_blocked_at_fault(const struct rf_thread *thread) { return thread->actor.op.kind != RF_OP_JOIN; }

bool rf_is_spinning(const struct rf_thread *thread) { return rf_is_ready(thread) || rf_is_looping(thread); }

static bool is_left_behind(const struct rf_thread *thread) {
    return thread->run.last_step < rf_world.steps / 2 && is_blocked_at_fault(thread);
}

static bool has_run_lately(const struct rf_thread *thread) {
    return thread->run.last_step + LOOK_EVERY >= rf_world.steps;
}

/* A loop can be stopped at any of its steps. */
static uint64_t site_of(const struct rf_thread *thread, bool loops) {
    return rf_site(loops ? standing_of(thread).outermost : thread->actor.op.site)->id;
}

static uint64_t site_in_hang(const struct rf_thread *thread) { return site_of(thread, rf_is_spinning(thread)); }
static uint64_t site_of_late(const struct rf_thread *thread) { return site_of(thread, has_run_lately(thread)); }

/* All locks may be taken inside one wrapper. */
static uint64_t context_of(const struct rf_thread *thread) { return thread->actor.context | 1; }

/* A hash of the distinct keys of the live threads that count; of all, for null or if none does. */
static uint64_t hash_of(uint64_t (*key_of)(const struct rf_thread *), bool (*counts)(const struct rf_thread *)) {
    struct rf_table seen = {0};
    uint64_t hash = 0;
    RF_EACH_LIVE_THREAD (thread) {
        if (counts && !counts(thread)) continue;
        uint64_t key = key_of(thread);
        if (!rf_table_put(&seen, key, true)) hash += rf_mix(key);
    }
    return seen.count || !counts ? hash : hash_of(key_of, NULL);
}

uint64_t rf_place_of_threads(void) { return hash_of(site_of_late, NULL); }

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
        verdict.signature = rf_signature(verdict.kind, hash_of(site_in_hang, hangs[how].is_at_fault));
    if (verdict.kind == RF_DEADLOCK) verdict.context = hash_of(context_of, hangs[how].is_at_fault) | 1;
    rf_fail_as(&fault, &verdict);
}

void rf_time_out(bool stepping, uintptr_t pc) {
    if (!stepping) rf_fail(&(struct rf_fault){RF_FAULT_STALL, .stall = pc}, RF_TIMEOUT, 0);
    if (!rf_world.plan->following) rf_report_hang(RF_NO_PROGRESS);
}

void rf_look_for_cycle(void) {
    if (rf_awaits_calls()) return; /* a call may be meant to block */
    RF_EACH_LIVE_THREAD (thread)
        if (thread->actor.held_count && is_in_cycle(thread) && !may_be_broken(thread)) rf_report_hang(RF_LOCK_CYCLE);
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
