/* state.h: what the files of this folder know of the program's signals. */
#ifndef RF_OS_SIGNALS_STATE_H
#define RF_OS_SIGNALS_STATE_H

#include "os/signals/signals.h"

enum { RF_LAST_SIGNAL = 64 };

#define RF_SIGNAL_BIT(number) ((uint64_t)1 << ((number) - 1))
#define RF_UNBLOCKABLE (RF_SIGNAL_BIT(SIGKILL) | RF_SIGNAL_BIT(SIGSTOP))
#define RF_TERMINATION (RF_SIGNAL_BIT(SIGTERM) | RF_SIGNAL_BIT(SIGINT) | RF_SIGNAL_BIT(SIGHUP) | RF_SIGNAL_BIT(SIGQUIT))

struct rf_pending {
    struct rf_pending *next;
    struct rf_stamp sent;
    siginfo_t info;
};

/* A thread gets one when it first needs it. */
struct rf_thread_signals {
    uint64_t blocked, awaited;
    uint64_t blocked_before; /* the call in progress set a mask of its own */
    bool has_call_mask;
    struct rf_pending *pending;
    struct rf_stamp last_sent; /* of the signal that it took last */
    stack_t alternate;
};

struct rf_process_signals {
    struct rf_signal_action *actions; /* by number */
    struct rf_stamp installed;        /* a handler's installation happens before its runs */
    struct rf_pending *pending;
    uint64_t wanted;   /* from the kernel */
    uint64_t expected; /* by a signalfd */
    bool has_handlers;
};
extern struct rf_process_signals rf_signals;

static inline uint64_t rf_blocked_by(const struct rf_thread *thread) {
    return thread->signals ? thread->signals->blocked : 0;
}

/* signals.c */
struct rf_thread_signals *rf_signals_of(struct rf_thread *thread);
bool rf_ignores_signal(int number);

/* pending.c. The second returns the old mask. */
void rf_discard_pending(int number);
uint64_t rf_change_mask(struct rf_thread *self, uint64_t mask);

/* real.c: has the kernel hand these over when they really arrive. */
void rf_catch_real(uint64_t set);

#endif
