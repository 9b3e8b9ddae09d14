/* lanes.c: see lanes.h. */
#include "sched/objects/lanes.h"

#include "rf/rf.h"
#include "sched/carrier.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/inject/inject.h"
#include "sched/library.h"
#include "sched/lifecycle.h"
#include "sched/objects/offstage.h"
#include "sched/progress/spin.h"
#include "sched/scheduler.h"

/* Steps of its own, with no change anywhere, after which a call that spins is taken for blocked. */
enum { SHORT_SPIN = 256, LONG_SPIN = 1 << 17 };

/* The same for calls that wait in a loop with a timeout, or beside a thread that does, and so keep writing deadlines.
 * These count the times that all threads sleep, since a call last began or returned. */
enum { FEW_NAPS = 64, MANY_NAPS = 1 << 15, NAP_MINUTES = RF_OVERDUE_MINUTES / 2 };

static RF_PROCESS struct {
    struct lane {
        struct rf_thread *thread;
        uint64_t calls; /* of the script */
    } lanes[RF_MOST_LANES];
    struct rf_script *script;   /* while it is being played */
    struct rf_thread *director; /* which waits for that */
    struct rf_stamp directed;
    bool is_closing;
    uint64_t stuck_at, lull_at; /* 1 + rf_spin.progress, when no call could go on and when they began to spin */
    bool is_guess;
    struct naps {
        uint64_t count, first_step, first_time;
    } naps;
} stage;

static void enter(struct rf_thread *self, const void *function, const void *object) {
    rf_enter_code(self, function, 0, (const void *[RF_LENT_ARGUMENTS]){object});
}

static void leave(struct rf_thread *self) {
    rf_settle(self);
    rf_leave_library(self);
}

void rf_create_object(struct rf_thread *self, struct rf_script *script) {
    const struct rf_object *kind = script->kind;
    rf_injections.suspended++;
    enter(self, kind->create_ ? (const void *)kind->create_ : (const void *)kind->create, NULL);
    script->object = kind->create_ ? kind->create_(kind) : kind->create();
    leave(self);
    rf_injections.suspended--;
    script->begun = script->returned = 0;
}

void rf_destroy_object(struct rf_thread *self, struct rf_script *script) {
    if (!script->kind->destroy || rf_pending_calls(script) || script->alone) return;
    enter(self, (const void *)script->kind->destroy, script->object);
    script->kind->destroy(script->object);
    leave(self);
}

static void recheck_all(void) {
    for (const struct lane *lane = stage.lanes; lane < stage.lanes + RF_MOST_LANES; lane++)
        if (lane->thread && (stage.is_closing || lane->calls & ~stage.script->begun)) rf_recheck_thread(lane->thread);
    if (stage.director) rf_recheck_thread(stage.director);
}

/* With no wait to end, nothing makes it ready again. Its stack stays, since the object may point there. */
static void freeze(struct rf_thread *thread) {
    rf_break_off_wait(thread);
    rf_set_ready(thread, false);
}

static bool is_blocked(const struct rf_thread *thread) { return !rf_is_ready(thread) && !thread->run.timer.armed; }

/* A call may come to depend on another at any step, as when it falls back on a lock. One that is blocked has no step
 * at which to be asked, and needs no asking. */
void rf_offer_to_stop_others(struct rf_thread *self) {
    struct rf_script *script = stage.script;
    uint64_t pending = script && !script->alone && !rf_is_offstage() ? rf_pending_calls(script) : 0;
    if (!(pending & (pending - 1)) || self->run.starter) return;
    RF_EACH_CALL (index, pending) {
        const struct rf_thread *caller = script->calls[index].thread;
        if (!script->calls[index].may_run_alone) continue;
        if (!is_blocked(caller) && (caller != self || !rf_ask_among(self, RF_ASK_ALONE, 2))) continue;
        script->alone = rf_call_bit(index);
        RF_EACH_THREAD_HERE (thread)
            if (thread != caller && thread != stage.director) freeze(thread);
        return;
    }
}

static uint32_t next_call(const struct lane *lane) {
    uint64_t left = stage.script ? lane->calls & ~stage.script->begun : 0;
    uint32_t index = left ? (uint32_t)__builtin_ctzll(left) : RF_NONE;
    return left && !(stage.script->calls[index].needs & ~stage.script->returned) ? index : RF_NONE;
}

static bool has_work(const struct rf_thread *waiter) {
    return stage.is_closing || next_call(waiter->run.wait->subject) != RF_NONE;
}

static void begin_call(struct rf_thread *self, struct rf_script *script, uint32_t index) {
    struct rf_scripted_call *call = &script->calls[index];
    rf_acquire(&self->view, &stage.directed);
    RF_EACH_CALL (earlier, call->needs) rf_acquire(&self->view, &script->calls[earlier].end);
    call->thread = self;
    call->follows = script->returned;
    if (rf_settings()->model != RF_MODEL_SC) {
        RF_EACH_CALL (earlier, script->returned & ~call->needs)
            if (!rf_stamp_covers(&self->view.now, &script->calls[earlier].end)) call->follows &= ~rf_call_bit(earlier);
    }
    call->is_spurious = false;
    script->has_overlap |= rf_pending_calls(script) != 0;
    rf_world.may_stop_others |= call->may_run_alone;
    script->begun |= rf_call_bit(index);
    stage.naps.count = 0;
    self->step.detail = (struct rf_detail){RF_OF_OBJECT, .target = index};
    rf_note_effect(self);
    rf_done(self);
    call->began = rf_operations_done();
}

static void end_call(struct rf_thread *self, struct rf_script *script, uint32_t index) {
    struct rf_scripted_call *call = &script->calls[index];
    call->where = self->step.where;
    rf_next_epoch(&self->view); /* so that no release inside the call tells of its end */
    rf_stamp_copy(&call->end, &self->view.now);
    rf_next_epoch(&self->view);
    rf_prepare(self, RF_OP_RETURN, 0, 0, 0, 0);
    self->step.detail = (struct rf_detail){RF_OF_OBJECT, .target = index};
    script->returned |= rf_call_bit(index);
    stage.naps.count = 0;
    rf_note_effect(self);
    rf_done(self);
    call->returned = rf_operations_done();
    recheck_all();
}

static void make_call(struct rf_thread *self, struct rf_script *script, uint32_t index) {
    struct rf_scripted_call *call = &script->calls[index];
    const struct rf_object *kind = script->kind;
    long (*function)(void *, long) = kind->operations[call->operation].call;
    begin_call(self, script, index);
    uint32_t answers = rf_answers_given();
    enter(self, kind->call_ ? (const void *)kind->call_ : (const void *)function, script->object);
    call->result = kind->call_ ? kind->call_(kind, script->object, call->operation, call->argument)
                               : function(script->object, call->argument);
    leave(self);
    call->was_surprised = rf_answers_given() != answers;
    end_call(self, script, index);
}

static void *serve(void *lane) {
    for (struct rf_thread *self = rf_me;;) {
        rf_prepare(self, RF_OP_CALL, 0, 0, 0, RF_GLOBAL);
        rf_await(self, &(struct rf_wait){.is_over = has_work, .subject = lane, .deadline = RF_NEVER});
        if (stage.is_closing) break;
        make_call(self, stage.script, next_call(lane));
    }
    rf_me->step.detail = (struct rf_detail){RF_OF_OBJECT, .target = RF_NONE};
    rf_done(rf_me);
    rf_acquire(&rf_me->view, &stage.directed);
    return NULL;
}

void rf_mark_spurious(const struct rf_thread *self) {
    RF_EACH_CALL (index, stage.script ? rf_pending_calls(stage.script) : 0)
        stage.script->calls[index].is_spurious |= stage.script->calls[index].thread == self;
}

static bool is_finished(const struct rf_script *script) {
    return script->returned == rf_first_calls(script->count) || script->returned & script->alone;
}

static bool is_stuck(void) { return stage.stuck_at == 1 + rf_spin.progress; }

static bool is_over(const struct rf_thread *waiter) {
    (void)waiter;
    return is_finished(stage.script) || stage.stuck_at;
}

bool rf_awaits_calls(void) { return stage.director; }

bool rf_note_stuck_calls(void) {
    if (!stage.director) return false;
    stage.stuck_at = 1 + rf_spin.progress;
    stage.is_guess = false;
    rf_recheck_thread(stage.director);
    return true;
}

static bool is_patient(void) { return rf_is_offstage() && rf_is_point(RF_PATIENCE_POINT); }

static void guess_stuck_calls(void) {
    rf_note_stuck_calls();
    stage.is_guess = true;
}

/* A loop that counts its tries may give up at last, or go another way. */
void rf_watch_spinning_calls(void) {
    if (!stage.director || is_stuck()) return;
    bool is_new = stage.lull_at != 1 + rf_spin.progress;
    uint64_t enough = is_patient() ? LONG_SPIN : SHORT_SPIN;
    stage.lull_at = 1 + rf_spin.progress;
    RF_EACH_LIVE_THREAD (thread) {
        if (is_new) thread->spin.steps_at_lull = rf_steps_of(thread);
        bool is_active = rf_is_ready(thread) || thread->run.timer.armed;
        if (!is_new && is_active && rf_steps_of(thread) - thread->spin.steps_at_lull < enough) return;
    }
    if (!is_new) guess_stuck_calls();
}

/* A call may also sleep often on its way to a result, so few naps are enough only once some call has taken far more. */
static bool has_napped_enough(const struct naps *naps) {
    if (naps->count >= MANY_NAPS) return true;
    if (naps->count < FEW_NAPS || is_patient()) return false;
    return rf_is_point(RF_POLLING_POINT) || rf_time.now - naps->first_time >= (uint64_t)NAP_MINUTES * 60 * RF_SECOND;
}

bool rf_watch_sleeping_calls(void) {
    if (!stage.director) return false;
    if (!stage.naps.count++) stage.naps = (struct naps){1, rf_world.steps, rf_time.now};
    if (!has_napped_enough(&stage.naps)) return false;
    RF_EACH_CALL (index, rf_pending_calls(stage.script)) {
        const struct rf_thread *caller = stage.script->calls[index].thread;
        if (caller->run.timer.armed && caller->run.last_step <= stage.naps.first_step) return false;
    }
    rf_learn_for_later(RF_POLLING_POINT);
    guess_stuck_calls();
    return rf_is_ready(stage.director);
}

static void open_lanes(struct rf_thread *self, const struct rf_script *script) {
    uint32_t count = 0;
    for (struct lane *lane = stage.lanes; lane < stage.lanes + RF_MOST_LANES; lane++) lane->calls = 0;
    for (uint32_t i = 0; i < script->count; i++) {
        stage.lanes[script->calls[i].lane].calls |= rf_call_bit(i);
        count = RF_MAX(count, script->calls[i].lane + 1U);
    }
    for (struct lane *lane = stage.lanes; lane < stage.lanes + count; lane++) {
        pthread_t handle;
        if (lane->thread) continue;
        rf_thread_create(self, &handle, NULL, serve, lane);
        lane->thread = rf_thread_of(handle);
    }
}

/* Returns whether the script has come to rest. */
static bool direct(struct rf_thread *self, struct rf_script *script) {
    stage.stuck_at = 0;
    rf_prepare(self, RF_OP_CALL, rf_call_site(self), 0, 0, RF_GLOBAL);
    rf_await(self, &(struct rf_wait){.is_over = is_over, .deadline = RF_NEVER});
    bool is_guess = is_stuck() && stage.is_guess, rests = is_finished(script) || is_stuck();
    self->step.detail = (struct rf_detail){RF_OF_OBJECT, .target = RF_NONE};
    rf_note_effect(self);
    rf_done(self);
    if (is_guess && rf_is_point(RF_PATIENCE_POINT) && !rf_is_offstage() && script->is_judged) {
        rf_go_offstage();
        return false;
    }
    script->is_guessed |= is_guess;
    return rests;
}

void rf_play(struct rf_thread *self, struct rf_script *script) {
    open_lanes(self, script);
    rf_release(&self->view, &stage.directed);
    rf_refresh(self);
    stage.script = script;
    stage.director = self;
    recheck_all();
    while (!direct(self, script)) continue;
    stage.script = NULL;
    stage.director = NULL;
    RF_EACH_CALL (index, script->returned) rf_acquire(&self->view, &script->calls[index].end);
    RF_EACH_CALL (index, rf_pending_calls(script)) {
        struct rf_scripted_call *call = &script->calls[index];
        call->where = call->thread->step.where;
        freeze(call->thread);
        stage.lanes[call->lane].thread = NULL;
        rf_acquire(&self->view, &call->thread->view.now); /* the next object may lie where this one does */
    }
    for (const struct lane *lane = stage.lanes; lane < stage.lanes + RF_MOST_LANES; lane++)
        if (lane->thread) rf_recheck_thread(lane->thread);
}

void rf_close_lanes(struct rf_thread *self) {
    rf_release(&self->view, &stage.directed);
    rf_refresh(self);
    stage.is_closing = true;
    recheck_all();
    for (struct lane *lane = stage.lanes; lane < stage.lanes + RF_MOST_LANES; lane++) {
        if (lane->thread) rf_thread_join(self, lane->thread->carrier.handle, NULL, RF_NEVER);
        lane->thread = NULL;
    }
    stage.is_closing = false;
}
