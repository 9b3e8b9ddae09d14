/* coast.c: see coast.h. Whatever bears on the execution is decided at checks, whose steps depend on it alone.
 *
 * Threads that do the same long work leave it at nearly the same time, and then meet in code that has not run before.
 * So one that comes to a new place after a long time is held there for a while, until the others have come to theirs.
 */
#include "sched/long/coast.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/long/quick.h"
#include "sched/progress/hangs.h"
#include "sched/progress/loops.h"

enum {
    FIRST_PATIENCE = 8, /* steps without an effect after which a thread gives way */
    LONGEST_CHECK = 128,
    STILL_TO_RELEASE = 512, /* steps in which nothing changes */
    STILL_TO_CARE = 2048,
    SAMPLE = 4096,
    SAMPLE_EVERY = 65536,
    AGE_BITS = 16,
    LATELY = 2,         /* in ages */
    LEAST_QUIET = 1024, /* steps of its own before a new place, for a thread to be held */
    MOST_COMPARED = 16,
    MILESTONE = 1 << 22, /* in work */
    PACE_WORK = 1 << 20, /* after each such amount the clock's speed doubles */
    FASTEST = 12,
};

RF_WORLD struct rf_coast rf_coasting;
RF_PROCESS struct rf_repeats rf_repeats;

static RF_WORLD struct {
    struct rf_stretch *stretch;
    uint64_t began_at, ends_at, random_state;
    uint64_t checked_at, check_at, burst_began_at, burst_ends_at;
    uint32_t effects; /* of the running thread, at the latest check */
    bool had_effect;  /* in this burst */
    uint64_t writes, changed_at;
    uint32_t operations;

    uint32_t held;
    uint64_t held_at, release_at, release_time;

    uint64_t work, work_at_news, clock_reads; /* the first and the last as of the latest check */
    uint64_t work_at_clock_read, milestone;
    struct rf_pause due; /* RF_AT_HORIZON if none is */
} coast;

uint64_t rf_exact_work(void) {
    uint64_t coasted = rf_coasting.steps + (rf_coasting.on ? rf_world.steps - coast.checked_at : 0);
    return RF_CHOSEN_STEP_WORK * (rf_world.steps - coasted) + RF_COASTED_STEP_WORK * coasted +
           RF_ACCESS_WORK * rf_world.accesses + RF_CLOCK_WORK * rf_time.reads +
           (uint64_t)RF_THREAD_WORK * rf_world.all.count;
}

uint64_t rf_work(void) { return rf_exact_work() + rf_world.toil; }

static uint64_t clock_reads(void) { return rf_time.reads - rf_time.tick_reads; }

static void count_steps(void) {
    uint64_t excused = rf_steps_excused();
    rf_coasting.steps += rf_world.steps - coast.checked_at;
    coast.checked_at = rf_world.steps;
    if (!rf_is_giving_up()) rf_world.max_steps += RF_MIN(rf_steps_excused() - excused, UINT64_MAX - rf_world.max_steps);
    if (rf_coasting.untraced) rf_coasting.untraced_operations += rf_world.operations - coast.operations;
    coast.operations = rf_world.operations;
}

/* Once nothing has changed for long, spin.c sees a sample of the steps, and all of a probe. If it has found the threads
 * idle, so are they between the samples. */
static void set_gear(uint64_t steps_since_check) {
    uint64_t still = rf_world.steps - coast.changed_at;
    bool is_still = still >= STILL_TO_CARE;
    bool careful = is_still && (still % SAMPLE_EVERY < SAMPLE || rf_capturing);
    if (!is_still || (!careful && rf_spin.idle < STILL_TO_RELEASE)) {
        rf_spin.idle = 0;
        rf_spin.progress++;
        rf_capturing = false;
    } else if (!rf_coasting.careful) {
        rf_spin.idle += rf_spin.idle ? steps_since_check : 0;
    }
    rf_coasting.careful = careful;
    rf_coasting.untraced = !rf_process.observer || rf_world.steps < rf_world.plan->traced_from;
    rf_coasting.quick = rf_coasting.untraced && !careful;
}

void rf_begin_stretch(struct rf_stretch *stretch) {
    rf_approximate("the stretches of a long execution that are not searched");
    if (!rf_coasting.seen) rf_coasting.seen = rf_alloc(RF_PLACES_SEEN * sizeof *rf_coasting.seen);
    uint64_t now = rf_world.steps, work = rf_exact_work();
    coast = (__typeof__(coast)){.stretch = stretch,
                                .began_at = now,
                                .ends_at = now + RF_MIN(stretch->steps, UINT64_MAX - now),
                                .random_state = stretch->seed,
                                .checked_at = now,
                                .changed_at = now,
                                .operations = rf_world.operations,
                                .work = work,
                                .work_at_news = coast.work_at_news,
                                .clock_reads = clock_reads(),
                                .milestone = rf_work() + MILESTONE};
    RF_EACH_LIVE_THREAD (thread) thread->coast.is_held = false;
    rf_loop_watch = NULL;
    rf_coasting.on = true;
    rf_coasting.attend_at = 0;
    set_gear(0);
}

void rf_end_stretch(void) {
    if (!rf_coasting.on) return;
    count_steps();
    coast.stretch->steps = rf_world.steps - coast.began_at;
    rf_coasting.on = rf_coasting.quick = rf_coasting.untraced = false;
    /* Histories were not kept, so what has been stored is all that can be read. */
    rf_time.visible_before = ++rf_time.now;
}

uint32_t rf_coast_answer(const struct rf_question *question) {
    if (question->kind == RF_ASK_REUSE) return coast.stretch->seed >> 4 & coast.stretch->seed >> 5 & 1;
    return question->kind == RF_ASK_DATA ? (uint32_t)rf_random_below(&coast.random_state, question->count) : 0;
}

static void make_due(enum rf_pause_reason reason, uint64_t place) {
    if (reason >= coast.due.reason) coast.due = (struct rf_pause){reason, .place = place};
}

void rf_pause_at_new_process(void) { make_due(RF_AT_NEW_PROCESS, rf_world.running->actor.name); }

static void release_all(void) {
    RF_EACH_LIVE_THREAD (thread) thread->coast.is_held = false;
    coast.held = 0;
    make_due(RF_AT_GATHERING, coast.held_at);
}

/* While nothing new happens and something waits for a time, the clock runs ever faster. */
static void hurry(uint64_t work) {
    if (clock_reads() != coast.clock_reads) coast.work_at_clock_read = work;
    coast.clock_reads = clock_reads();
    uint64_t quiet = (work - coast.work_at_news) / PACE_WORK, onset = (uint64_t)1 << (coast.stretch->hurry - 1) % 32;
    bool is_awaited = rf_time.first || (coast.work_at_clock_read && work - coast.work_at_clock_read < 4 * PACE_WORK);
    if (quiet < onset || !is_awaited) return;
    uint64_t jump = (work - coast.work) << RF_MIN(quiet - onset, (uint64_t)FASTEST);
    if (rf_time.first) jump = RF_MIN(jump, rf_time.first->deadline - rf_time.now);
    rf_time.hurried += jump;
    rf_advance_to(rf_time.now + jump);
}

/* Returns whether the running thread's burst is over. */
static bool check(struct rf_thread *self) {
    uint64_t now = rf_world.steps, steps = now - coast.checked_at;
    count_steps();
    rf_look_for_hang();
    if (now >= rf_world.max_steps) rf_out_of_steps();
    uint64_t work = rf_exact_work();
    if (coast.stretch->hurry) hurry(work);
    coast.work = work;
    rf_coasting.age = (uint16_t)(1 + (now >> AGE_BITS) % UINT16_MAX);

    if (rf_spin.writes != coast.writes) coast.changed_at = now;
    coast.writes = rf_spin.writes;
    set_gear(steps);
    if (coast.held &&
        (now >= coast.release_at || rf_time.now >= coast.release_time || now - coast.changed_at >= STILL_TO_RELEASE))
        release_all();

    /* A thread that changes nothing may be spinning, or reading. If it keeps that up, it gets longer turns. */
    bool works = self->spin.effects != coast.effects;
    coast.effects = self->spin.effects;
    coast.had_effect |= works;
    if (works) self->coast.patience = 0;
    bool is_idle = !works && now - coast.burst_began_at >= (uint64_t)FIRST_PATIENCE << self->coast.patience;
    if (is_idle && !coast.had_effect && self->coast.patience < 16) self->coast.patience++;
    return is_idle || now >= coast.burst_ends_at;
}

static void plan_check(void) {
    uint64_t now = rf_world.steps, so_far = now - coast.burst_began_at;
    coast.check_at = RF_MIN(coast.burst_ends_at, now + RF_MIN(RF_MAX(so_far, FIRST_PATIENCE), LONGEST_CHECK));
}

/* The thread that has waited longest, of some; null if all are held. */
static struct rf_thread *begin_burst(void) {
    static const uint16_t longest[] = {2048, 256, 8192, 32};
    uint32_t count = rf_ready_count(), compared = 0;
    uint32_t at = count > MOST_COMPARED ? (uint32_t)rf_random_below(&coast.random_state, count) : 0;
    struct rf_thread *next = NULL;
    for (uint32_t left = count; left-- && compared < MOST_COMPARED; at = at + 1 == count ? 0 : at + 1) {
        struct rf_thread *thread = rf_ready_thread(at);
        if (coast.held && thread->coast.is_held) continue;
        compared++;
        if (!next || thread->run.last_step < next->run.last_step) next = thread;
    }
    if (!next) return NULL;
    coast.burst_began_at = rf_world.steps;
    coast.burst_ends_at = rf_world.steps + 1 + rf_random_below(&coast.random_state, longest[coast.stretch->seed % 4]);
    coast.effects = next->spin.effects;
    coast.had_effect = false;
    return next;
}

/* Notes where the thread is, and returns whether it is to be held there. */
static bool arrive(struct rf_thread *thread) {
    static const uint8_t eighths[] = {1, 1, 8, 128};
    uint64_t place = thread->actor.op.place;
    uint16_t *seen = rf_last_seen(place, thread->actor.name), *seen_by_any = rf_last_seen(place, 0), before = *seen;
    *seen = rf_coasting.age;
    if (before && (uint16_t)(rf_coasting.age - before) <= LATELY) return false;
    if (!*seen_by_any) coast.work_at_news = coast.work;
    make_due(*seen_by_any ? RF_AT_RARE_PLACE : RF_AT_NEW_PLACE, place);
    *seen_by_any = rf_coasting.age;

    uint64_t quiet = rf_steps_of(thread) - thread->coast.steps_at_news;
    thread->coast.steps_at_news = rf_steps_of(thread);
    if (quiet < LEAST_QUIET || before) return false;
    coast.held_at = place;
    if (!coast.held++) {
        coast.release_at = rf_world.steps + quiet * rf_ready_count() * eighths[coast.stretch->seed / 4 % 4] / 8;
        coast.release_time = rf_time.now + RF_MIN(rf_settings()->max_delay, (uint64_t)RF_SECOND) / 4;
    }
    return thread->coast.is_held = true;
}

static struct rf_thread *pick(struct rf_thread *self) {
    bool must_leave = !rf_is_ready(self) || self->actor.op.kind == RF_OP_YIELD;
    bool checks = must_leave || rf_world.steps >= coast.check_at;
    struct rf_thread *next = checks && (check(self) || must_leave) ? NULL : self;
    for (;; next = NULL) {
        checks |= !next;
        if (!next && !(next = begin_burst())) {
            release_all();
            next = begin_burst();
        }
        if (!arrive(next)) break;
    }
    if (checks) plan_check();
    return next;
}

/* A pause is of use only where there is a choice. Returns whether the chooser has left the stretch going. */
static bool offer_pause(void) {
    struct rf_pause pause = {.reason = RF_AT_HORIZON};
    if (rf_world.steps >= coast.ends_at) {
        pause.reason = RF_AT_END_OF_STRETCH;
    } else if ((coast.due.reason && rf_ready_count() > 1) || coast.due.reason == RF_AT_NEW_PROCESS) {
        pause = coast.due;
        coast.due.reason = RF_AT_HORIZON;
    } else if (rf_work() >= coast.milestone) {
        pause.reason = RF_AT_MILESTONE;
        coast.milestone = rf_work() + MILESTONE;
    }
    if (pause.reason) rf_pause_for_chooser(&pause);
    return rf_coasting.on;
}

struct rf_thread *rf_coast_attend(void) {
    struct rf_thread *next = pick(rf_world.running);
    if (!offer_pause()) return rf_choose_thread();
    rf_coasting.attend_at = RF_MIN(coast.check_at, coast.ends_at);
    rf_coasting.most_ready = coast.due.reason ? 1 : UINT32_MAX;
    return rf_charge_step(next);
}
