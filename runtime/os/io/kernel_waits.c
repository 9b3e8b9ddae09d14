/* kernel_waits.c: the steps of I/O, and waits whose condition is the kernel's to say.
 *
 * Invariant: no thread blocks in the kernel. It waits in the scheduler until a call that cannot block says that the
 * real one would not.
 */
#include "os/io/descriptors.h"
#include "sched/execution.h"
#include "sched/lifecycle.h"
#include "sched/progress/spin.h"
#include "sched/tree/tree.h"

#include <errno.h>

RF_PROCESS struct rf_queue rf_kernel_waiters;

/* A visit costs far more than most transfers, so a process is asked only about those that its waiters may care for. A
 * *topic* is a set of bits: one for all sockets, and one of the rest for a pipe or event that is the program's own. */
static RF_WORLD bool sockets_carry_descriptors; /* a receive may then close one */

void rf_note_descriptors_sent(void) { sockets_carry_descriptors = true; }

static uint64_t topic_of(long fd) {
    struct rf_descriptor descriptor = rf_descriptor(fd);
    if (descriptor.kind == RF_FD_SOCKET) return 1;
    if (descriptor.kind <= RF_FD_FILE || descriptor.conduit->outside) return RF_ANY_TOPIC;
    return (uint64_t)2 << rf_mix((uintptr_t)descriptor.conduit) % 63;
}

static uint64_t interest_in(long fd) { return rf_descriptor(fd).conduit->is_epoll ? RF_ANY_TOPIC : topic_of(fd); }

static uint64_t interest_of(const struct rf_kernel_wait *wait) {
    if (!wait->polled) return wait->is_over == rf_descriptor_is_ready ? interest_in(wait->descriptor) : RF_ANY_TOPIC;
    uint64_t interest = 0;
    for (size_t i = 0; i < wait->polled_count; i++)
        if (wait->polled[i].fd >= 0) interest |= interest_in(wait->polled[i].fd);
    return interest;
}

static void recheck_waiters(void *unused) {
    (void)unused;
    rf_recheck(&rf_kernel_waiters);
}

static void tell_waiters(uint64_t topic) {
    recheck_waiters(NULL);
    if (!rf_has_tree()) return;
    rf_stir_outside();
    for (struct rf_space *space = rf_family.root; space; space = space->next)
        if (space != rf_here() && space->kernel_waiter_count && space->interest & topic)
            rf_visit(space, recheck_waiters, NULL, 0);
}

void rf_kernel_changed(void) { tell_waiters(RF_ANY_TOPIC); }

static bool kernel_says_so(const struct rf_thread *waiter) {
    struct rf_kernel_wait *wait = rf_kernel_wait_of(waiter);
    rf_show_signals_of(waiter);
    bool is_over = wait->is_over(wait);
    if (!is_over && waiter->run.wait->deadline != RF_TRY) wait->is_asleep = wait->has_begun = true;
    return is_over;
}

long rf_await_kernel(struct rf_kernel_wait *wait, const void *object, uint64_t deadline,
                     enum rf_interruption interruption) {
    struct rf_thread *self = wait->call->self;
    if (wait->is_outside(wait)) rf_involve_outside();
    rf_prepare(self, RF_OP_IO, rf_call_site(self), (uintptr_t)object, object ? 1 : 0, RF_UPDATES | RF_GLOBAL);
    if (deadline == RF_TRY && interruption == RF_RESTARTABLE) interruption = RF_UNINTERRUPTIBLE;
    enum rf_wake wake;
    if (!rf_here()->kernel_waiter_count++) rf_here()->interest = 0;
    rf_here()->interest |= interest_of(wait);
    while ((wake = rf_await(self, &(struct rf_wait){.queue = &rf_kernel_waiters,
                                                    .is_over = kernel_says_so,
                                                    .subject = wait,
                                                    .deadline = deadline,
                                                    .interruption = interruption,
                                                    .cancellable = true,
                                                    .restarts_itself = true})) == RF_RESTARTED &&
           !rf_redo_if_holding(wait))
        wait->is_asleep = wait->has_begun = false;
    rf_here()->kernel_waiter_count--;
    if (wait->descriptor >= 0) self->step.detail = (struct rf_detail){RF_ON_DESCRIPTOR, .number = wait->descriptor};
    if (rf_capturing && wait->is_outside(wait)) rf_spoil_probe(self);
    if (deadline == RF_TRY) self->step.event.flags &= ~RF_STEP_TIMED_OUT;
    if (wake != RF_CANCELLED) return wake == RF_WAIT_OVER ? 0 : wake == RF_TIMED_OUT ? -ETIMEDOUT : -EINTR;
    rf_close_io(self, -EINTR, false);
    rf_drop_holds(self, 0);
    rf_thread_cancelled(self);
}

void rf_begin_descriptor_step(struct rf_thread *self, long fd) {
    rf_prepare(self, RF_OP_IO, rf_call_site(self), 0, 0, RF_GLOBAL);
    rf_step(self);
    self->step.detail = (struct rf_detail){RF_ON_DESCRIPTOR, .number = (int)fd};
}

void rf_descriptor_step(struct rf_thread *self, long fd) {
    rf_begin_descriptor_step(self, fd);
    rf_done(self);
}

/* The topic is 0 if nothing has changed. */
static long close_step(struct rf_thread *self, long result, uint64_t topic) {
    self->step.event.flags |= RF_STEP_READS | (topic ? 0 : RF_STEP_FAILED);
    self->step.event.read = (uint64_t)result;
    if (topic) {
        rf_note_effect(self);
        tell_waiters(topic);
    }
    rf_done(self);
    return result;
}

long rf_close_io(struct rf_thread *self, long result, bool changed) {
    return close_step(self, result, changed ? RF_ANY_TOPIC : 0);
}

long rf_close_transfer(const struct rf_kernel_wait *wait, long result, bool changed) {
    return close_step(wait->call->self, result,
                      !changed                    ? 0
                      : sockets_carry_descriptors ? RF_ANY_TOPIC
                                                  : topic_of(wait->descriptor));
}
