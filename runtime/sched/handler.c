/* handler.c: see handler.h. */
#include "sched/handler.h"

#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/races.h"
#include "sched/scheduler.h"

#include <errno.h>

struct rf_handler_run {
    struct rf_handler_run *outer;
    struct rf_stamp sent;        /* what happened before the signal */
    uint32_t first_epoch;        /* of the handler */
    uint32_t unsafe_call;        /* that was interrupted */
    const struct rf_call *frame; /* that was interrupted */
    uintptr_t stack;             /* all below is the handler's own */
    int signal, errno_before;
    bool is_asynchronous;
    bool is_inside_libc; /* it has interrupted a call that may hold a lock, or have its state half changed */
};

static bool is_inside_libc(const struct rf_thread *self) {
    return self->handler.unsafe_call || self->calls.top->under_lock ||
           rf_name_is_among(rf_site_callee(rf_call_site(self)), "pthread_cond_* cnd_*");
}

void rf_enter_handler(struct rf_thread *self, int signal, const struct rf_stamp *sent) {
    struct rf_handler_run *run = rf_borrow(sizeof *run);
    /* A signal that the thread sent to itself comes where the program expects it. */
    bool is_asynchronous = sent->thread != self->actor.id || !sent->epoch;
    if (is_asynchronous && !rf_world.threaded)
        rf_approximate("the moments at which a handler runs before the first thread");
    if (rf_world.threaded) rf_next_epoch(&self->view);
    rf_refresh(self);
    *run = (struct rf_handler_run){self->handler.running,
                                   {0},
                                   self->view.now.epoch,
                                   self->handler.unsafe_call,
                                   self->calls.top,
                                   (uintptr_t)__builtin_frame_address(0),
                                   signal,
                                   errno,
                                   is_asynchronous,
                                   is_inside_libc(self)};
    rf_stamp_copy(&run->sent, sent);
    self->handler = (struct rf_handler_state){run, 0};
}

static void drop_run(struct rf_thread *self) {
    struct rf_handler_run *run = self->handler.running;
    self->handler = (struct rf_handler_state){run->outer, run->unsafe_call};
    rf_stamp_clear(&run->sent);
    rf_give_back(run, sizeof *run);
}

void rf_leave_handler(struct rf_thread *self) {
    if (!self->handler.running) return;
    if (rf_world.threaded && errno != self->handler.running->errno_before)
        rf_note_handler_access(self, (uintptr_t)&errno, sizeof errno);
    drop_run(self);
}

/* The interrupted call never ends. Programs often get away with that, so it is no finding. */
static void abandon_interrupted(const struct rf_handler_run *run) {
    if (!run->is_asynchronous) return;
    rf_learn_for_later(RF_UNSAFE_CALL_POINT);
    if (run->is_inside_libc) rf_approximate("a call of libc that a signal handler interrupts and never returns to");
}

void rf_note_exit_call(const struct rf_thread *self) {
    for (const struct rf_handler_run *run = self->handler.running; run; run = run->outer) abandon_interrupted(run);
}

void rf_note_notification(const struct rf_thread *self) {
    for (const struct rf_handler_run *run = self->handler.running; run; run = run->outer)
        if (run->is_asynchronous) rf_approximate("a condition variable that a signal handler notifies");
}

void rf_note_jump(struct rf_thread *self) {
    while (self->handler.running && self->calls.top <= self->handler.running->frame) {
        abandon_interrupted(self->handler.running);
        drop_run(self);
        self->handler.unsafe_call = 0;
    }
}

static void learn_if_interruptible(uint64_t cell) {
    const struct rf_thread *self = rf_world.running;
    const struct rf_handler_run *run = self->handler.running;
    uint32_t epoch = rf_cell_epoch(cell), id = self->actor.id;
    if (rf_epoch_owner(epoch) == id && epoch < run->first_epoch && !rf_knows(&run->sent, id, epoch))
        rf_learn_for_later(rf_site_of_cell(cell)->id);
}

/* A read counts as a write, since it displaces the thread's own reads from the shadow, and a write may follow. */
void rf_note_handler_access(struct rf_thread *self, uintptr_t address, size_t size) {
    if (address < self->carrier.stack_low || address >= self->handler.running->stack)
        rf_each_access(address, size, learn_if_interruptible);
}

void rf_enter_unsafe_call(struct rf_thread *self) {
    const struct rf_handler_run *run = self->handler.running;
    uint32_t site = rf_own_call_site(self);
    if (!site || !rf_world.threaded) return;
    if (run && run->unsafe_call)
        rf_fail_unless_passed(&(struct rf_fault){RF_FAULT_UNSAFE_CALL, .unsafe_call = {run->signal, run->unsafe_call}},
                              RF_SIGNAL_RACE, rf_site(site)->id);
    if (run && run->is_asynchronous) rf_learn_for_later(RF_UNSAFE_CALL_POINT);
    if (!rf_world.watches_unsafe_calls) return;
    self->handler.unsafe_call = rf_where(&self->calls, site);
    rf_simple_step(self, RF_OP_CALL, site);
    self->handler.unsafe_call = 0;
}
