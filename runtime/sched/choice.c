/* choice.c: see choice.h. Holding back spinners, the window and the fair fallback only narrow what the chooser is
 * offered. None changes what a pick leads to, so a replay needs none of them. */
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/long/coast.h"
#include "sched/long/complaints.h"
#include "sched/progress/hangs.h"
#include "sched/progress/spin.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

static RF_WORLD struct {
    struct rf_thread **offered, *last_picked;
    uint32_t offered_capacity, burst;
    uint64_t random_state, look_at;
    uint64_t began_at, work_before; /* this window */
    uint32_t first_turn;

    uint32_t parent_capacity, turn_capacity, answer_capacity, point_capacity, stretch_capacity;
    struct rf_table listed; /* the schedule's points, once it has a stretch */
    struct rf_schedule schedule;
} choices = {.look_at = RF_FIRST_LOOK};

void rf_choices_begin(void) {
    const struct rf_plan *plan = rf_world.plan;
    struct rf_schedule *schedule = &choices.schedule;
    choices.random_state = plan->seed;
    if (plan->point_count)
        RF_RESERVE(schedule->points, schedule->point_count + plan->point_count - 1, choices.point_capacity);
    for (uint32_t i = 0; i < plan->point_count; i++) {
        if (schedule->stretch_count && rf_table_put(&choices.listed, plan->points[i], true)) continue;
        rf_table_put(&rf_world.points, schedule->points[schedule->point_count++] = plan->points[i], RF_POINT_NOW);
    }
    choices.last_picked = rf_world.running;
    choices.first_turn = schedule->turn_count;
    choices.began_at = rf_world.steps;
    if (!plan->horizon && !plan->horizon_work) return;
    if (plan->horizon_work) choices.work_before = rf_work();
    choices.look_at = plan->horizon_work ? 0 : RF_MIN(choices.look_at, choices.began_at + plan->horizon - 1);
}

struct rf_stretch *rf_record_stretch(const struct rf_stretch *stretch) {
    struct rf_schedule *schedule = &choices.schedule;
    for (uint32_t i = 0; !schedule->stretch_count && i < schedule->point_count; i++)
        rf_table_put(&choices.listed, schedule->points[i], true);
    RF_RESERVE(schedule->stretches, schedule->stretch_count, choices.stretch_capacity);
    struct rf_stretch *recorded = &schedule->stretches[schedule->stretch_count++];
    *recorded = *stretch;
    recorded->after = rf_world.steps - choices.began_at;
    recorded->turn_count = schedule->turn_count;
    recorded->answer_count = schedule->answer_count;
    recorded->point_count = schedule->point_count;
    return recorded;
}

static bool is_hurried(void) { return rf_time.hurried && rf_settings()->max_delay != RF_UNLIMITED; }

void rf_pause_for_chooser(struct rf_pause *pause) {
    pause->has_choice = rf_ready_count() > 1;
    pause->has_sleeper = !rf_coasting.on && rf_some_thread_sleeps_long();
    pause->hurried = is_hurried();
    pause->complained = rf_has_complained();
    pause->stretch_count = choices.schedule.stretch_count;
    pause->steps = rf_world.steps;
    pause->process = rf_running()->space->number;
    pause->work = rf_work();
    if (rf_coasting.on && pause->reason != RF_AT_END_OF_STRETCH)
        choices.schedule.stretches[pause->stretch_count - 1].place = pause->place;
    rf_process.chooser->pause(rf_process.chooser->state, pause);
}

/* For hangs, and for the horizon. */
static RF_NOINLINE void look_ahead(void) {
    enum { STEPS_TO_WEIGH = 4 };
    const struct rf_plan *plan = rf_world.plan;
    if ((plan->horizon && rf_world.steps - choices.began_at + 1 >= plan->horizon) ||
        (plan->horizon_work && rf_work() - choices.work_before >= plan->horizon_work))
        rf_pause_for_chooser(&(struct rf_pause){.reason = RF_AT_HORIZON});
    if (rf_coasting.on) return;
    choices.look_at = rf_look_for_hang();
    if (plan->horizon) choices.look_at = RF_MIN(choices.look_at, choices.began_at + plan->horizon - 1);
    /* A thread that computes yields after each budget of accesses. */
    bool computes =
        rf_world.running->actor.op.kind == RF_OP_YIELD || rf_world.steps - choices.began_at < STEPS_TO_WEIGH;
    if (plan->horizon_work) choices.look_at = RF_MIN(choices.look_at, rf_world.steps + (computes ? 1 : STEPS_TO_WEIGH));
}

bool rf_may_come_early(const struct rf_timer *timer) {
    return timer && timer->deadline - rf_time.now <= rf_settings()->max_delay - rf_time.skipped &&
           (!timer->is_guard || rf_world.plan->expires_guards);
}

/* The first blocked sleeper from this timer on, if its deadline may come while others could still run. */
static struct rf_thread *early_sleeper(const struct rf_timer *timer) {
    for (; rf_may_come_early(timer); timer = timer->later)
        if (timer->sleeper && !rf_is_ready(timer->sleeper)) return timer->sleeper;
    return NULL;
}

/* A later wait may time out while this one, held back past its own deadline, still succeeds. Ending a mere sleep first
 * decides nothing, so the next is offered after that. */
static struct rf_thread *next_sleeper(const struct rf_thread *sleeper) {
    return sleeper->actor.op.kind == RF_OP_SLEEP ? NULL : early_sleeper(sleeper->run.timer.later);
}

static bool is_parked(const struct rf_thread *thread, uint32_t patience) {
    return patience && thread->actor.spins >= patience && thread->spin.writes_seen == rf_spin.writes;
}

/* Fills `offered`, and returns how many it holds. If all spin, the one that has waited longest gets its turn. */
static uint32_t narrow(struct rf_thread *sleeper) {
    enum { MOST_SLEEPERS = 4 };
    const struct rf_plan *plan = rf_world.plan;
    uint32_t count = 0, span = rf_ready_count(), at = 0;
    RF_RESERVE(choices.offered, rf_ready_count() + MOST_SLEEPERS, choices.offered_capacity);
    struct rf_thread *kept = NULL;
    if (plan->window && span > plan->window) {
        span = plan->window;
        at = (uint32_t)rf_random_below(&choices.random_state, rf_ready_count());
        if (rf_is_ready(choices.last_picked) && !is_parked(choices.last_picked, plan->patience))
            choices.offered[count++] = kept = choices.last_picked;
    }
    struct rf_thread *longest_waiting = rf_ready_thread(at);
    for (; span--; at = at + 1 == rf_ready_count() ? 0 : at + 1) {
        struct rf_thread *thread = rf_ready_thread(at);
        if (!is_parked(thread, plan->patience)) {
            if (thread != kept) choices.offered[count++] = thread;
        } else if (thread->run.last_step < longest_waiting->run.last_step) {
            longest_waiting = thread;
        }
    }
    if (!count) choices.offered[count++] = longest_waiting;
    uint32_t sleepers = 0;
    for (; sleeper && sleepers < MOST_SLEEPERS; sleeper = next_sleeper(sleeper), sleepers++)
        if (!is_parked(sleeper, plan->patience)) choices.offered[count++] = sleeper;
    if (sleeper) rf_approximate("the timeouts that are offered at once");
    if (count < rf_ready_count() + sleepers) rf_approximate("the turns of a spin loop");
    return count;
}

/* Bursts keep the schedule short, and the switches few. A sleeper gets a turn too, as the others may be working until
 * it wakes. */
static struct rf_thread *pick_fairly(struct rf_thread *sleeper) {
    enum { LONGEST_BURST = 64, PATIENCE = 4, BURSTS_A_WAKE = 64 };
    rf_approximate("the depth of the search in steps");
    if (choices.burst && rf_is_ready(choices.last_picked) && choices.last_picked->actor.spins < PATIENCE) {
        choices.burst--;
        return choices.last_picked;
    }
    choices.burst = (uint32_t)rf_random_below(&choices.random_state, LONGEST_BURST);
    if (sleeper && !rf_random_below(&choices.random_state, BURSTS_A_WAKE)) return sleeper;
    return rf_ready_thread(rf_random_below(&choices.random_state, rf_ready_count()));
}

static struct rf_thread *pick(void) {
    const struct rf_plan *plan = rf_world.plan;
    struct rf_thread *sleeper = rf_time.first ? early_sleeper(rf_time.first) : NULL;
    struct rf_thread *const *threads = rf_world.ready.threads;
    uint32_t count = rf_ready_count();
    if (count == 1 && !sleeper && !plan->picks_always) return rf_ready_thread(0);
    if (RF_UNLIKELY(plan->fair_after && rf_world.steps - choices.began_at >= plan->fair_after))
        return pick_fairly(sleeper);
    if (sleeper || rf_world.ready_crowds || (plan->patience && rf_spin.most_spins >= plan->patience) ||
        (plan->window && count > plan->window)) {
        count = narrow(sleeper);
        threads = choices.offered;
    }
    if (count == 1 && !plan->picks_always) return threads[0];
    uint32_t awake = count;
    while (sleeper && !rf_is_ready(threads[awake - 1])) threads[--awake]->actor.by_timer = true;
    size_t index = rf_process.chooser->pick_thread(rf_process.chooser->state, (struct rf_actor *const *)threads, count,
                                                   &choices.last_picked->actor);
    while (awake < count) threads[awake++]->actor.by_timer = false;
    return threads[index];
}

void rf_count_idle_step(void) {
    if (RF_UNLIKELY(++rf_world.steps > rf_world.max_steps)) rf_out_of_steps();
}

struct rf_thread *rf_choose_thread(void) {
    if (RF_UNLIKELY(rf_world.steps >= choices.look_at)) {
        look_ahead();
        if (rf_coasting.on) return rf_coast_attend();
    }
    if (RF_UNLIKELY(rf_world.steps >= rf_world.max_steps)) rf_out_of_steps();
    struct rf_thread *next = choices.last_picked = pick();
    if (RF_UNLIKELY(!rf_is_ready(next))) {
        rf_time.skipped += next->run.timer.deadline - rf_time.now;
        next->step.event.flags |= RF_STEP_EARLY;
        rf_advance_to(next->run.timer.deadline);
    }
    rf_charge_step(next);
    struct rf_turn *turn = choices.schedule.turn_count > choices.first_turn
                               ? &choices.schedule.turns[choices.schedule.turn_count - 1]
                               : NULL;
    if (turn && turn->thread == next->actor.id && turn->steps < UINT32_MAX) {
        turn->steps++;
    } else {
        RF_RESERVE(choices.schedule.turns, choices.schedule.turn_count, choices.turn_capacity);
        choices.schedule.turns[choices.schedule.turn_count++] = (struct rf_turn){next->actor.id, 1};
    }
    return next;
}

uint32_t rf_ask(struct rf_thread *self, struct rf_question *question) {
    if (!rf_world.recording || question->count < 2) return 0;
    if (rf_coasting.on) return rf_coast_answer(question);
    question->actor = &self->actor;
    uint32_t answer = rf_process.chooser->answer(rf_process.chooser->state, question);
    if (!answer || !rf_is_legal(question, answer)) return 0;
    RF_RESERVE(choices.schedule.answers, choices.schedule.answer_count, choices.answer_capacity);
    choices.schedule.answers[choices.schedule.answer_count++] =
        (struct rf_answer){self->actor.id, self->actor.steps, question->kind, answer};
    return answer;
}

uint32_t rf_ask_among(struct rf_thread *self, enum rf_question_kind kind, uint32_t count) {
    return rf_ask(self, &(struct rf_question){.kind = kind, .count = count});
}

void rf_note_late_store(void) { choices.schedule.delayed = true; }

void rf_offer_timer(struct rf_thread *self) {
    if (!rf_world.threaded || !rf_may_come_early(rf_time.first)) return;
    rf_approximate("the moments at which a timer expires");
    if (!rf_want_point(RF_TIMER_POINT) || !rf_ask_among(self, RF_ASK_TIMER, 2)) return;
    self->step.event.flags |= RF_STEP_EARLY;
    rf_time.skipped += rf_time.first->deadline - rf_time.now;
    rf_advance_to(rf_time.first->deadline);
}

void rf_record_step(const struct rf_thread *self) {
    choices.schedule.digest = rf_digest_step(choices.schedule.digest, &self->actor);
}

void rf_record_thread(const struct rf_thread *thread) {
    RF_RESERVE(choices.schedule.parents, choices.schedule.thread_count, choices.parent_capacity);
    choices.schedule.parents[choices.schedule.thread_count++] = thread->life.parent;
}

static RF_WORLD __typeof__(choices) *aside;

void rf_choices_set_aside(void) {
    aside = memcpy(rf_alloc(sizeof choices), &choices, sizeof choices);
    choices = (__typeof__(choices)){.last_picked = rf_world.running, .look_at = choices.look_at};
}

void rf_choices_take_back(void) { choices = *aside; }

uint32_t rf_answers_given(void) { return choices.schedule.answer_count; }

struct rf_outcome rf_choices_end(enum rf_ending ending, const struct rf_verdict *verdict) {
    choices.schedule.program = rf_sites.program;
    choices.schedule.verdict = *verdict;
    choices.schedule.hurried = is_hurried();
    choices.schedule.delayed |= rf_time.skipped || choices.schedule.hurried;
    /* No step of a stretch is in the digest, and a replay that strays in one is unlikely to take as many. */
    if (choices.schedule.stretch_count) choices.schedule.digest = rf_combine(choices.schedule.digest, rf_world.steps);
    return (struct rf_outcome){.ending = ending,
                               .steps = rf_world.steps,
                               .work = rf_work(),
                               .counted_steps = rf_world.steps - rf_steps_excused(),
                               .approximation = rf_approximation,
                               .is_apart = rf_process.is_apart,
                               .complained = rf_has_complained(),
                               .reply = rf_reply(),
                               .has_bad_status = rf_has_bad_status(),
                               .process_work = rf_family.work,
                               .has_threaded_child = rf_family.has_threaded_child,
                               .schedule = &choices.schedule};
}
