/* lifecycle.c: see lifecycle.h. */
#include "sched/lifecycle.h"
#include "arch/glibc.h"
#include "base/real.h"
#include "model/history.h"
#include "program/lazy_sites.h"
#include "sched/carrier.h"
#include "sched/choice.h"
#include "sched/execution.h"
#include "sched/fault.h"
#include "sched/handler.h"
#include "sched/heap/leaks.h"
#include "sched/library.h"
#include "sched/progress/spin.h"
#include "sched/resource.h"
#include "sched/scheduler.h"
#include "sched/tree/tree.h"

#include <errno.h>
#include <execinfo.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static RF_WORKER size_t default_stack_size;

struct rf_thread *rf_new_thread(const struct rf_thread *parent) {
    struct rf_thread *thread = rf_alloc(sizeof *thread);
    thread->life.parent = parent ? parent->actor.id : RF_NONE;
    thread->life.tid = RF_FIRST_TID + (int)rf_world.all.count;
    thread->run.ready_at = RF_NONE;
    thread->space = rf_here();
    thread->member = parent ? parent->member : NULL;
    return thread;
}

void rf_enrol(struct rf_thread *thread, struct rf_thread *parent) {
    if (rf_world.live.count >= rf_settings()->max_threads)
        rf_refuse("the program has %u threads alive, which is the limit; raise it with --max-threads",
                  rf_world.live.count);
    thread->actor.id = rf_world.all.count;
    thread->actor.name = parent ? rf_child_name(parent->actor.name, parent->life.children++) : RF_MAIN_NAME;
    thread->actor.op.last_write = &thread->step.never_written;
    thread->member->live_count++;
    rf_view_init(&thread->view, thread->actor.id);
    RF_RESERVE(rf_world.all.threads, rf_world.all.count, rf_world.all.capacity);
    rf_world.all.threads[rf_world.all.count++] = thread;
    RF_RESERVE(rf_world.live.threads, rf_world.live.count, rf_world.live.capacity);
    rf_world.live.threads[thread->life.live_at = rf_world.live.count++] = thread;
    rf_set_ready(thread, true);
    rf_record_thread(thread);
}

void rf_announce_thread(struct rf_thread *self, struct rf_thread *child) {
    rf_world.threaded = true;
    if (rf_time.was_read_alone) rf_approximate("the phase of a clock that was read before the first thread");
    rf_prepare(self, RF_OP_CREATE, rf_call_site(self), 0, 0, 0);
    child->life.created_at = self->step.where;
    self->step.event.written = child->actor.id;
    rf_acquire(&child->view, &self->view.now);
    rf_next_epoch(&self->view);
    rf_note_effect(self);
    rf_done(self);
}

/* A frame stays in memory after its function has returned. One with nothing to check makes none. */
static bool has_run_instrumented(const struct rf_thread *thread) {
    return thread->calls.root[1].function || rf_is_instrumented((const void *)thread->life.start);
}

void rf_retire(struct rf_thread *thread) {
    rf_view_destroy(&thread->view);
    thread->life.ended = true;
    thread->life.is_instrumented = rf_has_tree() && has_run_instrumented(thread);
    thread->member->live_count--;
    rf_set_ready(thread, false);
    struct rf_thread *last = rf_world.live.threads[--rf_world.live.count];
    rf_world.live.threads[last->life.live_at = thread->life.live_at] = last;
}

void rf_adopt_main_thread(struct rf_thread *made) {
    struct rf_thread *self = rf_me = made ? made : rf_new_thread(NULL);
    if (!made) {
        rf_family_init(rf_world.running = self, rf_host.pid);
        rf_enrol(self, NULL);
    }
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    self->carrier.handle = pthread_self();
    self->carrier.stack_high = rf_main_stack_top();
    self->carrier.stack_low = self->carrier.stack_high - RF_MIN(limit.rlim_cur, (rlim_t)1 << 32);
    rf_process.main_stack_low = self->carrier.stack_low;
    rf_carrier_init(self);
    /* Last, so that the few frames in use share a page with the rest. */
    rf_calls_init(&self->calls, rf_process_alloc(RF_MAX_CALLS * sizeof(struct rf_call)), 0);
    rf_fast.calls = &self->calls;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &default_stack_size);
}

void rf_set_key_destructor(pthread_key_t key, void (*destructor)(void *)) {
    RF_RESERVE(rf_process.key_destructors, key, rf_process.key_capacity);
    rf_process.key_destructors[key] = destructor;
    rf_process.key_count = RF_MAX(rf_process.key_count, key + 1);
}

static void run_key_destructors(void) {
    bool again = rf_process.key_count;
    for (int round = 0; again && round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        again = false;
        for (pthread_key_t key = 0; key < rf_process.key_count; key++) {
            void *value = rf_process.key_destructors[key] ? pthread_getspecific(key) : NULL;
            if (!value) continue;
            pthread_setspecific(key, NULL);
            rf_enter_destructor(rf_me, (const void *)rf_process.key_destructors[key]);
            rf_process.key_destructors[key](value);
            rf_leave_library(rf_me);
            again = true;
        }
    }
}

void rf_release_to_exit(struct rf_thread *self) {
    rf_use(self, rf_resource(RF_LIBC, 0), RF_CHANGES);
    rf_release(&self->view, &rf_process.exit_handlers);
    rf_refresh(self);
}

void rf_acquire_at_exit(struct rf_thread *self) {
    rf_use(self, rf_resource(RF_LIBC, 0), RF_LOOKS);
    rf_acquire(&self->view, &rf_process.exit_handlers);
}

/* The last thread ends the process, as in glibc, where a shared counter orders it after the others. */
static _Noreturn void exit_as_last_thread(struct rf_thread *self) {
    for (uint32_t id = 0; id < rf_world.all.count; id++)
        if (rf_is_here(rf_thread_at(id))) rf_acquire(&self->view, &rf_thread_at(id)->life.at_end);
    exit(0);
}

/* Others can tell when a thread ends, by a signal that it would have taken or by using its storage. Once main is gone,
 * the last to end also runs the exit handlers. */
static void announce_end(struct rf_thread *self) {
    bool may_be_last = rf_is_leader(self) || self->member->leader->life.ended;
    rf_use(self, rf_resource(RF_SIGNALS, 0), may_be_last ? RF_CHANGES : RF_LOOKS);
    rf_use(self, rf_resource(RF_LIFE, self->actor.id), RF_CHANGES);
}

static _Noreturn void finish(struct rf_thread *self) {
    self->cancel.disabled = true;
    self->calls.top = self->calls.root;
    rf_note_jump(self);
    rf_leave_library(self);
    if (self->carrier.slot) ((void (*)(void))RF_REAL_SYMBOL(RF_TLS_DESTRUCTORS_SYMBOL))();
    if (rf_process.key_count) rf_use(self, rf_resource(RF_LIBC, 0), RF_LOOKS);
    run_key_destructors();
    self = rf_me; /* a destructor may have forked */
    announce_end(self);
    if (RF_UNLIKELY(rf_settings()->leaks)) rf_exempt_libc_storage(self);
    if (self->member->live_count == 1) exit_as_last_thread(self);

    rf_host.thread_ending(self, self);
    rf_prepare(self, RF_OP_END, 0, self->carrier.handle, 1, RF_WRITES);
    rf_release(&self->view, &self->life.at_end);
    rf_note_effect(self);
    rf_done(self);
    rf_retire(self);
    if (!rf_is_as_format_1()) rf_carrier_end(self);
    rf_recheck(&self->life.joiners);
    if (self->life.detached) rf_carrier_release(self);
    rf_switch_to(self, rf_next_after(self));
    __builtin_unreachable();
}

/* No access of the new thread's can become a step, and it must be possible for its creator to come first. */
static void step_at_start(struct rf_thread *self) {
    struct rf_site_form form = {.kind = RF_SITE_FUNCTION};
    rf_simple_step(self, RF_OP_CALL, rf_lazy_site((const char *)self->life.start + 1, form));
}

static void run_thread(void *argument) {
    struct rf_thread *self = rf_me = argument;
    rf_unwind_target buffer;
    uselocale(LC_GLOBAL_LOCALE); /* sets up the ctype tables, which a fiber lacks */
    if (!RF_UNWOUND_TO(buffer)) {
        if (rf_settings()->uninstrumented) step_at_start(self);
        rf_enter_code(self, (const void *)self->life.start, 0, (const void *[RF_LENT_ARGUMENTS]){self->life.argument});
        void *result = self->life.start(self->life.argument);
        if (rf_me) rf_me->life.result = result;
    }
    if (!rf_self()) _Exit(0); /* the only thread of a child that is not scheduled */
    finish(rf_me);
}

int rf_run_main(int (*main)(int, char **, char **), int argc, char **argv, char **envp) {
    rf_unwind_target buffer;
    if (RF_UNWOUND_TO(buffer)) {
        if (!rf_self()) exit(0);
        finish(rf_me);
    }
    rf_process.has_begun_main = true;
    int status = main(argc, argv, envp);
    rf_drop_unwind_target(&buffer);
    rf_leave_program(rf_self());
    if (rf_self()) rf_acquire_at_exit(rf_me);
    return status;
}

void rf_thread_exit(struct rf_thread *self, void *result) {
    self->life.result = result;
    self->cancel.disabled = true;
    RF_REAL(pthread_exit)(result);
    __builtin_unreachable();
}

void rf_thread_cancelled(struct rf_thread *self) {
    rf_acquire(&self->view, &self->life.at_end);
    rf_thread_exit(self, PTHREAD_CANCELED);
}

void rf_pass_cancellation_point(struct rf_thread *self) {
    if (!self->cancel.disabled) rf_use(self, rf_resource(RF_LIFE, self->actor.id), RF_LOOKS);
    rf_act_on_cancellation(self);
}

bool rf_threads_are_instrumented(void) {
    bool any = false;
    for (uint32_t id = 1; id < rf_world.all.count; id++) {
        const struct rf_thread *thread = rf_thread_at(id);
        if (thread->life.tid == thread->member->pid || thread->life.only_notifies) continue;
        if (rf_is_here(thread) ? has_run_instrumented(thread) : thread->life.is_instrumented || thread->actor.op.site)
            return true;
        any = true;
    }
    return !any && (rf_has_tree() || rf_world.all.count > 1);
}

static RF_PROCESS bool has_unwinder;

bool rf_has_unwinder(void) { return has_unwinder; }

void rf_load_unwinder(void) {
    void *frame;
    if (!has_unwinder) backtrace(&frame, 1);
    has_unwinder = true;
}

__attribute__((nonnull(1))) int rf_thread_create(struct rf_thread *self, pthread_t *handle,
                                                 const pthread_attr_t *attributes, void *(*start)(void *),
                                                 void *argument) {
    rf_load_unwinder();
    rf_start();
    rf_settle(self);
    rf_before_undertaking(self);
    rf_family.has_threaded_child |= !rf_is_root();
    void *stack = NULL;
    size_t stack_size = default_stack_size;
    int detach_state = PTHREAD_CREATE_JOINABLE;
    if (attributes) {
        pthread_attr_getdetachstate(attributes, &detach_state);
        pthread_attr_getstack(attributes, &stack, &stack_size);
        if (!((uintptr_t)stack + stack_size)) stack = NULL; /* glibc subtracts the size from a null top */
        pthread_attr_getstacksize(attributes, &stack_size);
    }

    struct rf_thread *child = rf_new_thread(self);
    child->life.start = start;
    child->life.argument = argument;
    child->life.detached = detach_state == PTHREAD_CREATE_DETACHED;
    child->run.starter = self;
    self->leaks.disabled++; /* no thread leaves through glibc, which would free what this allocates */
    if (rf_carrier_create(self, child, stack, stack_size, run_thread))
        rf_refuse("the system has no room for another thread, with %u alive; raise `ulimit -v` and `ulimit -u`, or "
                  "lower `ulimit -s`",
                  rf_world.live.count);
    self->leaks.disabled--;
    memcpy(child->life.name, self->life.name, sizeof child->life.name);
    rf_enrol(child, self);
    rf_host.thread_created(self, child, attributes);
    *handle = child->carrier.handle;
    if (rf_is_exact()) rf_note_birth(self, child, handle, attributes);
    rf_announce_thread(self, child);
    rf_switch_to(self, child);
    return 0;
}

static bool has_ended(const struct rf_thread *waiter) {
    return ((const struct rf_thread *)waiter->run.wait->subject)->life.ended;
}

/* POSIX leaves these undefined; glibc's error returns are kept for the libraries that may rely on them. C++ defines a
 * join that would deadlock: it throws. */
static int misused(struct rf_thread *self, enum rf_misuse what, int error) {
    bool throws = error == EDEADLK && rf_begins_with(rf_site_callee(rf_call_site(self)), "std::");
    if (!rf_called_by_library(self) && !throws) rf_report_misuse(self, what, 0, NULL);
    return error;
}

int rf_thread_join(struct rf_thread *self, pthread_t handle, void **result, uint64_t deadline) {
    struct rf_thread *target = rf_thread_of(handle);
    if (!target) return misused(self, RF_JOINED_NO_THREAD, ESRCH);
    if (target == self) return misused(self, RF_JOINED_SELF, EDEADLK);
    if (target->life.detached) return misused(self, RF_JOINED_DETACHED, EINVAL);
    if (target->life.joined) return misused(self, RF_JOINED_TWICE, EINVAL);
    if (target->run.wait && target->run.wait->queue == &self->life.joiners && deadline == RF_NEVER)
        return misused(self, RF_JOINED_JOINER, EDEADLK);

    if (rf_is_exact()) rf_note_join(self, target, result);
    target->life.joined = deadline == RF_NEVER;
    if (!target->life.joined) rf_note_use(self, rf_resource(RF_LIFE, target->actor.id), RF_LOOKS);
    rf_prepare(self, RF_OP_JOIN, rf_call_site(self), handle, 1, RF_READS | (target->life.joined ? 0 : RF_GLOBAL));
    self->step.event.written = target->actor.id;
    enum rf_wake wake = rf_await(self, &(struct rf_wait){.queue = &target->life.joiners,
                                                         .is_over = has_ended,
                                                         .subject = target,
                                                         .deadline = deadline,
                                                         .cancellable = deadline != RF_TRY});
    target->life.joined = wake == RF_WAIT_OVER;
    if (target->life.joined) {
        rf_acquire(&self->view, &target->life.at_end);
        rf_stamp_clear(&target->life.at_end);
        rf_note_effect(self);
    }
    rf_done(self);
    if (wake == RF_CANCELLED) rf_thread_cancelled(self);
    if (!target->life.joined) return deadline == RF_TRY ? EBUSY : ETIMEDOUT;
    if (result) *result = target->life.result;
    rf_carrier_end(target);
    rf_carrier_release(target);
    return 0;
}

int rf_thread_detach(struct rf_thread *self, pthread_t handle) {
    struct rf_thread *target = rf_thread_of(handle);
    if (!target) return misused(self, RF_DETACHED_NO_THREAD, ESRCH);
    if (target->life.joined && target->life.ended) return misused(self, RF_DETACHED_JOINED, EINVAL);
    if (target->life.detached) return EINVAL;
    if (target->life.joined) return 0;
    target->life.detached = true;
    if (target->life.ended) rf_carrier_release(target);
    return 0;
}

/* glibc may have unmapped what the handle points to, or have given it to a new thread. */
void rf_check_handle(struct rf_thread *self, const struct rf_thread *target) {
    if (target->life.is_gone && !rf_is_as_format_1()) misused(self, RF_SIGNALLED_GONE_THREAD, 0);
}

int rf_thread_cancel(struct rf_thread *self, pthread_t handle) {
    struct rf_thread *target = rf_thread_of(handle);
    if (!target) return ESRCH;
    rf_simple_step(self, RF_OP_SIGNAL, rf_call_site(self));
    rf_note_use(self, rf_resource(RF_LIFE, target->actor.id), RF_CHANGES);
    rf_check_handle(self, target);
    if (target->life.ended) return 0;
    rf_release(&self->view, &target->life.at_end);
    rf_refresh(self);
    rf_note_effect(self);
    target->cancel.pending = true;
    rf_recheck_thread(target);
    if (target == self && self->cancel.async && !self->cancel.disabled) rf_thread_cancelled(self);
    return 0;
}
