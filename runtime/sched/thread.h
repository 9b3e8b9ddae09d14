/* thread.h: a scheduled thread, in one part for each concern.
 *
 * Invariant: exactly one thread runs, and only it touches the runtime's state, hence no locks. Control passes from
 * one to another only inside rf_await, at creation and at a thread's end.
 */
#ifndef RF_SCHED_THREAD_H
#define RF_SCHED_THREAD_H

#include "model/location.h"
#include "program/calls.h"
#include "sched/chooser.h"
#include "sched/time.h"

#include <pthread.h>

/* Above any id that the kernel gives, so that the two never mix. */
enum { RF_FIRST_TID = 1 << 23, RF_STARTER_PID = RF_FIRST_TID - 1 /* the program's parent, group and session */ };

/* What an operation's kind and object leave unsaid. */
struct rf_detail {
    enum rf_detail_kind {
        RF_NO_DETAIL,
        RF_ON_DESCRIPTOR,
        RF_ABOUT_TO_BEGIN,
        RF_RETURNING,
        RF_ON_PROCESS, /* `target` is its number, or RF_NONE for any child */
        RF_PROGRAM_STARTED,
        RF_PROGRAM_BEGINS,
        RF_SIGNAL_SENT_OUT, /* to the process of that number */

        RF_ADDRESS_REUSED,
        RF_BEFORE_NEW_SECOND,
        RF_SIGNAL_SENT,
        RF_SIGNAL_HANDLED,
        RF_SIGNAL_ARRIVES, /* and has no handler */
        RF_SIGNAL_TAKEN,   /* by another thread */
        RF_MAY_FAIL,       /* under --faults; `target` is 1 + the index of its injection, or 0 */
        RF_OF_OBJECT,      /* the call to an object whose index is `target` begins or returns; RF_NONE for the rest */
    } kind;
    int number;      /* of the descriptor or signal */
    uint32_t target; /* the thread that a signal is sent to, or RF_NONE for the process */
};

/* The operation in progress. Operations are numbered from 1 as they are done. */
struct rf_step_state {
    struct rf_event event;
    struct rf_location *location;
    uint32_t where;
    uint32_t source, missed; /* the operation that it read from, and the newest store if that was not it; or 0 */
    uint32_t waker;          /* the notification that ends its wait, or 0 */
    uint32_t met;            /* the where of a conflicting access made while this one waited its turn */
    bool own_source;         /* event.source is set already, and is not the location's last write */
    struct rf_detail detail;
    uint64_t never_written; /* the last_write of an operation that has no object */
};

enum rf_interruption {
    RF_UNINTERRUPTIBLE, /* a signal's handler runs, and the wait goes on */
    RF_RESTARTABLE,     /* ... if the handler has SA_RESTART */
    RF_INTERRUPTIBLE,
};

struct rf_wait {
    struct rf_queue *queue;                          /* or null */
    bool (*is_over)(const struct rf_thread *waiter); /* asked in the waiter's space; null to wait for `woken` */
    const void *subject;                             /* for is_over */
    uint64_t detail;
    uint64_t deadline; /* or RF_NEVER */
    enum rf_interruption interruption;
    bool cancellable;
    bool is_for_all;      /* is_over says the same of every waiter in the queue, whose order means nothing */
    bool restarts_itself; /* where the wait would go on after a handler, it ends with RF_RESTARTED */
};

/* scheduler.c */
struct rf_run_state {
    uint32_t ready_at; /* its index in the list of ready threads, or RF_NONE */
    uint32_t crowd_at;
    struct rf_crowd *crowd;            /* or null; see crowd.h */
    struct rf_wait *wait, latest_wait; /* the first is null, or points to the second */
    struct rf_thread *previous_waiter, *next_waiter;
    struct rf_timer timer;
    struct rf_thread *starter;      /* the creator, which goes on once this thread reaches its first step */
    uint64_t last_step, blocked_at; /* in steps of the execution */
    bool woken;                     /* by a notification, in a wait that has no other condition */
    bool signalled;                 /* it has a signal to handle */
    bool is_mid_instruction;        /* so a signal or a cancellation has to wait */
    bool only_stopped;              /* by the latest signals, which interrupts no call */
};

/* spin.c */
enum { RF_RECENT_READS = 12, RF_MOST_SPURIOUS = 8 };
struct rf_spin_state {
    /* What it saw at its latest distinct steps. */
    struct rf_recent_reads {
        uint32_t keys[RF_RECENT_READS], values[RF_RECENT_READS], repeats[RF_RECENT_READS];
        uint32_t count;
    } recent_reads;
    uint64_t writes_seen;
    uint32_t effects; /* how often it has changed something that others can see */
    uint32_t logged_effects,
        hidden_uses; /* those of them that exact/turns.c judges by itself; see rf_hidden_state_used */
    uint32_t clock_reads, effects_at_clock_read;
    uint32_t spurious_count, spurious_at[RF_MOST_SPURIOUS]; /* see rf_may_be_spurious */
    uint64_t steps_at_lull;                                 /* see objects/lanes.c */
    struct rf_probe *probe;
};

/* long/ */
struct rf_coast_state {
    uint64_t earlier_steps; /* before this window */
    uint64_t steps_at_news; /* its own, when it last came to a new place */
    uint8_t patience;
    bool is_held;
};

/* sync/ */
struct rf_sync_state {
    uint32_t held_capacity, robust_held;
    bool in_condition_wait; /* its unlock is one with the wait */
    uint32_t futex_expected;
    void (*once_routine)(void);
};

/* lifecycle.c */
struct rf_life {
    void *(*start)(void *), *argument, *result;
    struct rf_queue joiners;
    struct rf_stamp at_end; /* for its joiner; before that, from whoever cancels it */
    uint32_t parent, children, created_at, live_at;
    int tid;
    bool ended, detached, joined;
    bool is_gone;         /* ... and has been joined or detached, so its handle is no longer valid */
    bool is_instrumented; /* known once it has ended: it has run such code */
    bool only_notifies;   /* it is rf's own, and starts a timer's instrumented callbacks */
    bool unloading;       /* inside dlclose */
    bool may_share_exceptions;
    char name[16];
};

struct rf_cancellation {
    bool pending, disabled, async;
};

/* carrier.c */
struct rf_carrier_state {
    pthread_t handle;
    struct rf_stack_slot *slot;
    uintptr_t slot_low, slot_size; /* its stack, unless that was supplied, and its thread-locals */
    uintptr_t stack_low, stack_high;
    void *stack_pointer;
    uint32_t turn; /* a futex: 1 when this kernel thread may run */
    bool creating; /* inside libc's pthread_create, whose system calls are real */
};

/* handler.c */
struct rf_handler_state {
    struct rf_handler_run *running; /* the innermost, or null */
    uint32_t unsafe_call;           /* the where of the call that it is at, if that is a step for being unsafe; or 0 */
};

/* access.c: the first plain access that came after a step, and was none itself. */
struct rf_sequel {
    uint32_t site;
    uint32_t steps; /* the thread's, counting that access */
};

/* storage.c */
struct rf_storage_state {
    uintptr_t known_start, known_end; /* a block whose allocation it is known to come after */
    bool is_lent;                     /* another thread has used its stack or thread-locals */
    bool has_cut_local;               /* the end of a large local was checked only in part */
};

/* heap/leaks.c */
struct rf_leak_state {
    uintptr_t exit_frame; /* once it has begun to exit: where the program's frames end */
    uint32_t disabled;    /* while this is not 0, what it allocates cannot leak */
    int32_t unclaimed;    /* its allocations, less those that instrumented code made itself */
};

/* exact/twins.c */
struct rf_twin_state {
    struct rf_brood *brood, *growing; /* its own, and the one that its next child may join */
    uintptr_t handle_at;              /* until it is joined */
    uint32_t joins_due;
};

struct rf_thread {
    struct rf_actor actor;  /* first, so that one converts to the other */
    struct rf_space *space; /* see tree/tree.h */
    struct rf_member *member;
    struct rf_view view;
    struct rf_calls calls;
    struct rf_step_state step;
    struct rf_run_state run;
    struct rf_spin_state spin;
    struct rf_sync_state sync;
    struct rf_coast_state coast;
    struct rf_life life;
    struct rf_cancellation cancel;
    struct rf_carrier_state carrier;
    struct rf_handler_state handler;
    struct rf_storage_state storage;
    struct rf_sequel sequel;
    struct rf_twin_state twin;
    struct rf_leak_state leaks;
    uint32_t ignoring;                 /* open annotations, by which its plain accesses are exempt */
    struct rf_turns *turns;            /* exact/turns.c; null until it enters a loop */
    struct rf_thread_signals *signals; /* os/signals/ */
    struct rf_task *task;              /* os/process/ */
};

static inline uint64_t rf_steps_of(const struct rf_thread *thread) {
    return thread->coast.earlier_steps + thread->actor.steps;
}

/* The site of the call that the thread is making. */
static inline uint32_t rf_call_site(const struct rf_thread *self) { return self->calls.top->site; }

/* Whether the call comes from a library that rf cannot see into, and so cannot judge. */
static inline bool rf_called_by_library(const struct rf_thread *self) { return self->calls.top->in_library; }

/* The site of the call if the program made it itself, or else 0. */
static inline uint32_t rf_own_call_site(const struct rf_thread *self) {
    return rf_called_by_library(self) ? 0 : rf_call_site(self);
}

#endif
