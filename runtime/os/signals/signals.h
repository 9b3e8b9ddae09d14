/* signals.h: the program's signals.
 *
 * Invariant: handlers, masks and pending signals are the runtime's own data, so they are per thread on fibers too and
 * a rewind undoes them. A handler runs in its thread's next step, as an ordinary call.
 */
#ifndef RF_OS_SIGNALS_SIGNALS_H
#define RF_OS_SIGNALS_SIGNALS_H

#include "arch/syscalls.h"
#include "sched/world.h"

#include <signal.h>

void rf_signals_init(void);
void rf_inherit_signal_mask(struct rf_thread *parent, struct rf_thread *child, const pthread_attr_t *attributes);

/* Returns the old mask. */
uint64_t rf_set_signal_mask(struct rf_thread *self, uint64_t mask);

/* Around a wait with a mask of its own, as sigsuspend's. The second returns whether a handler has run. */
void rf_begin_call_mask(struct rf_thread *self, uint64_t mask);
bool rf_end_call_mask(struct rf_thread *self);

/* To one thread, or to the process if `target` is null. `sender` may be null. */
void rf_send_signal(struct rf_thread *sender, struct rf_thread *target, const siginfo_t *info);

/* To the process, from another that has done what is in `past`. */
void rf_send_signal_after(const struct rf_stamp *past, const siginfo_t *info);

/* The same as a step, after which a signal to the thread itself has been handled. */
void rf_signal_step(struct rf_thread *self, struct rf_thread *target, const siginfo_t *info);

/* A signal may come just before a call instead of interrupting it, and the call then blocks. So where a signal has
 * interrupted a call that had barely begun, entering the call becomes a step of its own. */
struct rf_entry {
    uint64_t point; /* 0 if it is not the program's call */
    uint64_t time;
};
struct rf_entry rf_enter_interruptible(struct rf_thread *self, long call_number);
void rf_note_interruption(struct rf_entry entry);

/* injection.c: under --faults, before each step. */
void rf_offer_signal(struct rf_thread *self);

/* What the thread has done happens before any handler that runs later. */
void rf_release_to_handlers(struct rf_thread *self);

bool rf_handles_signal(int number); /* the program has a handler for it */
bool rf_handle_signals(struct rf_thread *self);
struct rf_detail rf_next_signal(const struct rf_thread *self);

/* Runs the program's handler for a fault of the running thread; false if it has none. */
bool rf_handle_fault(struct rf_thread *self, siginfo_t *info, void *context);

/* Takes in the signals that really arrived. Given a thread, they are its own doing, and it handles them now. */
void rf_collect_signals(struct rf_thread *self);

/* In a forked execution: its parent was told of the end of each earlier one. */
void rf_forget_arrivals(void);

/* For a signalfd. The first returns those of the set that can be waited for. */
uint64_t rf_expect_signals(uint64_t set);
bool rf_signal_is_pending(const struct rf_thread *thread, uint64_t set);
bool rf_take_signal(struct rf_thread *self, uint64_t set, siginfo_t *info);

/* Whether the thread or a signalfd waits for a signal that asks a process to end. */
bool rf_awaits_termination(const struct rf_thread *thread);

struct rf_signal_action rf_action_for(int number);
void rf_signals_after_fork(void);
void rf_signals_after_exec(struct rf_thread *self);

/* kill.c. Each thread of a stopped process stays in the second, which says whether it did. */
void rf_stop_process(struct rf_thread *self, int signal);
bool rf_stay_stopped(struct rf_thread *self);

/* In a process that leaves the scheduler: makes the handlers and the thread's mask real. */
void rf_make_signals_real(struct rf_thread *self);

/* Installs a handler of the runtime's, which can be nested and may never return. */
void rf_catch_signal(int number, void (*handler)(int, siginfo_t *, void *), unsigned long flags);

#endif
