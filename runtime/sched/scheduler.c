/* scheduler.c: see scheduler.h. */
#include "sched/scheduler.h"
#include "memory/sharing.h"
#include "model/location.h"
#include "sched/access.h"
#include "sched/carrier.h"
#include "sched/choice.h"
#include "sched/exact/exact.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/long/quick.h"
#include "sched/objects/lanes.h"
#include "sched/progress/hangs.h"
#include "sched/progress/loops.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"
#include "sched/tree/tree.h"

#include <errno.h>

void rf_set_ready(struct rf_thread *thread, bool ready) {
    if (ready == (thread->run.ready_at != RF_NONE)) return;
    if (ready) {
        RF_RESERVE(rf_world.ready.threads, rf_world.ready.count, rf_world.ready.capacity);
        thread->run.ready_at = rf_world.ready.count;
        thread->actor.ready_since = rf_world.steps;
        rf_world.ready.threads[rf_world.ready.count++] = thread;
    } else {
        struct rf_thread *last = rf_world.ready.threads[--rf_world.ready.count];
        rf_world.ready.threads[last->run.ready_at = thread->run.ready_at] = last;
        thread->run.ready_at = RF_NONE;
        thread->run.blocked_at = rf_world.steps;
    }
}

static bool wait_is_over(const struct rf_thread *thread) {
    return thread->run.wait->is_over ? thread->run.wait->is_over(thread) : thread->run.woken;
}

static bool must_cancel(const struct rf_thread *thread, const struct rf_wait *wait) {
    return thread->cancel.pending && !thread->cancel.disabled && (thread->cancel.async || (wait && wait->cancellable));
}

static void enqueue(struct rf_thread *thread, struct rf_queue *queue) {
    struct rf_thread *previous = queue->last;
    if (previous && RF_UNLIKELY(previous->run.crowd) && !thread->run.crowd) previous = NULL;
    struct rf_thread **link = previous ? &previous->run.next_waiter : &queue->first;
    thread->run.previous_waiter = previous;
    thread->run.next_waiter = *link;
    *(*link ? &(*link)->run.previous_waiter : &queue->last) = thread;
    *link = thread;
}

static void dequeue(struct rf_thread *thread, struct rf_queue *queue) {
    if (RF_UNLIKELY(thread->run.crowd)) rf_leave_crowd(thread);
    *(thread->run.previous_waiter ? &thread->run.previous_waiter->run.next_waiter : &queue->first) =
        thread->run.next_waiter;
    *(thread->run.next_waiter ? &thread->run.next_waiter->run.previous_waiter : &queue->last) =
        thread->run.previous_waiter;
}

static void recheck_there(void *thread) { rf_recheck_thread(thread); }

void rf_recheck_thread(struct rf_thread *thread) {
    const struct rf_wait *wait = thread->run.wait;
    if (!wait || (rf_is_apart() && !rf_is_here(thread))) return;
    if (RF_UNLIKELY(thread->run.crowd) && wait->queue) {
        dequeue(thread, wait->queue);
        enqueue(thread, wait->queue);
    }
    bool ends_anyway = wait->deadline <= rf_time.now || thread->run.signalled || must_cancel(thread, wait);
    if (rf_is_here(thread) || !wait->is_over)
        rf_set_ready(thread, wait_is_over(thread) || ends_anyway);
    else if (ends_anyway)
        rf_set_ready(thread, true);
    else
        rf_visit(thread->space, recheck_there, thread, 0);
}

void rf_wake(struct rf_thread *waiter) {
    dequeue(waiter, waiter->run.wait->queue);
    waiter->run.woken = true;
    rf_set_ready(waiter, true);
}

void rf_requeue(struct rf_thread *waiter, struct rf_location *location) {
    struct rf_wait *wait = waiter->run.wait;
    dequeue(waiter, wait->queue);
    enqueue(waiter, wait->queue = &location->waiters);
    waiter->step.location->word->pins--;
    (waiter->step.location = location)->word->pins++;
    waiter->actor.op.address = location->address;
    waiter->actor.op.last_write = &location->last_write;
}

static bool may_crowd(const struct rf_thread *self, const struct rf_wait *wait) {
    return wait->is_for_all && wait->queue->last && wait->deadline == RF_NEVER && !self->run.signalled &&
           !self->cancel.pending && !(self->actor.op.address & RF_SHARED_MEMORY) && !rf_is_exact();
}

static void begin_wait(struct rf_thread *self, const struct rf_wait *wait) {
    self->run.latest_wait = *wait;
    self->run.wait = &self->run.latest_wait;
    self->run.woken = false;
    bool is_crowded = may_crowd(self, wait) && rf_join_crowd(self, wait->queue);
    if (wait->queue) enqueue(self, wait->queue);
    if (RF_UNLIKELY(is_crowded)) {
        rf_set_ready(self, false);
        return rf_recheck_crowd(self);
    }
    if (wait->deadline != RF_NEVER && wait->deadline > rf_time.now) {
        self->run.timer.sleeper = self;
        rf_timer_set(&self->run.timer, wait->deadline);
    }
    rf_recheck_thread(self);
}

static void end_wait(struct rf_thread *self) {
    if (self->run.wait->queue && !self->run.woken) dequeue(self, self->run.wait->queue);
    if (self->run.timer.armed) rf_timer_cancel(&self->run.timer);
    self->run.wait = NULL;
    rf_set_ready(self, true);
}

void rf_break_off_wait(struct rf_thread *thread) {
    if (thread->run.wait) end_wait(thread);
}

static void await_a_ready_thread(void) {
    while (!rf_ready_count()) {
        uint64_t deadline = rf_time.first ? rf_time.first->deadline : RF_NEVER;
        if (rf_host.await_outside(deadline)) continue;
        if (rf_time.first) {
            if (rf_watch_sleeping_calls()) continue;
            rf_idle_until(deadline);
            if (!rf_ready_count()) rf_count_idle_step();
            continue;
        }
        /* Code that rf cannot see may have ended a wait without a word. */
        RF_EACH_LIVE_THREAD (thread) rf_recheck_thread(thread);
        if (!rf_ready_count() && !rf_note_stuck_calls()) rf_report_hang(RF_ALL_BLOCKED);
    }
}

struct rf_thread *rf_next_step(struct rf_thread *self) {
    if (RF_UNLIKELY(rf_world.outside_is_stirred)) rf_host.settle_outside();
    rf_advance_to(rf_time.now + rf_step_duration());
    if (RF_UNLIKELY(!rf_ready_count())) await_a_ready_thread();
    if (rf_coasting.on) return rf_coast_next(self);
    return rf_world.recording ? rf_choose_thread() : self;
}

/* Among many threads, the next is seldom in the caches, and its misses would otherwise come one after another. */
static RF_NOINLINE void prefetch(const struct rf_thread *thread) {
    enum { LINE = 64, STACK_LINES = 6 };
    const char *tcb = (const char *)thread->carrier.handle;
    __builtin_prefetch(tcb);
    __builtin_prefetch(tcb + ((const char *)&rf_me - (const char *)rf_thread_pointer()));
    __builtin_prefetch(thread->calls.top);
    for (size_t i = 0; i < STACK_LINES; i++) __builtin_prefetch((const char *)thread->carrier.stack_pointer + i * LINE);
    for (size_t at = 0; at < sizeof *thread; at += LINE) __builtin_prefetch((const char *)thread + at);
    __builtin_prefetch(thread->view.now.clock);
}

void rf_resume(struct rf_thread *self, struct rf_thread *next) {
    enum { MANY_THREADS = 128 };
    if (RF_UNLIKELY(rf_world.all.count > MANY_THREADS) && next != self) prefetch(next);
    rf_world.running = next;
    rf_fast.calls = &next->calls;
    rf_refresh(next);
    if (RF_LIKELY(next != self)) rf_carrier_switch(self, next);
}

void rf_switch_to(struct rf_thread *self, struct rf_thread *next) {
    rf_resume(self, rf_is_here(next) ? next : rf_pass_turn(next));
}

void rf_prepare(struct rf_thread *self, enum rf_op_kind kind, uint32_t site, uintptr_t address, size_t size,
                unsigned traits) {
    rf_settle(self);
    struct rf_location *location = address ? rf_location(address) : NULL;
    uint64_t place = rf_combine(self->calls.top->context, rf_site(site)->id), object = location ? location->object : 0;
    if (location) location->word->pins++;
    self->step.location = location;
    self->actor.context = self->calls.top->context;
    self->actor.op = (struct rf_op){
        .kind = (uint8_t)kind,
        .reads = traits & RF_READS,
        .writes = traits & RF_WRITES,
        .global = traits & RF_GLOBAL,
        .site = site,
        .address = location ? location->address : 0,
        .size = size,
        .place = place,
        .object = object,
        .event = rf_combine(place + kind, object) | 1,
        .last_write = location ? &location->last_write : &self->step.never_written,
    };
    self->step.event = (struct rf_event){.actor = &self->actor, .op = &self->actor.op};
    self->step.source = self->step.missed = self->step.met = 0;
    self->step.own_source = false;
    self->step.detail.kind = RF_NO_DETAIL;
    if (rf_is_exact()) self->actor.facts = (struct rf_facts){.object = location ? location->number : 0};
    self->step.where = rf_where(&self->calls, site);
    if (kind < RF_OP_LOAD || kind > RF_OP_FENCE || rf_fast.budget != RF_ACCESS_BUDGET) self->view.busy = true;
    /* Each of these has a locked instruction, in libc or in the kernel. */
    self->view.barriers += (kind >= RF_OP_LOCK && kind <= RF_OP_JOIN) || kind == RF_OP_SLEEP || kind == RF_OP_IO;
    self->actor.accesses = (uint32_t)(RF_ACCESS_BUDGET - rf_fast.budget);
    rf_renew_budget();
}

/* The step that the thread was picked for goes to its signal handlers, and the operation is announced again. */
static RF_NOINLINE bool handle_signals(struct rf_thread *self) {
    struct rf_op op = self->actor.op;
    struct rf_location *location = self->step.location;
    uint64_t operand = self->step.event.written;
    rf_prepare(self, RF_OP_SIGNAL, op.site, 0, 0, RF_GLOBAL);
    self->step.event.is_step = true;
    rf_note_effect(self);
    self->step.detail = rf_host.next_signal(self);
    rf_note_use(self, rf_resource(RF_SIGNALS, 0), RF_CHANGES);
    rf_done(self);
    bool restart = rf_host.handle_signals(self);
    rf_prepare(self, op.kind, op.site, 0, 0, 0);
    self->actor.op = op;
    self->step.location = location;
    self->step.event.written = operand;
    return restart;
}

static RF_NOINLINE _Noreturn void cancel_asynchronously(struct rf_thread *self) {
    self->actor.op.reads = self->actor.op.writes = false;
    rf_done(self);
    rf_thread_cancelled(self);
}

/* The thread was picked for a signal, a cancellation or its deadline, or too late. True if it is to wait again. */
static RF_NOINLINE bool must_wait_again(struct rf_thread *self, const struct rf_wait *wait, bool over,
                                        enum rf_wake *wake) {
    if (self->run.is_mid_instruction) return false;
    if (must_cancel(self, wait)) {
        if (!wait || !wait->cancellable) cancel_asynchronously(self);
        *wake = RF_CANCELLED;
        return false;
    }
    if (self->run.signalled) {
        bool restart = handle_signals(self);
        if (self->run.only_stopped || over) return true;
        if (wait->interruption > (restart ? RF_RESTARTABLE : RF_UNINTERRUPTIBLE))
            *wake = RF_INTERRUPTED;
        else if (wait->restarts_itself)
            *wake = RF_RESTARTED;
        return *wake == RF_WAIT_OVER;
    }
    if (over) return false;
    if (wait->deadline <= rf_time.now) {
        self->step.event.flags |= RF_STEP_TIMED_OUT;
        *wake = RF_TIMED_OUT;
        return false;
    }
    /* Another process took what the thread was ready for. */
    struct rf_op op = self->actor.op;
    rf_done(self);
    rf_prepare(self, op.kind, op.site, op.address ? rf_local_address(op.address) : 0, op.size, RF_UPDATES | RF_GLOBAL);
    return true;
}

RF_INLINE enum rf_wake await_turn(struct rf_thread *self, const struct rf_wait *wait) {
    for (;;) {
        if (RF_UNLIKELY(rf_capturing)) rf_probe_state(self);
        if (wait) begin_wait(self, wait);
        if (RF_UNLIKELY(rf_world.invites_signals)) rf_host.offer_signal(self);
        if (RF_UNLIKELY(rf_world.may_stop_others)) rf_offer_to_stop_others(self);
        struct rf_thread *next = rf_next_after(self);
        if (next != self) rf_switch_to(self, next);
        self->step.event.is_step = true;
        if (RF_UNLIKELY(rf_time.first && !rf_time.first->sleeper)) rf_offer_timer(self);
        bool over = !wait || wait_is_over(self), notified = wait && self->run.woken;
        if (wait) end_wait(self);
        /* A notification that this thread has consumed must not be lost. */
        if (RF_LIKELY(notified || (over && !self->run.signalled && !self->cancel.pending))) return RF_WAIT_OVER;
        enum rf_wake wake = RF_WAIT_OVER;
        if (!must_wait_again(self, wait, over, &wake)) return wake;
    }
}

enum rf_wake rf_await(struct rf_thread *self, const struct rf_wait *wait) { return await_turn(self, wait); }
void rf_step(struct rf_thread *self) { await_turn(self, NULL); }

void rf_done(struct rf_thread *self) {
    const struct rf_op *op = &self->actor.op;
    struct rf_event *event = &self->step.event;
    struct rf_location *location = self->step.location;
    bool wrote = op->writes && !(event->flags & RF_STEP_FAILED);
    if (location && op->reads && !self->step.own_source) {
        event->source = location->last_write;
        self->step.source = location->last_write_operation;
    }
    if (event->flags & RF_STEP_READS) self->actor.last_read = event->read;
    rf_world.operations++;
    if (rf_coasting.on) {
        rf_coast_past(self);
    } else if (rf_world.recording) {
        if (event->is_step) rf_record_step(self);
        rf_note_recent_read(self);
        if (RF_UNLIKELY(rf_loop_watch)) rf_watch_operation(self);
        if (rf_is_exact()) rf_note_exactly(self);
        RF_OBSERVE(operation, self);
        if (rf_process.chooser->observe) rf_process.chooser->observe(rf_process.chooser->state, event);
    }
    if (location) {
        if (wrote && !(event->flags & RF_STEP_STALE)) {
            /* The order of critical sections shows in who locked last, which a chooser can also steer. */
            if (op->kind != RF_OP_UNLOCK) location->last_write = op->event;
            location->last_write_operation = rf_world.operations;
        }
        location->word->pins--;
        self->step.location = NULL;
    }
    event->is_step = false;
    rf_refresh(self);
}

void rf_close_store(struct rf_thread *self) {
    rf_world.store_pending = false;
    if (rf_world.atomic_pending) {
        rf_world.atomic_pending = false;
        return rf_atomic_end(self);
    }
    self->step.event.written = rf_peek((const void *)rf_local_address(self->actor.op.address), self->actor.op.size);
    rf_done(self);
}

void rf_simple_step(struct rf_thread *self, enum rf_op_kind kind, uint32_t site) {
    if (rf_coasting.quick && kind == RF_OP_CALL && rf_quick_call(self, site)) return;
    rf_prepare(self, kind, site, 0, 0, kind == RF_OP_YIELD ? 0 : RF_GLOBAL);
    rf_step(self);
    rf_done(self);
}

void rf_note_chance(struct rf_thread *self, enum rf_detail_kind what) {
    rf_prepare(self, RF_OP_CALL, rf_call_site(self), 0, 0, 0);
    self->step.detail.kind = what;
    self->step.event.flags = RF_STEP_CHANCE;
    rf_done(self);
}

void rf_yield(struct rf_thread *self, uint32_t site) { rf_simple_step(self, RF_OP_YIELD, site); }

int rf_close_wait(struct rf_thread *self, enum rf_wake wake) {
    if (wake != RF_WAIT_OVER) self->step.event.flags |= RF_STEP_FAILED;
    rf_done(self);
    if (wake == RF_CANCELLED) rf_thread_cancelled(self);
    return wake == RF_TIMED_OUT ? ETIMEDOUT : wake == RF_INTERRUPTED ? EINTR : 0;
}

int rf_sleep(struct rf_thread *self, uint64_t deadline) {
    rf_prepare(self, RF_OP_SLEEP, rf_call_site(self), 0, 1, RF_GLOBAL);
    enum rf_wake wake =
        rf_await(self, &(struct rf_wait){.deadline = deadline, .interruption = RF_INTERRUPTIBLE, .cancellable = true});
    return rf_close_wait(self, wake == RF_TIMED_OUT ? RF_WAIT_OVER : wake);
}
