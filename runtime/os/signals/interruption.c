/* interruption.c: a signal that comes just before a call, instead of interrupting it. See rf_entry. */
#include "os/signals/state.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/scheduler.h"

/* A thread is easily held up for so long. Whoever waits longer before signalling means to interrupt the call. */
enum { TIME_SLICE = 5 * RF_MILLISECOND };

/* The scheduler lets time pass over a ready thread only to wake a sleeper, and never for a timer's signal. */
static void offer_to_await_timer(struct rf_thread *self) {
    const struct rf_timer *timer = rf_time.first;
    uint64_t delay = timer && !timer->sleeper ? timer->deadline - rf_time.now : RF_NEVER;
    if (delay >= TIME_SLICE || delay > rf_settings()->max_delay - rf_time.skipped) return;
    if (!rf_ask_among(self, RF_ASK_DATA, 2)) return;
    rf_time.skipped += delay;
    rf_advance_to(timer->deadline);
}

struct rf_entry rf_enter_interruptible(struct rf_thread *self, long call_number) {
    uint32_t site = rf_own_call_site(self);
    if (!rf_signals.has_handlers || !site) return (struct rf_entry){0};
    uint64_t point = rf_combine(rf_site(site)->id, (uint64_t)call_number) | 1;
    if (rf_is_point(point)) {
        rf_prepare(self, RF_OP_CALL, site, 0, 0, RF_GLOBAL);
        rf_step(self);
        offer_to_await_timer(self);
        self->step.detail.kind = RF_ABOUT_TO_BEGIN;
        rf_done(self);
        if (self->run.signalled) rf_simple_step(self, RF_OP_CALL, site);
    }
    return (struct rf_entry){point, rf_time.now};
}

void rf_note_interruption(struct rf_entry entry) {
    if (entry.point && rf_time.now - entry.time < TIME_SLICE) rf_learn_point(entry.point);
}
