/* library.c: see library.h. */
#include "sched/library.h"

#include "model/history.h"
#include "sched/exact/exact.h"
#include "sched/exact/guess.h"
#include "sched/execution.h"
#include "sched/handler.h"
#include "sched/lending.h"
#include "sched/long/coast.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"
#include "sched/scheduler.h"

static void acquire(struct rf_thread *self) {
    struct rf_view *view = &self->view;
    bool is_private = rf_has_glimpse(view) && !rf_is_lent(view->glimpsed_at) && rf_want_point(RF_LENDING_POINT);
    if (!is_private) rf_stamp_clear(&view->glimpsed);
    if (rf_library_acquire(view)) rf_approximate("what calls into the C++ library may synchronize with");
}

static void note_unseen_code(void) {
    if (rf_world.threaded) rf_approximate("code that was not instrumented");
}

static void synchronize(struct rf_thread *self) {
    acquire(self);
    rf_library_release(&self->view);
    self->view.busy = true;
    rf_refresh(self);
}

/* An exception is shared only by way of an exception_ptr or a library, and both are calls that synchronize. */
static bool ends_private_catch(struct rf_thread *self, uint32_t site) {
    if (self->life.may_share_exceptions) return false;
    if (rf_begins_with(rf_site_callee(site), "__cxa_end_catch")) return rf_want_point(RF_PRIVATE_CATCH_POINT);
    self->life.may_share_exceptions = true;
    return false;
}

void rf_charge_output(struct rf_thread *self, uint32_t site) {
    enum { PRINTS_A_STEP = 64, PRINT_TIME = 100 };
    if (!rf_world.threaded || (rf_fast.budget -= RF_ACCESS_BUDGET / PRINTS_A_STEP) > 0) return;
    rf_advance_to(rf_time.now + (uint64_t)PRINTS_A_STEP * PRINT_TIME);
    rf_note_effect(self);
    rf_yield(self, site);
}

static bool is_chosen_call(uint64_t point) {
    return rf_fast.epoch && !rf_coasting.on && rf_is_point(point) && rf_is_point(RF_CALL_POINT);
}

static void step_at_call(struct rf_thread *self, uint32_t site) {
    rf_prepare(self, RF_OP_CALL, site, 0, 0, 0);
    rf_step(self);
    rf_done(self);
}

void rf_enter_function(struct rf_thread *self) {
    const struct rf_call *frame = self->calls.top;
    const struct rf_chooser *chooser = rf_process.chooser;
    if (rf_world.plan->shows_calls && chooser->enter && !rf_coasting.on)
        chooser->enter(chooser->state, &self->actor, frame[-1].context, frame->context);
    if (is_chosen_call(frame->context) || is_chosen_call(rf_site(frame->function)->id))
        step_at_call(self, frame->function);
}

static void enter_unseen_code(struct rf_thread *self, const void *callee, uint32_t site, const void *const *pointers,
                              struct rf_code code) {
    struct rf_call *frame = self->calls.top;
    rf_hidden_state_used(self);
    if (code.is_unsafe && rf_watches_unsafe_calls(self)) rf_enter_unsafe_call(self);
    enum rf_site_kind call = rf_site(site)->kind;
    bool hidden = code.kind == RF_CODE_LIBRARY || call == RF_SITE_CALL_SYNC, prints = call == RF_SITE_CALL_OUTPUT;
    if (site && rf_world.threaded && (hidden || code.kind == RF_CODE_STATEFUL || (prints && rf_settings()->outcomes))) {
        if (rf_is_exact() && !hidden && code.kind != RF_CODE_STATEFUL)
            rf_step_at_output(self, RF_OP_CALL, site);
        else
            rf_simple_step(self, RF_OP_CALL, site);
        if (code.kind == RF_CODE_STATEFUL) rf_note_use(self, rf_resource(RF_LIBC, 0), RF_CHANGES);
        rf_hidden_state_used(self);
    } else if (prints) {
        rf_charge_output(self, site);
    } else if (code.kind == RF_CODE_OPAQUE) {
        rf_use(self, rf_resource(RF_LIBC, 0), RF_CHANGES);
    }
    if (hidden && ends_private_catch(self, site)) return;
    frame->in_library = hidden;
    frame->under_lock = hidden || prints || code.kind == RF_CODE_LOCKING;
    self->view.barriers += frame->under_lock;
    if (!hidden) return;
    if (code.kind == RF_CODE_LIBRARY) note_unseen_code();
    if (!pointers) rf_lend_everything();
    for (int i = 0; pointers && i < RF_LENT_ARGUMENTS; i++) rf_lend(pointers[i]);
    /* Assembly may be a fence, and a further argument any pointer. */
    if (!callee || !pointers || (uintptr_t)pointers[RF_LENT_ARGUMENTS - 1] == RF_MORE_POINTERS)
        rf_stamp_clear(&self->view.glimpsed);
    synchronize(self);
}

static void guess_at_state(struct rf_thread *self, struct rf_code code, uint32_t site) {
    if (code.state)
        rf_record_guess(self, (uintptr_t)code.state, 1, code.changes_state, site);
    else
        rf_approximate(RF_UNCHECKED_MEMORY);
}

enum reach rf_enter_code(struct rf_thread *self, const void *callee, uint32_t site, const void *const *pointers) {
    if (rf_watches_calls() && is_chosen_call(rf_site(site)->id) && !rf_is_instrumented(callee))
        step_at_call(self, site);
    struct rf_code code = rf_code_at(callee, site);
    if (code.kind != RF_CODE_VISIBLE) enter_unseen_code(self, callee, site, pointers, code);
    if (RF_UNLIKELY(code.state || code.changes_state) && rf_needs_guess(self)) guess_at_state(self, code, site);
    return code.reach;
}

void rf_enter_destructor(struct rf_thread *self, const void *destructor) {
    if (rf_is_instrumented(destructor) || rf_file_kind(destructor) == RF_CODE_VISIBLE) return;
    self->calls.top->in_library = self->calls.top->under_lock = true;
    if (rf_file_kind(destructor) == RF_CODE_LIBRARY) note_unseen_code();
    synchronize(self);
}

void rf_leave_library(struct rf_thread *self) {
    struct rf_call *frame = self->calls.top;
    if (frame->in_library) acquire(self);
    frame->in_library = frame->under_lock = false;
}

void rf_enter_callback(struct rf_thread *self) { acquire(self); }

void rf_leave_callback(struct rf_thread *self) { synchronize(self); }
