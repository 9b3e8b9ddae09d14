/* traps.c: the real signals by which the kernel enters the runtime: trapped system calls, faults and ticks.
 *
 * Invariant: none is ever blocked, and their handlers nest. A trapped call is handled on its thread's own stack, so the
 * thread can wait there while others run.
 */
#include "os/files/overlay.h"
#include "os/handlers.h"
#include "os/signals/signals.h"
#include "os/snapshot.h"
#include "sched/carrier.h"
#include "sched/library.h"
#include "sched/progress/hangs.h"
#include "sched/progress/spin.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/time.h>

enum { TICK = 4 * RF_MILLISECOND, TICKS_BEFORE_PREEMPTION = 50 };

/* It survives a rewind: the kernel reads the selector, and a tick may come at any time. */
static RF_WORKER struct traps {
    char selector;
    bool dispatching;
    stack_t main_stack;
    uint64_t progress, steps, stalled_since;
    uint32_t ticks_without_step;
    uint64_t states[8]; /* of the registers, at the latest of those ticks */
} *traps;

static long pass_unscheduled(const struct rf_system_call *call) {
    if (call->number == SYS_clone || call->number == SYS_clone3) return RF_RUN_NATIVELY;
    if (call->number != SYS_rt_sigprocmask) return rf_pass(call);
    /* libc blocks every signal around clone, and the next trap would then be fatal. */
    return rf_syscall(SYS_rt_sigprocmask, SIG_BLOCK, 0, call->a[2], call->a[3]);
}

static void do_nothing(void) {}

static void on_system_call(int number, siginfo_t *info, void *context) {
    (void)number;
    struct rf_system_call call = {.self = rf_self(), .number = info->si_syscall, .trap = context};
    rf_trapped_arguments(context, call.a);
    long result = call.self && !call.self->carrier.creating ? rf_system_call(&call) : pass_unscheduled(&call);
    if (result == RF_RUN_NATIVELY)
        rf_trapped_run_natively(context, call.self && !call.self->carrier.creating ? rf_overlay_follow : do_nothing);
    else
        rf_trapped_set_result(context, result);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR && rf_snapshot_fault((uintptr_t)info->si_addr)) return;
    if (number == SIGSEGV && info->si_code == SI_KERNEL && rf_snapshot_open_stack(rf_interrupted_stack(context))) {
        rf_retry_trapped_call(context);
        return;
    }
    struct rf_thread *self = rf_me;
    if (number == SIGTRAP && info->si_code == SI_TKILL) return; /* meant for a debugger that has gone */
    if (!self || (!rf_fast.calls && !self->step.event.is_step)) rf_os.internal_fault(number);
    if (rf_self() && number != SIGABRT && rf_handles_signal(number))
        rf_note_handled_signal(self, number, rf_interrupted_pc(context), (uintptr_t)info->si_addr);
    if (rf_self() && rf_handle_fault(self, info, context)) return;
    static RF_PROCESS unsigned fatal_faults; /* closing the faulty step may repeat its fault, once */
    if (++fatal_faults > 2) rf_os.internal_fault(number);
    rf_report_signal(self, number, rf_interrupted_pc(context), (uintptr_t)info->si_addr);
}

static bool comes_round_again(const void *context) {
    uint64_t state = rf_interrupted_state(context);
    bool is_known = false;
    for (uint32_t i = 0; i < RF_MIN(traps->ticks_without_step, RF_COUNT(traps->states)); i++)
        is_known |= traps->states[i] == state;
    traps->states[traps->ticks_without_step % RF_COUNT(traps->states)] = state;
    return is_known;
}

/* A library's spin loop has no hook. Preempting it is a step that a replay may not repeat, so one that does not show
 * itself, by a pause instruction or by repeating its state, gets time to turn out a computation. Under
 * --uninstrumented all code is such, and long computations are usual. */
static void preempt_library(struct rf_thread *self, const void *context) {
    uintptr_t pc = rf_interrupted_pc(context);
    bool is_unseen = rf_settings()->uninstrumented;
    traps->ticks_without_step = rf_steps_taken() == traps->steps ? traps->ticks_without_step + 1 : 0;
    traps->steps = rf_steps_taken();
    bool repeats = comes_round_again(context) && is_unseen;
    if ((!is_unseen && !rf_called_by_library(self)) || rf_file_kind((void *)pc) != RF_CODE_LIBRARY) return;
    bool spins = repeats || rf_is_pausing(pc);
    uint64_t patience = is_unseen ? rf_settings()->timeout / TICK / 8 : TICKS_BEFORE_PREEMPTION;
    if (traps->ticks_without_step < (spins ? 1 : patience)) return;
    if (rf_ready_count() < 2 && !rf_time.first) return;
    int saved = errno;
    if (is_unseen && rf_time.first) rf_note_effect(self); /* it may be working until another thread wakes */
    if (repeats && rf_ready_count() < 2) rf_advance_to(rf_time.first->deadline);
    rf_advance_to(rf_time.now + (uint64_t)TICK * (spins && is_unseen ? 1 : traps->ticks_without_step));
    rf_yield(self, rf_call_site(self));
    errno = saved;
}

/* Before its first thread a program's loops take no steps, and one may be waiting for its alarm. */
static void pass_time_alone(struct rf_thread *self) {
    rf_advance_to(rf_time.now + TICK);
    if (self->run.signalled) rf_handle_signals(self);
}

/* A tick writes to tracked pages. If it opened the one that has just faulted, that fault would pass for a crash. */
static bool interrupts_fault(const struct rf_thread *self, void *context) {
    const stack_t *own = &((ucontext_t *)context)->uc_stack;
    return rf_interrupted_stack(context) - (uintptr_t)own->ss_sp < own->ss_size && !self->handler.running;
}

static void on_tick(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    struct rf_thread *self = rf_self();
    if (!self || self != rf_running() || self->carrier.creating || interrupts_fault(self, context)) return;
    uint64_t now = rf_processor_time(), progress = rf_combine(rf_epochs.base, rf_spin.progress);
    if (progress != traps->progress || !rf_is_threaded()) traps->stalled_since = now;
    traps->progress = progress;
    uintptr_t pc = rf_interrupted_pc(context);
    bool stepping = rf_steps_taken() != traps->steps;
    uint64_t since = traps->stalled_since, stalled = now - RF_MIN(now, since); /* a nested tick has a later time */
    if (stalled > rf_settings()->timeout && rf_file_kind((void *)pc) != RF_CODE_VISIBLE) rf_time_out(stepping, pc);
    rf_os.tick(stalled > RF_SECOND / 4);
    if (rf_is_threaded())
        preempt_library(self, context);
    else if (rf_time.first && rf_file_kind((void *)pc) == RF_CODE_LIBRARY)
        pass_time_alone(self);
}

void rf_start_ticking(void) {
    struct timeval tick = {.tv_usec = TICK / RF_MICROSECOND};
    traps->progress = 0;
    rf_syscall(SYS_setitimer, ITIMER_VIRTUAL, (&(struct itimerval){tick, tick}), 0);
}

static bool dispatch_here(void) {
    return !rf_syscall(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, rf_exempt_begin,
                       rf_exempt_end - rf_exempt_begin, &traps->selector);
}

void rf_adopt_kernel_thread(struct rf_thread *self) {
    stack_t stack =
        self->carrier.slot ? (stack_t){.ss_sp = rf_signal_stack(self), .ss_size = RF_SIGNAL_STACK} : traps->main_stack;
    rf_syscall(SYS_sigaltstack, &stack, 0);
    rf_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){0}, 0, sizeof(uint64_t));
    if (traps->dispatching) dispatch_here();
}

bool rf_traps_init(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    traps = rf_worker_alloc(sizeof *traps);
    traps->main_stack = (stack_t){.ss_sp = rf_worker_alloc(RF_SIGNAL_STACK), .ss_size = RF_SIGNAL_STACK};
    traps->selector = SYSCALL_DISPATCH_FILTER_BLOCK;
    for (size_t i = 0; i < RF_COUNT(faults); i++) rf_catch_signal(faults[i], on_fault, SA_ONSTACK);
    rf_catch_signal(SIGSYS, on_system_call, 0);
    rf_catch_signal(SIGVTALRM, on_tick, 0);
    rf_adopt_kernel_thread(rf_running());
    rf_start_ticking();
    return traps->dispatching = dispatch_here();
}
